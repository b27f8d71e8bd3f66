"""Warn of exposed views that work, but not as their developer is likely to expect."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import suppress

from .._finding import Finding
from .._views.exposed import Exposed, handler_of
from ..testing._browser import Exchange, Visit
from .definitions import about

_RENDERING = {"render", "render_template", "render_template_string", "stream_template"}


def check_view(view: Exposed, visits: list[Visit]) -> Iterator[Finding]:
    name, options = view.tool.name, view.options
    is_undeclared = options.returns is None and options.text is None
    if view.tool.effect == "read_only" and is_undeclared and _gives_no_data(view, visits):
        yield about(
            f"The read tool {name!r} can return no data, because its view answers with a page.",
            "Give it returns= or text=, or call set_result in the view.",
            "warning",
        )
    if _replaces_record(view):
        yield about(
            f"The tool {name!r} sends a PUT, which resets each optional field that the agent"
            " leaves out.",
            "Expose a PATCH, or make every field required.",
            "warning",
        )
    for problem in view.unusable_declarations:
        yield about(
            f"Some input that the view of {name!r} declares is left out of the tool. {problem}",
            "Describe what an agent may send with query=, json= or form=.",
            "warning",
        )


def _gives_no_data(view: Exposed, visits: list[Visit]) -> bool:
    """Call the tool if a visitor can do so with no input. Otherwise look at the view's code."""
    for visit in visits:
        tool = visit.tools.get(view.tool.name)
        if tool is None or tool["inputSchema"].get("required"):
            continue
        with suppress(Exception), view.app.app_context():
            envelope = Exchange(visit, tool, "check", False, {}).run(b"{}")
            if "error" not in envelope:
                return envelope["status"] == "submitted" and "data" not in envelope
        break
    code = getattr(inspect.unwrap(handler_of(view.view, view.method)), "__code__", None)
    names = set(code.co_names if code else ())
    return not names.isdisjoint(_RENDERING) and names.isdisjoint({"set_result", "jsonify"})


def _replaces_record(view: Exposed) -> bool:
    if view.method != "PUT" or view.body is None or not view.body.is_json:
        return False
    schema = view.body.shape("blank").schema
    return len(schema["properties"]) > len(schema.get("required", ()))
