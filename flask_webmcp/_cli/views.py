"""Warn of exposed views that work, but not as their developer is likely to expect."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress

from .._client.exchange import Exchange
from .._client.visit import Visit
from .._finding import Finding
from .._views.exposed import Exposed, handler_of
from .definitions import about

_EDITING = re.compile(r"(?<![a-z])(edit|update|modify|change|settings|profile)(?![a-z])")
_RENDERING = {"render", "render_template", "render_template_string", "stream_template"}


def check_view(view: Exposed, visits: list[Visit]) -> Iterator[Finding]:
    name, mark = view.tool.name, view.mark
    is_undeclared = mark.returns is None and mark.text is None
    if view.tool.effect == "read_only" and is_undeclared and _gives_no_data(view, visits):
        yield about(
            f"The read tool {name!r} can return no data, because its view answers with a page.",
            "Give it returns= or text=, or call set_result in the view.",
            "warning",
        )
    if not mark.edit and _looks_like_edit(view):
        yield about(
            f"The tool {name!r} looks like an edit, and a call would blank or reset each field"
            " that the agent leaves out.",
            "Give it edit=True.",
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
    yield from _check_buttons(view)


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


def _looks_like_edit(view: Exposed) -> bool:
    if view.body is None or view.body.is_json or view.tool.effect == "read_only":
        return False
    words = f"{view.tool.name} {view.endpoint.rpartition('.')[2]} {view.own_rules[0].rule}"
    return view.has_page and (view.method == "PUT" or _EDITING.search(words) is not None)


def _replaces_record(view: Exposed) -> bool:
    if view.method != "PUT" or view.body is None or not view.body.is_json:
        return False
    schema = view.body.shape(sending=False).input.schema
    return len(schema["properties"]) > len(schema.get("required", ()))


def _check_buttons(view: Exposed) -> Iterator[Finding]:
    if view.wtforms is None:
        return
    try:
        with view.app.app_context(), view.app.test_request_context():
            form = view.wtforms.describe(sending=False)
    except Exception:
        return  # The check of the tool's definition reports this.
    if len(form.buttons) > 1:
        pressed = f"presses {form.pressed[0][0]!r}" if form.pressed else "presses none of them"
        yield about(
            f"The form of the tool {view.tool.name!r} has several buttons, and a call {pressed}.",
            "To choose one, give 'form' a function that deletes the others from the form.",
            "warning",
        )
