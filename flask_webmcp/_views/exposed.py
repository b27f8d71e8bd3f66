"""An exposed view as it is on one app."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, Request, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Rule

from .. import _wire
from .._envelope import Json
from .._integrations import apiflask, flask_login, flask_smorest
from .._registry import Absent, Placement, registry_of
from .._schema import Input, Rejected
from .._source import is_undecorated
from .form_part import FormPart
from .marks import Mark, marks_on
from .parts import ModelPart, Part, Shape, is_described, read_parts
from .paths import Paths

_BODY_METHODS = {"POST", "PUT", "PATCH"}


def find_marked(app: Flask) -> list[Placement]:
    return [
        Exposed(mark.tool, app, endpoint, mark, method)
        for endpoint, view in app.view_functions.items()
        for mark, method in marks_on(view)
    ]


@dataclass(eq=False)
class Exposed(Placement):
    mark: Mark
    given_method: str | None
    #: The gate behind ``expose_endpoint``'s decorators, if it was given any.
    guards: Callable[..., Any] | None = None
    #: Why a part that the view declares is left out of the tool's input, for ``check``.
    unusable_declarations: list[str] = field(default_factory=list, init=False)

    @property
    def view(self) -> Any:
        return self.app.view_functions[self.endpoint]

    @cached_property
    def method(self) -> str:
        allowed, body = allowed_methods(self.rules), self.mark.body
        fitting = fitting_methods(allowed, self.tool.effect, body is not None)
        method = self.given_method or (fitting[0] if len(fitting) == 1 else None)
        needs_body = body is not None and (body.is_json or self.mark.edit)
        if method is None or method not in allowed or (method == "GET" and needs_body):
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
        return Paths(self.own_rules, self.tool.parameters, self.mark.from_page)

    @cached_property
    def query(self) -> Part | None:
        return self.mark.query or self._declared("query", "query", "querystring")

    @cached_property
    def body(self) -> Part | None:
        return (
            self.mark.body
            or self._declared("json", "json")
            or self._declared("form", "form", "files")
        )

    @property
    def wtforms(self) -> FormPart | None:
        return self.body if isinstance(self.body, FormPart) else None

    @property
    def route(self) -> str:
        return f"{self.method} {self.own_rules[0].rule}"

    @property
    def is_dynamic(self) -> bool:
        return super().is_dynamic or self.wtforms is not None

    @property
    def is_constant(self) -> bool:
        if self.wtforms or not all(isinstance(text, str) for text in self.mark.params.values()):
            return False
        return super().is_constant and not any(input.is_lazy for input in self._inputs())

    def check(self) -> None:
        self.check_view()
        for other in registry_of(self.app).by_name[self.tool.name]:
            is_twin = other.tool is self.tool and other.blueprint == self.blueprint
            if is_twin and isinstance(other, Exposed) and other.view is not self.view:
                raise ValueError(
                    f"The tool {self.tool.name!r} would stand for both {self.endpoint!r} and"
                    f" {other.endpoint!r}. In place of the class, expose each view with"
                    " 'expose_endpoint', under its own 'name'."
                )

    def check_view(self) -> None:
        """Raise if the options do not fit the view."""
        name = self.tool.name
        if unknown := set(self.mark.from_page) - set(self.paths.variables):
            raise ValueError(
                f"The tool {name!r} takes {', '.join(sorted(unknown))} from the page, but its rule"
                f" {self.own_rules[0].rule} has no such variable. Mend 'from_page'."
            )
        if self.mark.edit and not self.has_page:
            raise ValueError(
                f"The tool {name!r} has 'edit', but no page answers a GET of"
                f" {self.own_rules[0].rule} with the form's current values."
            )
        if self.tool.confirm is not None and not self.is_gate_guarded:
            raise TypeError(
                f"The tool {name!r} has a 'confirm' function, which may load a record and would run"
                " before the view's guards. Write '@expose' directly above the view's 'def', or"
                " list the guards in 'decorators=[...]' of 'expose_endpoint'."
            )
        if self.wtforms is None and (self.mark.params or self.query or self.body):
            self._schema()

    @property
    def is_gate_guarded(self) -> bool:
        """Whether the view's guards run before the gate."""
        is_first = self.mark.has_gate or is_undecorated(self.view)
        return self.guards is not None or (self.mark.is_innermost and is_first)

    @property
    def has_page(self) -> bool:
        """Whether one of the view's URLs also takes a GET."""
        own = {rule.rule for rule in self.own_rules}
        rules = self.app.url_map.iter_rules()
        return any(rule.rule in own and "GET" in (rule.methods or ("GET",)) for rule in rules)

    def is_own_page(self, request: Request) -> bool:
        """Whether a request is a GET of a URL at which the view takes its method."""
        adapter: Any = self.app.create_url_adapter(request)
        try:
            return request.method == "GET" and adapter.match(method=self.method)[0] == self.endpoint
        except HTTPException:
            return False

    def shapes(self, *, sending: bool) -> tuple[Shape | None, Shape | None]:
        """The shapes of the query string and of the body."""
        query, body = (
            None if part is None else part.shape(sending=sending)
            for part in (self.query, self.body)
        )
        return query, body

    def describe(self) -> Json:
        return {**self.tool.describe(self._schema()), "view": True}

    def check_input(self, sent: Json) -> None:
        read_parts(sent, self._inputs(), shares_names=not self.mark.edit)

    def url(self, page_values: Callable[[], Json]) -> str:
        page, rule = request.url_rule, self.own_rules[0]
        if page is not None and (page.subdomain, page.host) != (rule.subdomain, rule.host):
            raise Absent("It is on another subdomain or host.")
        url = quote(f"{request.script_root}{_wire.PREFIX}/views/{self.endpoint}")
        if not (names := self.mark.from_page):
            return url
        values = self.paths.echo({name: page_values().get(name) for name in names})
        try:
            return f"{url}?{urlencode(self.paths.page_input.read(values).given)}"
        except Rejected:
            raise Absent(f"This page's URL has no {' and '.join(names)} that fits.") from None

    def _declared(self, option: str, *locations: str) -> Part | None:
        """The part that the view declares through flask-smorest or APIFlask."""
        handler = handler_of(self.view, self.method)
        declared = [*flask_smorest.declared_input(handler), *apiflask.declared_input(handler)]
        models = [model for place, model in declared if place in locations and is_described(model)]
        try:
            return ModelPart(models, self.tool, option, declared=True) if models else None
        except TypeError as error:
            # The developer did not ask for this part, so it must not break the app.
            self.unusable_declarations.append(str(error))
            return None

    def _inputs(self) -> list[Input]:
        try:
            shapes = self.shapes(sending=False)
        except (AttributeError, LookupError, HTTPException) as error:
            # A form often reads the user or the page's record, which a visitor does not have.
            if flask_login.user_id() is not None and isinstance(error, AttributeError):
                raise
            raise Absent(f"Its form cannot be made for this page and user: {error!r}") from error
        return [self.paths.input, *(shape.input for shape in shapes if shape)]

    def _schema(self) -> Json:
        """One flat object. A name that two parts share is given once."""
        schema: Json = {"type": "object", "properties": {}, "additionalProperties": False}
        for part in (input.schema for input in self._inputs()):
            earlier = schema["properties"]
            schema["properties"] = (
                earlier | part["properties"] | (earlier if self.mark.edit else {})
            )
            if required := part.get("required"):
                schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *required]))
            if definitions := part.get("$defs"):
                schema["$defs"] = schema.get("$defs", {}) | definitions
        properties = schema["properties"]
        for name, text in self.mark.params.items():
            if name in properties:
                properties[name] = {**properties[name], "description": text}
            elif name not in self.mark.from_page:
                raise ValueError(
                    f"The tool {self.tool.name!r} describes {name!r} in 'params', but its"
                    f" parameters are: {', '.join(properties) or 'none'}."
                )
        return schema


def handler_of(view: Any, method: str) -> Any:
    """The function that holds a view's docstring and declarations for this method."""
    view_class = getattr(view, "view_class", None)
    return (
        view
        if view_class is None
        else getattr(view_class, method.lower(), view_class.dispatch_request)
    )


def allowed_methods(rules: list[Rule]) -> set[str]:
    return {method for rule in rules for method in rule.methods or ("GET",)} - {"HEAD", "OPTIONS"}


def fitting_methods(allowed: set[str], effect: object, has_body: bool) -> list[str]:
    """The methods that suit a tool best, of those that its view allows."""
    if has_body:
        best = allowed & _BODY_METHODS
    else:
        best = allowed & {"GET"} if effect == "read_only" else allowed - {"GET"}
    return sorted(best or allowed)
