"""The ``tool`` decorator.

Decorating checks the function and builds its schema. The route is added when the blueprint is
registered, and the checks that need the whole app wait for first use.
"""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from flask import Blueprint, Flask, Request, current_app, url_for
from flask import Response as AppResponse
from flask.blueprints import BlueprintSetupState
from werkzeug.wrappers import Response

from . import _gate, _wire
from ._annotations import type_hints
from ._answer import blank_response
from ._body import read_body
from ._call import Call, current_call, outcome_of
from ._definition import Definition, Effect, Scope, define
from ._envelope import Json
from ._failures import broken, turned_away
from ._input import Reading, Signature, parse
from ._output import Output
from ._registry import Placement, registry_of, require_registry
from ._wrappers import is_rebound

F = TypeVar("F", bound=Callable[..., Any])


def tool(
    blueprint_or_app: Blueprint | Flask,
    *,
    effect: Effect,
    name: str | None = None,
    title: object = None,
    description: object = None,
    decorators: Iterable[Callable[..., Any]] = (),
    when: Callable[[], object] | None = None,
    scope: Scope = "blueprint",
    confirm: Callable[..., object] | None = None,
    idempotent: bool = False,
    untrusted_content: bool = False,
) -> Callable[[F], F]:
    """Offer a typed function as a tool, through one POST route. The function is left unchanged.

    .. code-block:: python

        @tool(slots, effect="read_only")
        def find_slots(date: datetime.date) -> list[str]:
            \"\"\"Find free appointment times. Books nothing.\"\"\"
            return calendar.free(date)

    :param blueprint_or_app: Where the route goes. Its prefix and guards apply.
    :param effect: ``"read_only"``; ``"write"``, which runs at most once per call; or
        ``"consequential"``, a write that the person confirms first.
    :param name: The function's name by default.
    :param title: A name for people. It may be a lazy string.
    :param description: The docstring by default. It may be a lazy string.
    :param decorators: View decorators, such as ``login_required``, applied in order as for
        :attr:`flask.views.View.decorators`. They run before the input is read.
    :param when: Called on each request. If false, the tool is hidden and its calls are refused.
    :param scope: ``"blueprint"`` for the blueprint's own pages, or ``"site"`` for every page.
    :param confirm: Takes the function's arguments, and gives the text that the person confirms.
    :param idempotent: The write is safe to repeat, so it is not recorded.
    :param untrusted_content: The result holds other people's text.
    """
    if not isinstance(blueprint_or_app, Blueprint | Flask):
        raise TypeError("Give 'tool' a blueprint or an app: @tool(blueprint, effect='read_only').")

    def decorate(function: F) -> F:
        if not inspect.isroutine(inspect.unwrap(function)):
            raise TypeError(f"A tool is a typed function. Write one that calls {function!r}.")
        definition = define(
            function,
            effect=effect,
            name=name,
            title=title,
            description=description,
            when=when,
            scope=scope,
            confirm=confirm,
            idempotent=idempotent,
            untrusted_content=untrusted_content,
        )
        _Function(function, definition, decorators, blueprint_or_app).attach(blueprint_or_app)
        return function

    return decorate


class _Function:
    """A decorated function, with what is the same for every app that it is registered on."""

    def __init__(
        self,
        function: Callable[..., Any],
        tool: Definition,
        decorators: Iterable[Callable[..., Any]],
        owner: Blueprint | Flask,
    ) -> None:
        if tool.effect == "consequential" and hasattr(function, "__wrapped__"):
            raise TypeError(
                f"The tool {tool.name!r} has a decorator below '@tool', which would run only after"
                " the person has confirmed. Move it to 'decorators=[...]'."
            )
        self.function = function
        self.tool = tool
        self.output = Output(type_hints(function, tool.name).get("return", Any), tool.name)
        self._parameters = frozenset(inspect.signature(function).parameters)
        self._signatures: dict[frozenset[str], Signature] = {}
        self.signature(re.findall(r"(\w+)>", getattr(owner, "url_prefix", None) or ""))

        # Flask-Limiter and csrf.exempt know a view by its function's name.
        @functools.wraps(function)
        def view(*args: Any, **url_values: Any) -> Any:
            call = current_call()
            if not isinstance(call, _FunctionCall):
                require_registry(current_app)
                raise RuntimeError(f"The view of {tool.name!r} runs only for a call of the tool.")
            try:
                return call.invoke(url_values, args)
            except Exception as error:
                call.note(error)
                raise

        self.bare_view = view
        self.view: Callable[..., Any] = view
        for decorator in decorators:
            self.view = decorator(self.view)

    def signature(self, url_variables: Iterable[str]) -> Signature:
        named = self._parameters.intersection(url_variables)
        if named not in self._signatures:
            tool = self.tool
            self._signatures[named] = Signature(self.function, tool.name, tool.parameters, named)
        return self._signatures[named]

    def attach(self, owner: Blueprint | Flask) -> None:
        names = vars(owner).setdefault("_webmcp_tool_names", set())
        if self.tool.name in names:
            raise ValueError(
                f"{owner.name!r} already has a tool named {self.tool.name!r}."
                " Give one of them another 'name'."
            )
        names.add(self.tool.name)
        if isinstance(owner, Blueprint):
            owner.record(self._register)
        else:
            self._register(owner)

    def _register(self, target: BlueprintSetupState | Flask) -> None:
        name = self.tool.name
        # A dot would make the endpoint look like that of a nested blueprint.
        endpoint = local_endpoint = f"webmcp:{name.replace('.', ':')}"
        app: Any = target
        place: tuple[str, str | None] = ("", None)
        if isinstance(target, BlueprintSetupState):
            app, place = target.app, ((target.url_prefix or "").rstrip("/"), target.subdomain)
            endpoint = f"{target.name_prefix}.{target.name}.{endpoint}".lstrip(".")
        registry = registry_of(app)
        for other in registry.by_name.get(name, ()):
            if isinstance(other, _Route) and other.place == place and other.function is not self:
                raise ValueError(
                    f"Two tools are named {name!r} and would have one URL. Give one of them another"
                    " 'name', or give its blueprint a 'url_prefix'."
                )
        route = _Route(self.tool, app, endpoint, self, place)
        registry.add(route)
        registry.starters[endpoint] = functools.partial(_FunctionCall, route)
        target.add_url_rule(
            # A browser would fold the names "." and ".." into the path.
            f"{_wire.PREFIX}/tools/{name if name.strip('.') else '~' + name}",
            local_endpoint,
            self.view,
            methods=["POST"],
            provide_automatic_options=False,
        )


