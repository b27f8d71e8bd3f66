"""The ``expose`` decorator, and the marks that it leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from flask.views import http_method_funcs

from .._calls.wrappers import reachable
from .._definition import Definition, Effect, Scope, define
from .._schema import is_model
from .form_part import FormPart
from .parts import Part, model_part

V = TypeVar("V", bound=Callable[..., Any])

_MARKS = "_webmcp_exposed"


@dataclass(frozen=True, eq=False)
class Mark:
    tool: Definition
    method: str | None
    query: Part | None
    body: Part | None


def expose(
    *,
    effect: Effect,
    form: Callable[..., Any] | None = None,
    json: type | None = None,
    query: type | None = None,
    method: str | None = None,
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

        expose(effect="write", form=PostForm, description="Publish a post.")(
            app.view_functions["blog.create"]
        )

    The input is the rule's URL variables and the fields of ``query`` and of ``json`` or ``form``.
    The options that are not listed here are those of :func:`tool`.

    :param form: A pydantic model, a WTForms class, or a function that makes a WTForms form.
    :param json: A pydantic model of the JSON body.
    :param query: A pydantic model of the query string.
    :param method: The HTTP method, where the view has several that fit.
    :param confirm: Takes, by name, any of the input's values, and gives the text to confirm.
    """

    def mark(view: V) -> V:
        own_method = view.__name__ in http_method_funcs and "." in view.__qualname__
        own_method = own_method and not view.__qualname__.endswith(f"<locals>.{view.__name__}")
        tool = define(
            view,
            effect=effect,
            name=name or (".".join(view.__qualname__.split(".")[-2:]) if own_method else None),
            title=title,
            description=description,
            when=when,
            scope=scope,
            confirm=confirm,
            idempotent=idempotent,
            untrusted_content=untrusted_content,
        )
        made = Mark(
            tool,
            method.upper() if method else None,
            None if query is None else model_part(query, tool, "query"),
            _body(tool, form, json),
        )
        # A copy, because functools.wraps shares this dict between a view and its wrappers.
        setattr(view, _MARKS, {**vars(view).get(_MARKS, {}), tool.name: made})
        return view

    return mark


def marks_on(view: Any) -> Iterator[tuple[Mark, str | None]]:
    """A view's marks, each with the HTTP method that it is for, if that is known."""
    holders: list[tuple[Any, str | None]] = [(inner, None) for inner in reachable(view)]
    if (view_class := getattr(view, "view_class", None)) is not None:
        holders.append((view_class, None))
        for name in ("dispatch_request", *sorted(http_method_funcs)):
            verb = name.upper() if name in http_method_funcs else None
            holders.extend((inner, verb) for inner in reachable(getattr(view_class, name, None)))
    seen = set()
    for holder, verb in holders:
        for name, mark in getattr(holder, "__dict__", {}).get(_MARKS, {}).items():
            if name not in seen:
                seen.add(name)
                yield mark, mark.method or verb


def _body(tool: Definition, form: Any, json: Any) -> Part | None:
    if form is not None and json is not None:
        raise ValueError(f"The tool {tool.name!r} has one body. Give 'form' or 'json', not both.")
    if json is not None:
        return model_part(json, tool, "json")
    if form is None:
        return None
    return model_part(form, tool, "form") if is_model(form) else FormPart(form, tool.name)
