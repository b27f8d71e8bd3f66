"""Describe tools outside a request, and check what agents will read of them."""

from __future__ import annotations

from collections.abc import Iterator

from .._envelope import Json
from .._finding import Finding, Severity
from .._registry import Placement
from .portability import check_schema, check_tool_name

SET_UP_MISTAKES = (RuntimeError, TypeError, ValueError)

#: What Chrome recommends, in characters.
_MAX_NAME = 30
_MAX_DESCRIPTION = 500
_MAX_PARAMETER_DESCRIPTION = 150


def definition_of(placement: Placement) -> Json:
    """Describe a tool as a signed-out visitor sees it, with its scope and its route.

    If describing it raises, the result has ``error`` in place of the schema.
    """
    tool = placement.tool
    with placement.app.app_context(), placement.app.test_request_context():
        try:
            described = placement.describe()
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
    # The browser writes a form's schema, so the app could not change it.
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
                "Describe it in the docstring's 'Args:' section, or with Field(description=...).",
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
