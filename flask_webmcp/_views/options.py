"""The ``expose`` decorator, and the options that it leaves on a view as a mark."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast

from flask import current_app, has_request_context, request
from flask.views import http_method_funcs

from .._calls.call import current_call
from .._definition import Definition, Scope, define
from .._protocol import Effect
from .._registry import registry_of
from .._settings import FLASH_STATUSES, maps_to_statuses
from .._source import is_undecorated, may_be_remembered, name_after
from .flashes import Patterns
from .form_part import FormPart
from .parts import ModelPart, Part, is_described
from .returns import Returns
from .view_call import ViewCall

V = TypeVar("V", bound=Callable[..., Any])

#: The attribute in which ``expose`` leaves its marks. ``functools.wraps`` passes it on.
MARKS = "_webmcp_exposed"
#: A page's script may not set these, or they are the runtime's to set.
_RESERVED_HEADER = re.compile(
    r"x-webmcp-.*|sec-.*|proxy-.*|content-(type|length)|cookie|host|origin|referer", re.IGNORECASE
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """The checked options of one ``expose``."""

    tool: Definition
    method: str | None
    query: Part | None
    body: Part | None
    returns: Returns | None
    text: str | None
    follow: bool | str
    edit: bool
    page: str | Literal[False] | None
    button: str | None
    from_page: tuple[str, ...]
    params: Mapping[str, object]
    headers: Mapping[str, str]
    flashes: Patterns
    #: Whether the marked view leads to the gate. If not, the gate stands outside it.
    has_gate: bool = False
    #: Whether ``expose`` was given the view itself, so that no decorator runs after the gate.
    is_innermost: bool


def expose(
    *,
    effect: Effect,
    form: Any = None,
    json: Any = None,
    query: Any = None,
    method: str | None = None,
    returns: Any = None,
    text: str | None = None,
    follow: bool | str = False,
    edit: bool = False,
    page: str | Literal[False] | None = None,
    button: str | None = None,
    from_page: Iterable[str] = (),
    params: Mapping[str, object] | None = None,
    headers: Mapping[str, str] | None = None,
    flashes: Mapping[Any, str] | None = None,
    name: str | None = None,
    title: object = None,
    description: object = None,
    when: Callable[[], object] | None = None,
    scope: Scope = "blueprint",
    confirm: Callable[..., object] | None = None,
    idempotent: bool = False,
    untrusted_content: bool = False,
) -> Callable[[V], V]:
    """Offer an ordinary view as a tool, without changing what people get from it.

    .. code-block:: python

        @blog.route("/create", methods=["GET", "POST"])
        @expose(effect="write", form=PostForm, follow=True, description="Publish a post.")
        def create(): ...

    The input is the rule's URL variables and the fields of ``query`` and of ``json`` or ``form``.
    The decorators above this one run before the input is read, and those below it afterwards.
    The options that are not listed here are those of :func:`tool`.

    :param form: A pydantic model, a marshmallow schema, a WTForms class, or a function that makes
        a WTForms form.
    :param json: A pydantic model or a marshmallow schema of the JSON body.
    :param query: A pydantic model or a marshmallow schema of the query string.
    :param method: The HTTP method, where the view has several that fit.
    :param returns: A pydantic model to read from the JSON reply, or from the template's variables.
        Of those, the agent gets only what the page shows.
    :param text: A CSS selector. The agent gets that element of the page as Markdown.
    :param follow: ``True`` takes the person to the page that they would have seen. A CSS selector
        puts the view's fragment into that element.
    :param edit: Make each of the form's fields optional.
    :param page: The endpoint of the page on which a person would make the call, or ``False`` if
        there is none. For a form it is the view itself by default, if that takes GET. Its URL
        variables are input too.
    :param button: The name, the value or the words of the button to press.
    :param from_page: The URL variables that come from the person's page, and are not input.
    :param params: Descriptions by parameter. They replace any others.
    :param headers: Request headers to send with the call.
    :param flashes: The status that each flashed message stands for, by ``fnmatch`` pattern.
    :param confirm: Takes, by name, any of the input's values, and gives the text to confirm.
    """

    def decorate(view: V) -> V:
        if not isinstance(getattr(view, "__dict__", None), Mapping) or hasattr(view, "__self__"):
            raise TypeError(f"{view!r} cannot be marked. Use expose_endpoint(app, endpoint, ...).")
        tool = define(
            view,
            effect=effect,
            name=name or _method_name(view),
            title=title,
            description=description,
            when=when,
            scope=scope,
            confirm=confirm,
            idempotent=idempotent,
            untrusted_content=untrusted_content or text is not None,
        )
        options = Options(
            tool=tool,
            method=method.upper() if method else None,
            query=None if query is None else ModelPart([query], tool, "query"),
            body=_body(tool, form, json, edit, button),
            returns=None if returns is None else Returns(returns, tool.name),
            text=text,
            follow=follow,
            edit=edit,
            page=page,
            button=button,
            from_page=(from_page,) if isinstance(from_page, str) else tuple(from_page),
            params=dict(params or {}),
            headers=dict(headers or {}),
            flashes=flashes or {},
            is_innermost=_is_view_itself(view),
        )
        if mistake := _mistake(options):
            raise ValueError(f"The tool {tool.name!r} {mistake}")
        may_have_page = page or (page is None and form is not None)
        is_above_decorator = hasattr(view, "__wrapped__") and not options.is_innermost
        if confirm is not None and is_above_decorator and not may_have_page:
            raise unguarded_confirm(tool)
        if text is not None:
            from .._html.displayed import check_selector

            check_selector(text, tool.name)
        # A route below this decorator has registered the view as it is, so that is marked too.
        _leave_mark(view, options)
        # A hook that looks the view up would miss our wrapper, so the gate then stands outside.
        if isinstance(view, type) or may_be_remembered(view, expose):
            return view
        return cast(V, _leave_mark(_behind_gate(view, tool), replace(options, has_gate=True)))

    return decorate


def marks_on(view: Any) -> Iterator[tuple[Options, str | None]]:
    """The options in a view's marks, each with the HTTP method that it is for, if that is known."""
    holders: list[tuple[Any, str | None]] = [(view, None)]
    if (view_class := getattr(view, "view_class", None)) is not None:
        holders += [(view_class, None), (view_class.dispatch_request, None)]
        holders += [(getattr(view_class, n, None), n.upper()) for n in sorted(http_method_funcs)]
    seen = set()
    for holder, verb in holders:
        marked = inspect.unwrap(holder, stop=lambda inner: hasattr(inner, MARKS))
        for name, options in getattr(marked, MARKS, {}).items():
            if name not in seen:
                seen.add(name)
                yield options, options.method or verb


