"""Turn what a tool returned into an envelope."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flask import render_template

from .._definition import Definition
from .._protocol import Envelope, Instructions
from .._result import Fragment, Result
from .._schema import Output


def outcome_of(value: Any, output: Output, tool: Definition) -> Envelope:
    if not isinstance(value, Result):
        return outcome_of_data(None if value is None else output.dump(value), tool)
    envelope = outcome_of(value.data, output, tool)
    if value._status != "ok":
        envelope["status"] = value._status
    if value.message:
        envelope["message"] = str(value.message)
    if page := page_instructions(value.show, value.url, value.navigate):
        envelope["_page"] = page
    return envelope


def outcome_of_data(data: Any, tool: Definition) -> Envelope:
    if data is not None and data != []:
        return {"status": "ok", "data": data}
    return {"status": "ok" if data is None and tool.effect != "read_only" else "empty"}


def page_instructions(
    show: Iterable[Fragment], url: str | None, navigate: str | None
) -> Instructions:
    page = Instructions()
    if fragments := [(one.selector, render_template(one.template, **one.context)) for one in show]:
        page["show"] = fragments
    if url:
        page["url"] = url
    if navigate:
        page["navigate"] = navigate
    return page
