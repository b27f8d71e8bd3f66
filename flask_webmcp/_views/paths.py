"""A view's URL variables as input, and the path that they make."""

from __future__ import annotations

import re
import uuid
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, NotRequired
from urllib.parse import quote, unquote, urlsplit

from flask import current_app, request
from pydantic import Field
from werkzeug import routing
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BaseConverter, RequestRedirect, Rule

from .._protocol import Json
from .._schema import Input, Rejected
from .._schema.annotations import typed_dict

_VARIABLE = re.compile(r"<(?:(\w+)(?:\((.*?)\))?:)?(\w+)>")
_SAFE = "!$&'()*+,/:;=@"


class Paths:
    """A view's rules for one method. A variable that only some of them have is optional."""

    def __init__(
        self,
        rules: list[Rule],
        method: str,
        descriptions: Mapping[str, str],
        from_page: Collection[str],
    ) -> None:
        self.endpoint, self._method = rules[0].endpoint, method
        self._rules = [(rule, _converters(rule)) for rule in rules]
        self._converters = {name: kind for _, found in self._rules for name, kind in found.items()}
        of_agent, of_page = {}, {}
        for name, converter in self._converters.items():
            in_all = all(name in found for _, found in self._rules)
            if name in from_page:
                of_page[name] = _type(converter)
            else:
                of_agent[name] = _type(converter) if in_all else NotRequired[_type(converter)]
        #: The variables that the agent gives, and those that come from the person's page.
        self.input = Input(typed_dict("Path", of_agent), descriptions)
        self.page_input = Input(typed_dict("Page", of_page))

    @property
    def variables(self) -> Collection[str]:
        return self._converters.keys()

    def needs(self, known: Collection[str]) -> Collection[str] | None:
        """The most of these variables that make a path, or ``None`` if they make none."""
        fitting = [found.keys() for _, found in self._rules if found.keys() <= set(known)]
        return max(fitting, key=len, default=None)

    def locate(self, values: Json) -> tuple[str, Json]:
        """The path for these values, once it is certain to lead to the view, and what that gets."""
        path, root = self._build(values), quote(request.script_root)
        adapter: Any = current_app.create_url_adapter(request)
        for _attempt in range(2):
            try:
                endpoint, converted = adapter.match(unquote(path), self._method)
                if endpoint == self.endpoint:
                    return root + path, dict(converted)
            except RequestRedirect as redirect:
                path = urlsplit(redirect.new_url).path.removeprefix(root)
            except HTTPException as error:
                # An app's own converter may refuse a value in its own words.
                if error.description != type(error).description:
                    raise
        raise self._misfit(values)

    def _build(self, values: Json) -> str:
        """The path for these values. ``url_for`` cannot write it, because an app's converter
        expects its own type, and the agent gives text.
        """
        for rule, converters in self._rules:
            if converters.keys() == values.keys():
                path = "".join(
                    quote(part, _SAFE) if index % 4 == 0 else _text(converters[part], values[part])
                    for index, part in enumerate(_VARIABLE.split(rule.rule))
                    if index % 4 in (0, 3)
                )
                # A browser would fold these away and reach another view.
                if {".", ".."}.isdisjoint(path.split("/")) and not path.startswith("//"):
                    return path
                raise self._misfit(values)
        ways = " or ".join(f"({', '.join(found)})" for _, found in self._rules)
        raise Rejected({"": f"Give one of these sets of values: {ways}."})

    def _misfit(self, values: Json) -> Rejected:
        loose = [name for name, value in values.items() if isinstance(value, str)] or list(values)
        return Rejected(dict.fromkeys(loose or [""], "Give a value that fits the view's URL."))

    def echo(self, url_values: Json) -> Json:
        """The variables of a matched URL as an agent writes them."""
        return {
            name: value if isinstance(value, str | int | float) else unquote(kind.to_url(value))
            for name, kind in self._converters.items()
            if (value := url_values.get(name)) is not None
        }


def _converters(rule: Rule) -> dict[str, BaseConverter]:
    return {
        name: rule.get_converter(name, kind or "default", *routing.parse_converter_args(arguments))
        for kind, arguments, name in _VARIABLE.findall(rule.rule)
    }


def _type(converter: BaseConverter) -> Any:
    if isinstance(converter, routing.IntegerConverter | routing.FloatConverter):
        least = converter.min if converter.min is not None or converter.signed else 0
        return Annotated[converter.num_convert, Field(ge=least, le=converter.max)]
    if isinstance(converter, routing.UUIDConverter):
        return uuid.UUID
    if isinstance(converter, routing.AnyConverter):
        return Literal[tuple(sorted(converter.items))]
    # Many views take a number through the default converter, and their lists give it as one.
    return Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


def _text(converter: BaseConverter, value: Any) -> str:
    return quote(value, _SAFE) if isinstance(value, str) else converter.to_url(value)
