"""Find an app's exposed views."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from flask import Flask, Request, request
from werkzeug.routing import Rule

from .. import _wire
from .._calls.call import Call
from .._envelope import Json
from .._registry import Placement, registry_of
from .._schema import Input
from .form_part import FormPart
from .marks import Mark, marks_on
from .parts import ModelPart, Shape
from .paths import Paths

_BODY_METHODS = {"POST", "PUT", "PATCH"}


@dataclass(eq=False)
class Exposed(Placement):
    mark: Mark
    given_method: str | None
    make_call: Callable[[Exposed, Request], Call]

    @cached_property
    def method(self) -> str:
        allowed = {method for rule in self.rules for method in rule.methods or ("GET",)}
        fitting = _fitting(self.mark, allowed - {"HEAD", "OPTIONS"})
        method = self.given_method or (fitting[0] if len(fitting) == 1 else None)
        sends_json = isinstance(body := self.mark.body, ModelPart) and body.shape.slots is None
        if method is None or method not in allowed or (method == "GET" and sends_json):
            raise ValueError(
                f"The tool {self.tool.name!r} needs a 'method' that {self.endpoint!r} allows and"
                f" that can carry its input. The view allows {', '.join(sorted(allowed))}."
            )
        return method

    @cached_property
    def own_rules(self) -> list[Rule]:
        return [rule for rule in self.rules if self.method in (rule.methods or ("GET",))]

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.own_rules, self.tool.parameters)

    @property
    def route(self) -> str:
        return f"{self.method} {self.own_rules[0].rule}"

    @cached_property
    def has_wtforms(self) -> bool:
        return isinstance(self.mark.body, FormPart)

    @property
    def has_factory(self) -> bool:
        return isinstance(body := self.mark.body, FormPart) and not isinstance(body.make, type)

    @property
    def is_dynamic(self) -> bool:
        return super().is_dynamic or self.has_wtforms

    @property
    def is_constant(self) -> bool:
        if self.has_wtforms or not super().is_constant:
            return False
        return not any(shape.input.is_lazy for shape in self.shapes() if shape)

    def check(self) -> None:
        _ = self.paths
        views, name = self.app.view_functions, self.tool.name
        for other in registry_of(self.app).by_name[name]:
            is_twin = other.tool is self.tool and other.blueprint == self.blueprint
            if is_twin and views[other.endpoint] is not views[self.endpoint]:
                raise ValueError(
                    f"The tool {name!r} would stand for both {self.endpoint!r} and"
                    f" {other.endpoint!r}. In place of the class, expose each view in"
                    " app.view_functions, with its own 'name'."
                )

    def shapes(self, *, sending: bool = False) -> tuple[Shape | None, Shape | None]:
        """Those of the query string and of the body."""
        query, body = self.mark.query, self.mark.body
        return query(sending) if query else None, body(sending) if body else None

    def describe(self) -> Json:
        inputs = [self.paths.input, *(shape.input for shape in self.shapes() if shape)]
        return {**self.tool.describe(_merged(inputs)), "view": True}

    def url(self, page_values: Callable[[], Json]) -> str:
        page, rule = request.url_rule, self.own_rules[0]
        if page is not None and (page.subdomain, page.host) != (rule.subdomain, rule.host):
            return ""
        return quote(f"{request.script_root}{_wire.PREFIX}/views/{self.endpoint}")

    def start(self, request: Request) -> Call | None:
        is_ours = request.endpoint == self.endpoint and request.method == self.method
        return self.make_call(self, request) if is_ours else None


def find_exposed(app: Flask, make_call: Callable[[Exposed, Request], Call]) -> list[Placement]:
    return [
        Exposed(mark.tool, app, endpoint, mark, method, make_call)
        for endpoint, view in app.view_functions.items()
        for mark, method in marks_on(view)
    ]


def _fitting(mark: Mark, allowed: set[str]) -> list[str]:
    """The methods that suit a tool best, of those that its view allows."""
    if mark.body is not None:
        best = allowed & _BODY_METHODS
    else:
        best = allowed & {"GET"} if mark.tool.effect == "read_only" else allowed - {"GET"}
    return sorted(best or allowed)


def _merged(inputs: list[Input]) -> Json:
    """One flat object. A name that two parts share is given once, and goes to both."""
    schema: dict[str, Any] = {"type": "object", "properties": {}, "additionalProperties": False}
    for part in (input.schema for input in inputs):
        schema["properties"] |= part["properties"]
        if required := part.get("required"):
            schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *required]))
        if definitions := part.get("$defs"):
            schema["$defs"] = schema.get("$defs", {}) | definitions
    return schema
