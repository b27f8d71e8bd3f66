"""A function's view, and its route on each app."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, Flask, Request, current_app, url_for
from flask.blueprints import BlueprintSetupState

from .. import _wire
from .._calls.call import Call, current_call
from .._definition import Definition
from .._envelope import Json
from .._integrations import apiflask
from .._registry import Absent, Placement, registry_of, require_registry
from .._schema import Signature
from .._schema.annotations import type_hints
from .._schema.output import Output
from .call import FunctionCall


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

        # Flask-Limiter and csrf.exempt know a view by its function's name.
        @functools.wraps(function)
        def view(*args: Any, **url_values: Any) -> Any:
            call = current_call()
            if not isinstance(call, FunctionCall):
                require_registry(current_app)
                raise RuntimeError(f"The view of {tool.name!r} runs only for a call of the tool.")
            return call.watch(call.invoke, function, self.output, args, url_values)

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
            # A browser would fold the names "." and ".." into the path.
            f"{_wire.PREFIX}/tools/{name if name.strip('.') else '~' + name}",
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

    @property
    def is_constant(self) -> bool:
        return super().is_constant and not self.signature.input.is_lazy

    def check(self) -> None:
        if self.function.was_decorated_later:
            raise RuntimeError(
                f"The tool {self.tool.name!r} has a decorator above '@tool', which its calls would"
                " skip. Move it to 'decorators=[...]'."
            )

    def describe(self) -> Json:
        return self.tool.describe(self.signature.input.schema)

    def check_input(self, sent: Json) -> None:
        self.signature.input.read(sent)

    def url(self, page_values: Callable[[], Json]) -> str:
        names = self.rules[0].arguments
        values = page_values() if names else {}
        url = url_for(self.endpoint, **{name: values[name] for name in names if name in values})
        if not url.startswith("/"):
            raise Absent("It is on another subdomain or host.")
        return url


def find_call(app: Flask, request: Request) -> Call | None:
    registry = registry_of(app)
    for route in registry.by_endpoint.get(request.endpoint or "", ()):
        if isinstance(route, Route):
            registry.complete()
            return FunctionCall(app, route.tool, request, route.signature)
    return None
