"""Find the names and schemas that a browser accepts but a model's API refuses.

An API refuses the whole request for one such tool, so the page's other tools are lost with it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._envelope import Json
from .._finding import Finding
from .._schema.json_schema import walk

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
