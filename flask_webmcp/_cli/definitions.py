"""Describe tools outside a request, and check what agents and models' APIs will make of them.

An API refuses a whole request for one name or schema that it cannot take, so the page's other tools
are lost with it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from .._calls.gate import is_offered
from .._finding import Finding, Severity
from .._protocol import Json
from .._registry import Placement
from .._schema.json_schema import walk
from ..testing._visitor import Visitor

SET_UP_MISTAKES = (RuntimeError, TypeError, ValueError)

#: What Chrome recommends, in characters.
_MAX_NAME = 30
_MAX_DESCRIPTION = 500
_MAX_PARAMETER_DESCRIPTION = 150

#: What both OpenAI and Anthropic accept.
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
#: What Anthropic accepts.
_PARAMETER_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")

#: The keywords of google-genai's ``Schema``, and ``examples``. That one is refused too, but it is
#: not reported, because inspectors fill their forms from it.
_GEMINI_KEYWORDS = {
    *("type", "format", "title", "description", "default", "example", "enum", "anyOf", "nullable"),
    *("minimum", "maximum", "minLength", "maxLength", "pattern", "items", "minItems", "maxItems"),
    *("properties", "required", "additionalProperties", "minProperties", "maxProperties"),
    *("propertyOrdering", "examples"),
}
#: What a keyword that Gemini lacks comes from, and what to write instead.
_CAUSES = {
    "$ref": ("a model that contains itself", "Use a flat list, or a model for each level."),
    "prefixItems": ("a tuple of different types", "Use a model with named fields."),
    "propertyNames": ("a rule for a dict's keys", "Use plain str keys, or a list of models."),
    "multipleOf": ("'multiple_of'", "Check that in a validator, and say it in the description."),
    "uniqueItems": ("a set with a minimum length", "Use a list."),
    "enum": ("choices that are not strings", "Use strings, or a range of integers."),
}


def definition_of(placement: Placement, visitor: Visitor) -> Json:
    """Describe a tool as the visitor sees it, with its scope and its route.

    If describing it raises, the result has ``error`` in place of the schema.
    """
    tool = placement.tool
    try:
        with visitor.on_page():
            described: Json = dict(placement.describe())
    except Exception as error:
        described = {"name": tool.name, "error": f"{type(error).__name__}: {error}"}
    described.pop("view", None)
    return {
        **described,
        "effect": tool.effect,
        "scope": "site" if placement.is_everywhere else "blueprint",
        "blueprint": placement.blueprint,
        "route": placement.route,
    }


def is_offered_to(visitor: Visitor, placement: Placement) -> bool:
    """Whether the tool's ``when`` lets the visitor have it. One that raises does not."""
    with suppress(Exception), visitor.on_page():
        return is_offered(placement.app, placement.tool)
    return False


def check_definition(tool: Json) -> Iterator[Finding]:
    """Find what would keep an agent from being offered a tool, or from understanding it."""
    name = tool["name"]
    if "error" in tool:
        yield about(
            f"The tool {name!r} cannot be described to a visitor, who will not be offered it."
            f" {tool['error']}",
            "Mend that, or give it 'when=' if it is only for people who are signed in.",
            "error" if tool["error"].startswith("TypeError") else "warning",
        )
        return
    yield from check_tool_name(name)
    # A form's schema follows from its markup, so the app could not change it.
    if "form" not in tool:
        yield from check_schema(name, tool["inputSchema"])
    yield from _too_long(f"The name of the tool {name!r}", name, _MAX_NAME)
    yield from _too_long(f"The description of {name!r}", tool["description"], _MAX_DESCRIPTION)
    for path, schema in _parameters(tool["inputSchema"], ""):
        what = f"parameter {path!r} of {name!r}"
        description = schema.get("description", "")
        yield from _too_long(f"The name of the {what}", path.rpartition(".")[2], _MAX_NAME)
        yield from _too_long(
            f"The description of the {what}", description, _MAX_PARAMETER_DESCRIPTION
        )
        # For a form, check_forms reports this with a remedy that suits forms.
        if not description and "form" not in tool:
            yield about(
                f"The {what} has no description.",
                "Describe it in the docstring's 'Args:' section, with Field(description=...), or"
                " for a view in 'params='.",
                "warning",
            )


def about(problem: str, remedy: str, severity: Severity = "error") -> Finding:
    """Return a finding that is not about a form."""
    return Finding(None, None, problem, remedy, severity)


def _parameters(schema: Json, prefix: str) -> Iterator[tuple[str, Json]]:
    for name, field in schema.get("properties", {}).items():
        yield prefix + name, field
        yield from _parameters(field.get("items", field), f"{prefix}{name}.")


def _too_long(what: str, text: str, limit: int) -> Iterator[Finding]:
    if len(text) > limit:
        problem = f"{what} has {len(text)} characters, and Chrome recommends at most {limit}."
        yield about(problem, "Shorten it.", "warning")


def check_tool_name(name: str) -> Iterator[Finding]:
    """Warn of a name that OpenAI or Anthropic refuses, and suggest another."""
    if not _TOOL_NAME.fullmatch(name):
        yield _warning(
            f"OpenAI's and Anthropic's APIs may refuse the name of the tool {name!r}: only letters,"
            " digits, '_' and '-', up to 64 of them, suit both.",
            f"Name it {_suggestion(name) or 'my_tool'!r}.",
        )


def check_schema(name: str, schema: Json) -> Iterator[Finding]:
    """Warn of each part of a tool's schema that Anthropic, Gemini or llama.cpp refuses."""
    for parameter in schema.get("properties", {}):
        if not _PARAMETER_NAME.fullmatch(parameter):
            yield _warning(
                f"Anthropic's API refuses the name of the parameter {parameter!r} of {name!r}.",
                "Use up to 64 ASCII letters, digits, '_', '.' and '-'.",
            )
    # A recursive model appears both in place and under "$defs", and is reported once.
    in_place = {keyword: value for keyword, value in schema.items() if keyword != "$defs"}
    findings = []
    for path, inner in walk(in_place):
        what = f"The parameter {'.'.join(path)!r} of {name!r}" if path else f"The tool {name!r}"
        for keyword in _unknown_to_gemini(inner):
            cause, remedy = _CAUSES.get(keyword, (f"the keyword {keyword!r}", "Leave it out."))
            findings.append(_warning(f"{what} has {cause}, which Gemini's API refuses.", remedy))
        pattern = inner.get("pattern", "^$")
        if not (pattern.startswith("^") and pattern.endswith("$")):
            problem = f"{what} has a pattern that is not anchored, which llama.cpp refuses."
            findings.append(_warning(problem, "Write it from '^' to '$', with no flags."))
    yield from dict.fromkeys(findings)


def _unknown_to_gemini(schema: Json) -> Iterator[str]:
    yield from (keyword for keyword in schema if keyword not in _GEMINI_KEYWORDS)
    if not all(isinstance(choice, str) for choice in schema.get("enum", ())):
        yield "enum"


def _suggestion(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9-]+", "_", name)
    return words.lower()[:64].strip("_")


def _warning(problem: str, remedy: str) -> Finding:
    return Finding(None, None, problem, remedy, "warning")
