"""Offer typed functions as tools.

Decorating checks the function and builds its schema. The route is added when the blueprint is
registered, and the checks that need the whole app wait for first use.
"""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar
from urllib.parse import quote

from flask import Blueprint, Flask, Request, current_app, url_for
from flask import Response as AppResponse
from flask.blueprints import BlueprintSetupState
from werkzeug.wrappers import Response

from . import _protocol
from ._calls import errors, gate
from ._calls.call import Call, Stage, current_call
from ._calls.confirm import labels_in, question_for
from ._calls.gate import read_json
from ._calls.outcome import outcome_of
from ._definition import Definition, Scope, define
from ._integrations import apiflask
from ._protocol import Effect, Envelope, Json, Question, ToolEntry
from ._registry import Absent, PageAddress, Placement, registry_of, require_registry
from ._schema import Output, Reading, Signature
from ._schema.annotations import type_hints
from ._source import name_after, skipped_decorator

F = TypeVar("F", bound=Callable[..., Any])

_URL_CHARACTERS = "!$%&'()*+,/:;=?@"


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
    :param name: 1 to 128 ASCII letters, digits, ``_``, ``.`` or ``-``. The default is the
        function's name.
    :param title: A name for people, which may be a lazy string. The default is ``name``.
    :param description: The docstring by default. It may be a lazy string.
    :param decorators: View decorators, such as ``login_required``, applied in order as for
        :attr:`flask.views.View.decorators`. They run before the input is read.
    :param when: Called on each request. If false, the tool is hidden and its calls are refused.
    :param scope: ``"blueprint"`` for the blueprint's own pages, or ``"site"`` for every page.
    :param confirm: Takes the function's arguments, and gives the text that the person confirms.
        Without it, they see the description and the input.
    :param idempotent: True if the write is safe to repeat. It is then not recorded.
    :param untrusted_content: True if the result holds other people's text.
    """
    if not isinstance(blueprint_or_app, Blueprint | Flask):
        raise TypeError("Give 'tool' a blueprint or an app: @tool(blueprint, effect='read_only').")

    def decorate(function: F) -> F:
        # From Python 3.14 on, a partial counts as a routine.
        inner = inspect.unwrap(function)
        if isinstance(inner, partial) or not inspect.isroutine(inner):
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
        if skipped := skipped_decorator(function, tool):
            raise TypeError(
                f"The tool {definition.name!r} has the decorator '@{skipped}', which its calls"
                " would skip. Move it to 'decorators=[...]', and leave '@tool' at the top."
            )
        Function(function, definition, decorators, blueprint_or_app).attach(blueprint_or_app)
        return function

    return decorate


class Function:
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
        self._attributes = set(vars(function))
        self.tool = tool
        self.output = Output(type_hints(function, tool.name).get("return", Any), tool.name)
        self._parameters = frozenset(inspect.signature(function).parameters)
        self._signatures: dict[frozenset[str], Signature] = {}
        self.signature(re.findall(r"(\w+)>", getattr(owner, "url_prefix", None) or ""))

        def view(*args: Any, **url_values: Any) -> Any:
            call = current_call()
            if not isinstance(call, FunctionCall):
                require_registry(current_app)
                raise RuntimeError(f"The view of {tool.name!r} runs only for a call of the tool.")
            return call.watch(call.invoke, function, self.output, args, url_values)

        # Flask-Limiter and csrf.exempt know a view by its function's name.
        name_after(function, view)
        self.view: Callable[..., Any] = view
        for decorator in decorators:
            self.view = decorator(self.view)
        apiflask.hide(self.view)

    @property
    def was_decorated_later(self) -> bool:
        """Whether the function has been marked or wrapped since, which its source need not show."""
        function = self.function
        named = getattr(sys.modules.get(function.__module__), function.__qualname__, function)
        is_wrapped = inspect.unwrap(named, stop=lambda inner: inner is function) is function
        return (is_wrapped and named is not function) or set(vars(function)) != self._attributes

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
            if isinstance(other, Route) and other.place == place and other.function is not self:
                raise ValueError(
                    f"Two tools are named {name!r} and would have one URL. Give one of them another"
                    " 'name', or give its blueprint a 'url_prefix'."
                )
        route = Route(self.tool, app, endpoint, self, place)
        registry.add(route)
        registry.call_endpoints.add(endpoint)
        target.add_url_rule(
            f"{_protocol.PREFIX}/tools/{route.name_in_url}",
            local_endpoint,
            self.view,
            methods=["POST"],
            provide_automatic_options=False,
        )


@dataclass(eq=False)
class Route(Placement):
    function: Function
    #: The URL prefix and the subdomain.
    place: tuple[str, str | None]

    @cached_property
    def signature(self) -> Signature:
        return self.function.signature(self.rules[0].arguments)

    @cached_property
    def name_in_url(self) -> str:
        """A browser would fold the names "." and ".." into the path."""
        return self.tool.name if self.tool.name.strip(".") else f"~{self.tool.name}"

    @property
    def is_constant(self) -> bool:
        return super().is_constant and not self.signature.input.is_lazy

    def check(self) -> None:
        if self.function.was_decorated_later:
            raise RuntimeError(
                f"The tool {self.tool.name!r} has a decorator above '@tool', which its calls would"
                " skip. Move it to 'decorators=[...]'."
            )

    def describe(self) -> ToolEntry:
        return self.tool.describe(self.signature.input.schema, self.function.output.schema)

    def check_input(self, sent: Json) -> None:
        self.signature.input.read(sent)

    def url(self, page: PageAddress) -> str:
        # Building a URL is slow, and those of a blueprint's functions differ only in the name.
        if self.blueprint not in page.around_names:
            page.around_names[self.blueprint] = self._around_name(page)
        before, after = page.around_names[self.blueprint]
        return before + self.name_in_url + after

    def _around_name(self, page: PageAddress) -> tuple[str, str]:
        names = self.rules[0].arguments
        values = page.url_values if names else {}
        url = url_for(self.endpoint, **{name: values[name] for name in names if name in values})
        if not url.startswith("/"):
            raise Absent("It is on another subdomain or host.")
        # An app's own converter may leave characters that are unsafe in a URL or in the page.
        path, mark, query = quote(url, _URL_CHARACTERS).partition("?")
        return path.removesuffix(self.name_in_url), mark + query


def find_call(app: Flask, request: Request) -> Call | None:
    registry = registry_of(app)
    for route in registry.by_endpoint.get(request.endpoint or "", ()):
        if isinstance(route, Route):
            registry.complete()
            return FunctionCall(app, route.tool, request, route.signature)
    return None


class FunctionCall(Call):
    _reading: Reading
    _arguments: Json

    def __init__(
        self, app: Flask, tool: Definition, request: Request, signature: Signature
    ) -> None:
        super().__init__(app, tool, request)
        self._signature = signature

    def invoke(
        self, function: Any, output: Output, positional: tuple[Any, ...], url_values: Json
    ) -> Any:
        """Pass the gate and run the function. This is the body of the tool's view."""
        signature = self._signature
        if positional or not signature.from_agent.isdisjoint(url_values):
            raise TypeError(
                f"A decorator passes an argument to the tool {self.tool.name!r}, whose arguments"
                " are the agent's to give. Have it put the value in 'g', and read it from there."
            )
        gate.check_offered(self)
        self._reading = reading = signature.input.read(read_json(self.request))
        self.accept(reading.echo)
        self._arguments = signature.arguments(reading.value, self.url_values | url_values)
        gate.admit(self, reading.given)

        value = function(**self._arguments)
        if inspect.iscoroutine(value):
            try:
                value = self.app.ensure_sync(_wait_for)(value)
            except BaseException:
                value.close()
                raise
        if _is_reply(value, output):
            return value
        self.advance(Stage.RETURNED)
        self.state_outcome(outcome_of(value, output, self.tool))
        # The decorators get an empty response, which the envelope replaces later.
        return self.app.response_class(content_type="application/json")

    def question(self) -> Question:
        input = self._signature.input
        shown = input.repeatable(self._reading)
        return question_for(self, self._arguments, shown, labels_in(input.schema))

    def interpret(self, response: AppResponse, failed: Envelope | None) -> Envelope:
        if failed is not None:
            return failed
        # A reply with a body is a decorator's own, such as its report of a failed commit.
        if self.outcome is not None and response.status_code < 300 and not response.response:
            return self.outcome
        location = errors.redirect_of(response)
        if location and not (self.stage is Stage.RETURNED and self.may_have_written):
            elsewhere = errors.broken(self, errors.SENT_ELSEWHERE)
            return errors.signed_out(response) or {**elsewhere, "location": location}
        self.app.logger.warning(
            "The tool %r was answered with an HTTP %d response, where data or a Result was"
            " expected. To cache a tool, use 'memoize' on what it calls.",
            self.tool.name,
            response.status_code,
        )
        return errors.broken(self)


async def _wait_for(value: Awaitable[Any]) -> Any:
    return await value


def _is_reply(value: Any, output: Output) -> bool:
    """Whether a value is a view's reply, as a guard stacked below ``@tool`` gives."""
    if type(value) is tuple and len(value) in (2, 3):
        body, status = value[:2]
        is_code = isinstance(status, int) and 200 <= status < 600
        is_status = is_code or (isinstance(status, str) and re.match(r"[2-5]\d\d [A-Z]", status))
        is_pair = bool(is_status) and not isinstance(body, int | float)
        return isinstance(body, Response) or (is_pair and not output.takes_tuples)
    return isinstance(value, Response)
