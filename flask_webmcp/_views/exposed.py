"""An exposed view as it is on one app."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Rule

from .. import _protocol
from .._calls.user import user_id
from .._integrations import apiflask, flask_smorest, jinja
from .._integrations.wtforms_fields import declarations
from .._protocol import Json, ToolEntry
from .._registry import Absent, PageAddress, Placement, registry_of
from .._schema import Input, Reading, Rejected
from .._source import is_undecorated, names_in
from .carried import Carried
from .form_part import FormPart
from .options import Options, marks_on, unguarded_confirm
from .pagination import is_paginated
from .paging import Paging
from .parts import ModelPart, Omitted, Part, Shape, given_only, is_described, read_parts
from .paths import Paths

_BODY_METHODS = {"POST", "PUT", "PATCH"}


def find_marked(app: Flask) -> list[Placement]:
    return [
        Exposed(options.tool, app, endpoint, options, method)
        for endpoint, view in app.view_functions.items()
        for options, method in marks_on(view)
    ]


@dataclass(eq=False)
class Exposed(Placement):
    options: Options
    given_method: str | None
    #: The gate behind ``expose_endpoint``'s decorators, if it was given any.
    guards: Callable[..., Any] | None = None
    #: Why a part that the view declares is left out of the tool's input, for ``check``.
    unusable_declarations: list[str] = field(default_factory=list, init=False)
    #: The fields of ``returns`` that a page has not shown, for ``check``.
    left_out: set[str] = field(default_factory=set, init=False)
    #: Whether the form has ever failed for want of a user or a record.
    _was_absent: bool = field(default=False, init=False)

    @property
    def view(self) -> Any:
        return self.app.view_functions[self.endpoint]

    @cached_property
    def method(self) -> str:
        allowed, body = allowed_methods(self.rules), self.options.body
        fitting = fitting_methods(allowed, self.tool.effect, body is not None)
        method = self.given_method or (fitting[0] if len(fitting) == 1 else None)
        needs_body = body is not None and (body.is_json or self.options.edit)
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
        return Paths(self.own_rules, self.method, self.tool.parameters, self.options.from_page)

    @cached_property
    def query(self) -> Part | None:
        return self.options.query or self._declared("query", "query", "querystring")

    @cached_property
    def body(self) -> Part | None:
        return (
            self.options.body
            or self._declared("json", "json")
            or self._declared("form", "form", "files")
        )

    @property
    def wtforms(self) -> FormPart | None:
        return self.body if isinstance(self.body, FormPart) else None

    @cached_property
    def page(self) -> Paths | None:
        """Where the page is that a call opens first, if it has one."""
        named, options = self.options.page, self.options
        rules = [
            rule for rule in self.app.url_map.iter_rules() if "GET" in (rule.methods or ("GET",))
        ]
        if named is None and (self._posts_form or self.needs_etag):
            # Any other view has no page unless it names one, since its GET may well act.
            own = {rule.rule for rule in self.own_rules} if options.edit or self.needs_etag else ()
            fitting = [r.endpoint for r in rules if r.endpoint == self.endpoint]
            named = next(iter(fitting + [r.endpoint for r in rules if r.rule in own]), None)
        if not named:
            return None
        rules = [rule for rule in rules if rule.endpoint == named]
        if not rules or self.method == "GET":
            raise ValueError(
                f"The tool {self.tool.name!r} has the page {named!r}. That must be an endpoint that"
                " takes GET and is registered by now, and the tool's own method must be another."
            )
        return Paths(rules, "GET", self.tool.parameters, self.paths.variables)

    @cached_property
    def url_inputs(self) -> list[Input]:
        """The view's URL variables, and then its page's others, if the page cannot do without."""
        if self.page is None or self.page.needs(self.paths.variables) is not None:
            return [self.paths.input]
        return [self.paths.input, self.page.input]

    @property
    def url_names(self) -> list[str]:
        return [name for input in self.url_inputs for name in input.schema["properties"]]

    @property
    def needs_etag(self) -> bool:
        """Whether the view takes a change only with the ``ETag`` that its GET gives."""
        return flask_smorest.needs_etag(handler_of(self.view, self.method), self.method)

    @cached_property
    def paging(self) -> Paging | None:
        """The parameters by which an agent asks for more of a read."""
        if self.tool.effect != "read_only":
            return None
        parts = (part for part in (self.query, self.body) if isinstance(part, ModelPart))
        own = dict(self.paths.input.schema["properties"])
        for part in parts:
            own |= part.shape("blank").schema["properties"]
        if self.wtforms and self.wtforms.form_class:
            own |= {name: {} for name in declarations(self.wtforms.form_class)}
        return Paging(own, is_paginated(handler_of(self.view, self.method)))

    @property
    def asks_on_page(self) -> bool:
        """Whether the person confirms when the page has opened, and not at the view's gate."""
        has_form = self.body is not None and not self.body.is_json
        is_asked = self.tool.effect == "consequential" and self.page is not None
        return is_asked and (has_form or not self.is_gate_guarded)

    @property
    def _posts_form(self) -> bool:
        body = self.options.body
        return body is not None and not body.is_json and self.method != "GET"

    @property
    def route(self) -> str:
        return f"{self.method} {self.own_rules[0].rule}"

    @property
    def is_dynamic(self) -> bool:
        is_function = self.wtforms is not None and self.wtforms.form_class is None
        return super().is_dynamic or is_function or self._was_absent

    @property
    def is_constant(self) -> bool:
        if self.wtforms or not all(isinstance(text, str) for text in self.options.params.values()):
            return False
        inputs = [*self.url_inputs, *(shape.input for shape in self.shapes() if shape)]
        return super().is_constant and not any(input.is_lazy for input in inputs)

    def check(self) -> None:
        self.check_view()
        if self.options.returns is not None:
            jinja.allow_tracing(self.app)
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
        if unknown := set(self.options.from_page) - set(self.paths.variables):
            raise ValueError(
                f"The tool {name!r} takes {', '.join(sorted(unknown))} from the page, but its rule"
                f" {self.own_rules[0].rule} has no such variable. Mend 'from_page'."
            )
        needs_page = self.options.edit or (self.options.button and self.wtforms is None)
        if self.page is None and needs_page:
            raise ValueError(
                f"The tool {name!r} has '{'edit' if self.options.edit else 'button'}', but no page"
                " with its form. Name the endpoint that shows the form with 'page='."
            )
        # A page that the agent chooses says nothing of the record that ``confirm`` loads.
        has_own_page = self.page is not None and len(self.url_inputs) == 1
        if self.tool.confirm is not None and not (self.is_gate_guarded or has_own_page):
            raise unguarded_confirm(self.tool)
        if self.wtforms is None and (self.options.params or self.query or self.body):
            self._schema()

    @property
    def is_gate_guarded(self) -> bool:
        """Whether the view's guards run before the gate."""
        is_first = self.options.has_gate or is_undecorated(self.view)
        return self.guards is not None or (self.options.is_innermost and is_first)

    def shapes(self, *, with_token: bool = False) -> tuple[Shape | None, Shape | None]:
        """The shapes of the query string and of the body.

        :raises Absent: If the form cannot be made. It often reads the user or the page's record.
        """
        omitted: Omitted = "refused" if self.tool.effect != "read_only" else "blank"
        if self.page is not None:
            omitted = "edit" if self.options.edit else "page"
        if self.method == "PUT" and self.body is not None and self.body.is_json:
            omitted = "put"
        try:
            body = self.body.shape(omitted, with_token=with_token) if self.body else None
        except (AttributeError, LookupError, HTTPException) as error:
            if user_id() is not None and isinstance(error, AttributeError):
                raise
            self._was_absent = True
            raise Absent(f"Its form cannot be made for this page and user: {error!r}") from error
        if body is not None and body.unlisted:
            body = replace(body, unlisted=set(body.unlisted) - self.options.params.keys())
        return self.query.shape("blank") if self.query else None, body

    def describe(self) -> ToolEntry:
        return {**self.tool.describe(self._schema(), self._output_schema), "view": True}

    @cached_property
    def _output_schema(self) -> Json | None:
        """What ``returns`` declares, unless the view answers with data of its own."""
        returns = self.options.returns
        if returns is None or "set_result" in names_in(handler_of(self.view, self.method)):
            return None
        return returns.output.schema

    def check_input(self, sent: Json) -> None:
        parts: list[Input | Shape] = [*self.url_inputs, *filter(None, self.shapes())]
        parts += [self.paging.input] if self.paging else []
        read_parts(sent, parts, shares_names=not self.options.edit)

    def url_values(self, carried: Carried) -> Json:
        sent = carried.sent
        values: Json = self.paths.page_input.read(carried.from_page).value
        return values | dict(read_parts(sent, [self.paths.input], also_known=sent)[0].value)

    def query_string(self, carried: Carried) -> str:
        pairs, sent = [], carried.sent
        if self.query is not None:
            shape = self.query.shape("blank")
            pairs = shape.encode(read_parts(sent, [shape], also_known=sent)[0])
        return urlencode(pairs + (self.paging.query(carried.paging) if self.paging else []))

    def page_url(self, url_values: Json, sent: Json, query: str) -> str:
        assert self.page is not None
        values = dict(url_values)
        for reading in read_parts(sent, self.url_inputs[1:], also_known=sent):
            values |= reading.value
        path = self.page.locate({name: values[name] for name in self.page.needs(values) or ()})[0]
        return f"{path}?{query}" if query else path

    def echo_of(self, readings: list[Reading]) -> Json:
        """The input as the agent is told it. It has no default that is not sent."""
        echo: Json = {}
        for reading in readings:
            has_page_values = self.page is not None and self._posts_form and reading is readings[-1]
            is_partial = self.method == "PATCH" or has_page_values
            echo |= given_only(reading.echo, reading.given) if is_partial else reading.echo
        return echo

    def url(self, page: PageAddress) -> str:
        here, rule = request.url_rule, self.own_rules[0]
        if here is not None and (here.subdomain, here.host) != (rule.subdomain, rule.host):
            raise Absent("It is on another subdomain or host.")
        url = quote(f"{request.script_root}{_protocol.PREFIX}/views/{self.endpoint}")
        if not (names := self.options.from_page):
            return url
        values = self.paths.echo({name: page.url_values.get(name) for name in names})
        try:
            return f"{url}?{urlencode(self.paths.page_input.read(values).given)}"
        except Rejected:
            raise Absent(f"This page's URL has no {' and '.join(names)} that fits.") from None

    def _declared(self, option: str, *locations: str) -> Part | None:
        """The part that the view declares through flask-smorest or APIFlask."""
        declared = declared_input(handler_of(self.view, self.method))
        models = [model for place, model in declared if place in locations]
        try:
            return ModelPart(models, self.tool, option, declared=True) if models else None
        except TypeError as error:
            # The developer did not ask for this part, so it must not break the app.
            self.unusable_declarations.append(str(error))
            return None

    def _schema(self) -> Json:
        """One flat object. A name that two parts share is given once."""
        schema: Json = {"type": "object", "properties": {}, "additionalProperties": False}
        shapes = [shape.public_schema for shape in self.shapes() if shape]
        for part in [*(input.schema for input in self.url_inputs), *shapes]:
            earlier = schema["properties"]
            schema["properties"] = (
                earlier | part["properties"] | (earlier if self.options.edit else {})
            )
            if required := part.get("required"):
                schema["required"] = list(dict.fromkeys([*schema.get("required", ()), *required]))
            if definitions := part.get("$defs"):
                schema["$defs"] = schema.get("$defs", {}) | definitions
        properties = schema["properties"]
        properties |= self.paging.input.schema["properties"] if self.paging else {}
        for name, text in self.options.params.items():
            if name in properties:
                properties[name] = {**properties[name], "description": text}
            elif name not in self.options.from_page:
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


def declared_input(handler: Any) -> list[tuple[str, Any]]:
    """The schemas that a view states through flask-smorest or APIFlask, each with its location."""
    declared = [*flask_smorest.declared_input(handler), *apiflask.declared_input(handler)]
    return [(place, schema) for place, schema in declared if is_described(schema)]


def allowed_methods(rules: list[Rule]) -> set[str]:
    return {method for rule in rules for method in rule.methods or ("GET",)} - {"HEAD", "OPTIONS"}


def fitting_methods(allowed: set[str], effect: object, has_body: bool) -> list[str]:
    """The methods that suit a tool best, of those that its view allows."""
    if has_body:
        best = allowed & _BODY_METHODS
    else:
        best = allowed & {"GET"} if effect == "read_only" else allowed - {"GET"}
    return sorted(best or allowed)