@dataclass(eq=False)
class _Route(Placement):
    function: _Function
    #: The URL prefix and the subdomain.
    place: tuple[str, str | None]

    @cached_property
    def signature(self) -> Signature:
        return self.function.signature(self.rules[0].arguments)

    @property
    def is_constant(self) -> bool:
        return super().is_constant and not self.signature.input.is_lazy

    def check(self) -> None:
        if is_rebound(self.function.function):
            raise RuntimeError(
                f"The tool {self.tool.name!r} has a decorator above '@tool', which its calls would"
                " skip. Move it to 'decorators=[...]'."
            )

    def describe(self) -> Json:
        return self.tool.describe(self.signature.input.schema)

    @cached_property
    def fixed_path(self) -> str | None:
        app, rule = self.app, self.rules[0]
        by_host = app.subdomain_matching or app.url_map.host_matching or rule.subdomain
        if rule.arguments or by_host or any(app.url_default_functions.values()):
            return None
        built = rule.build({})
        return built[1] if built else None

    def url(self, page_values: Callable[[], Json]) -> str:
        names = self.rules[0].arguments
        values = page_values() if names else {}
        return url_for(self.endpoint, **{name: values[name] for name in names if name in values})


class _FunctionCall(Call):
    reading: Reading

    def __init__(self, route: _Route, request: Request) -> None:
        super().__init__(route.tool, request)
        self.route = route

    def run(self, dispatch: Callable[[], Any]) -> Any:
        route = self.route
        if route.app.view_functions[route.endpoint] is route.function.bare_view:
            # With no decorator in between, Flask's dispatch would only lead back here.
            return self.invoke(self.request.view_args or {})
        return dispatch()

    def to_confirm(self) -> Json:
        return self.route.signature.input.repeatable(self.reading)

    def invoke(self, url_values: Json, positional: tuple[Any, ...] = ()) -> Any:
        app, function, signature = self.route.app, self.route.function, self.route.signature
        if positional or (url_values and not signature.from_agent.isdisjoint(url_values)):
            raise TypeError(
                f"A decorator passes an argument to the tool {self.tool.name!r}, whose arguments"
                " are the agent's to give. Have it put the value in 'g', and read it from there."
            )
        if not self.may_have_written:
            self.error = None  # A decorator may be trying again.
        _gate.check_offered(self)
        self.reading = reading = signature.input.read(parse(read_body(self.request)))
        self.input = reading.echo
        arguments = signature.arguments(reading.value, self.url_values | url_values)
        _gate.admit(self, reading.given, arguments)

        value = function.function(**arguments)
        if inspect.iscoroutine(value):
            try:
                value = app.ensure_sync(_wait_for)(value)
            except BaseException:
                value.close()
                raise
        if _is_reply(value, function.output):
            return value
        self.returned = True
        self.outcome = outcome_of(value, function.output, self.tool)
        self.blank = blank_response(app)
        return self.blank

    def interpret(self, response: AppResponse, failed: Json | None) -> Json:
        if failed is not None:
            return failed
        if self.outcome is not None and response.status_code < 300:
            return self.outcome
        if not (self.returned and self.may_have_written) and (
            bounce := turned_away(self, response)
        ):
            return bounce
        self.route.app.logger.warning(
            "The tool %r was answered with an HTTP %d response, where data or a Result was"
            " expected. To cache a tool, use 'memoize' on what it calls.",
            self.tool.name,
            response.status_code,
        )
        return broken(self)


async def _wait_for(value: Awaitable[Any]) -> Any:
    return await value


def _is_reply(value: Any, output: Output) -> bool:
    """Whether a value is a view's reply, as a guard stacked below ``@tool`` gives."""
    if type(value) is tuple and len(value) in (2, 3):
        body, status = value[:2]
        is_code = isinstance(status, int) and 200 <= status < 600
        is_status = is_code or (isinstance(status, str) and re.match(r"[2-5]\d\d [A-Z]", status))
        is_pair = bool(is_status) and isinstance(body, str | bytes | dict | list)
        return isinstance(body, Response) or (is_pair and not output.takes_tuples)
    return isinstance(value, Response)