def unguarded_confirm(tool: Definition) -> TypeError:
    return TypeError(
        f"The tool {tool.name!r} has a 'confirm' function, which may load a record and would run"
        " before the view's guards. Write '@expose' directly above the view's 'def', list the"
        " guards in 'decorators=[...]' of 'expose_endpoint', or name with 'page=' a page that opens"
        " only for those who may make the call."
    )


def _leave_mark(view: V, options: Options) -> V:
    # This is a new dict, because functools.wraps shares the old one with a view's wrappers.
    setattr(view, MARKS, {**getattr(view, MARKS, {}), options.tool.name: options})
    return view


def _is_view_itself(view: Any) -> bool:
    """Whether no decorator stands below, apart from another ``expose``."""
    inner = inspect.unwrap(view, stop=lambda f: getattr(f, "_webmcp_gate", None) is not f)
    return is_undecorated(inner)


def _behind_gate(view: Callable[..., Any], tool: Definition) -> Callable[..., Any]:
    """Wrap a view so that a call of this tool passes the gate first. People go straight on."""

    @functools.cache
    def report_if_lost() -> None:
        if tool.name not in registry_of(current_app).by_name:
            current_app.logger.error(
                "The tool %r is not offered, because a decorator of %r hides it. Give that"
                " decorator 'functools.wraps', or put '@expose' above it.",
                tool.name,
                request.endpoint,
            )

    def own_call() -> ViewCall | None:
        if isinstance(call := current_call(), ViewCall) and call.has_gate_at(tool):
            call.enter()
            return call
        if has_request_context() and registry_of(current_app).is_complete:
            report_if_lost()
        return None

    def gated(*args: Any, **kwargs: Any) -> Any:
        call = own_call()
        return view(*args, **kwargs) if call is None else call.watch(view, *args, **kwargs)

    async def gated_async(*args: Any, **kwargs: Any) -> Any:
        call = own_call()
        try:
            return await view(*args, **kwargs)
        except Exception as error:
            if call is not None:
                call.note_error(error)
            raise

    wrapper = gated_async if inspect.iscoroutinefunction(view) else gated
    if inspect.isfunction(view):
        functools.update_wrapper(wrapper, view)
    else:
        name_after(view, wrapper)
    vars(wrapper).update(__wrapped__=view, _webmcp_gate=wrapper)
    return wrapper


def _method_name(view: Any) -> str | None:
    """``ClassName.method``, if the view is a method of a ``MethodView``."""
    *outer, own = getattr(view, "__qualname__", "").split(".")
    is_method = own in http_method_funcs and outer and outer[-1] != "<locals>"
    return f"{outer[-1]}.{own}" if is_method and view.__name__ == own else None


def _body(tool: Definition, form: Any, json: Any, edit: bool, button: str | None) -> Part | None:
    if form is not None and json is not None:
        raise ValueError(f"The tool {tool.name!r} has one body. Give 'form' or 'json', not both.")
    if json is not None:
        return ModelPart([json], tool, "json")
    if form is None:
        return None
    if is_described(form):
        return ModelPart([form], tool, "form", edit=edit)
    return FormPart(form, tool.name, button)


def _mistake(options: Options) -> str | None:
    if options.returns is not None and options.text is not None:
        return "has one kind of data. Give 'returns' or 'text', not both."
    if options.edit and (
        options.body is None or options.body.is_json or options.tool.effect == "read_only"
    ):
        return (
            "has 'edit', which needs a write with a 'form'. For a JSON view, use its PATCH method,"
            " which sends only what the agent gives."
        )
    if not (options.page is None or options.page is False or isinstance(options.page, str)):
        return "needs an endpoint or False for 'page'."
    if options.button is not None and (options.body is None or options.body.is_json):
        return "has 'button', which needs a 'form'."
    if not maps_to_statuses(options.flashes):
        return f"needs a dict for 'flashes', from patterns to: {', '.join(FLASH_STATUSES)}."
    for name, value in options.headers.items():
        if not re.fullmatch(r"[\w-]+", name, re.ASCII) or _RESERVED_HEADER.fullmatch(name):
            return f"has the header {name!r}, which a call cannot send. Leave it out of 'headers'."
        if not (isinstance(value, str) and value.isascii() and value.isprintable()):
            return f"needs one line of ASCII text for the header {name!r}."
    return None
