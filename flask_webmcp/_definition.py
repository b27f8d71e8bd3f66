"""A tool's name, description and options, which are the same for every app and request."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import docstring_parser

from ._protocol import Effect, Json, ToolEntry

Scope = Literal["blueprint", "site"]

NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")

_IN_SECTION = re.compile(r"^([\s:@]|---|>>>|\w+( \w+)?:$|\w+ : )", re.MULTILINE)
_EFFECTS = {
    "read_only": "Read-only.",
    "write": "Changes data.",
    "consequential": "Has real consequences: the person confirms first.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition:
    """The options of ``tool`` or ``expose``, completed from the function's name and docstring."""

    name: str
    effect: Effect
    #: The title and the description may be lazy strings.
    title: object = None
    description: object = None
    scope: Scope = "blueprint"
    when: Callable[[], object] | None = None
    confirm: Callable[..., object] | None = None
    idempotent: bool = False
    untrusted_content: bool = False
    #: The docstring's description of each parameter.
    parameters: dict[str, str] = field(default_factory=dict)

    @property
    def is_lazy(self) -> bool:
        return not isinstance(self.description, str) or not isinstance(self.title, str | None)

    @property
    def label(self) -> str:
        return self.name if self.title is None else str(self.title)

    @property
    def heading(self) -> str:
        """What a dialog calls the tool. Its name means nothing to a person."""
        return " ".join(str(self.description if self.title is None else self.title).split())

    def describe(self, schema: Json, output_schema: Json | None) -> ToolEntry:
        """Return the tool's entry in a manifest: what ``registerTool`` takes, and its effect."""
        annotations = {"readOnlyHint": self.effect == "read_only"}
        if self.effect == "consequential":
            annotations["consequentialHint"] = True
        if self.untrusted_content:
            annotations["untrustedContentHint"] = True
        described: ToolEntry = {
            "name": self.name,
            "title": self.label,
            "description": f"{_as_sentence(str(self.description))} {_EFFECTS[self.effect]}",
            "inputSchema": _for_browser(schema),
            "annotations": annotations,
            "effect": self.effect,
        }
        if output_schema is not None:
            described["outputSchema"] = _for_browser(output_schema)
        return {**described, "idempotent": True} if self.idempotent else described


def define(
    function: Callable[..., Any], *, name: str | None, description: object, **options: Any
) -> Definition:
    """Check a tool's options, and take from ``function`` what they leave out."""
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    tool = Definition(
        name=function.__name__ if name is None else str(name),
        description=_prose(function, docstring) if description is None else description,
        parameters={
            parameter.arg_name: " ".join(parameter.description.split())
            for parameter in docstring.params
            if parameter.description
        },
        **options,
    )
    if mistake := _mistake(tool):
        raise ValueError(f"The tool {tool.name!r} {mistake}")
    return tool


def _prose(function: Callable[..., Any], docstring: docstring_parser.Docstring) -> str:
    """Return the docstring's text outside its sections, including what follows them."""
    opening = (docstring.description or "").strip()
    later = [
        paragraph
        for paragraph in (inspect.getdoc(function) or "").split("\n\n")
        if paragraph not in opening and not _IN_SECTION.search(paragraph)
    ]
    return "\n\n".join([opening, *later])


def _mistake(tool: Definition) -> str | None:
    if not NAME.fullmatch(tool.name):
        return "needs another 'name': 1 to 128 ASCII letters, digits, '_', '.' or '-'."
    if tool.effect not in _EFFECTS:
        return f"has the effect {tool.effect!r}. Give one of {get_args(Effect)}."
    if tool.scope not in get_args(Scope):
        return f"has the scope {tool.scope!r}. Give one of {get_args(Scope)}."
    if isinstance(tool.description, str) and not tool.description.strip():
        return "has no description. Write a docstring, or give 'description'."
    if tool.confirm is not None and tool.effect != "consequential":
        return "has 'confirm' but would never ask. Give it effect='consequential'."
    for option in ("when", "confirm"):
        if not (getattr(tool, option) is None or callable(getattr(tool, option))):
            return f"needs a function for {option!r}, such as 'lambda: ...'."
    return None


def _as_sentence(text: str) -> str:
    return text + "." if text[-1:].isascii() and text[-1:].isalnum() else text


def _for_browser(schema: Json) -> Json:
    """A copy, with its lazy strings resolved and nothing that a browser cannot parse."""
    copy: Json = json.loads(json.dumps(schema, default=str), parse_constant=str)
    return copy
