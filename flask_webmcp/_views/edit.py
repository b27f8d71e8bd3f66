"""Get a form's current values from the view's own page, as a person would before an edit."""

from __future__ import annotations

import json
from urllib.parse import unquote

from flask import Request, Response

from .. import _wire
from .._calls import errors, gate
from .._calls.call import Stage
from .._envelope import SUCCESSES, Json, failure, step
from .._schema import Rejected
from .call import ViewCall, turned_away
from .exposed import Exposed
from .readers import flashes
from .readers.page_text import html_of
from .slots import covers

_NO_FORM = "The site does not show the form with the current values, so nothing was changed."


def changes_in(request: Request) -> Json:
    """The fields that the agent gave, as the preparation has named them."""
    try:
        changes = json.loads(unquote(request.headers.get(_wire.CHANGES, "")))
    except (ValueError, RecursionError):
        changes = None
    if not isinstance(changes, dict):
        raise Rejected({"": "The page is out of date, so nothing was changed. Reload it."})
    return changes


class CurrentValues(ViewCall):
    """The GET of the page. Its answer holds the pairs that the agent leaves alone."""

    is_step = True

    def __init__(self, view: Exposed, request: Request) -> None:
        super().__init__(view.app, view.tool, request)
        self.view = view

    def pass_gate(self) -> None:
        gate.check_offered(self)
        changes_in(self.request)
        self.advance(Stage.RUNNING)

    def interpret(self, response: Response, failed: Json | None) -> Json:
        if failed is not None:
            return failed
        location = errors.redirect_of(response)
        if self.stage < Stage.RUNNING:
            # A guard has answered, or a cache, whose page may be out of date.
            return turned_away(response) or failure("failed", _NO_FORM)
        if location is None and (pairs := self._pairs_to_keep(response)) is not None:
            return step(fields=pairs)
        flashed = flashes.stated_envelope(self.flashes)
        if flashed is None or flashed["status"] in SUCCESSES:
            flashed = failure("failed", _NO_FORM)
        return errors.signed_out(response) or flashed | ({"location": location} if location else {})

    def _pairs_to_keep(self, response: Response) -> list[list[str]] | None:
        from .readers.form_values import find_form

        shape = self.view.shapes(sending=False)[1]
        assert shape is not None
        slots, changes = shape.slots or (), changes_in(self.request)
        form = find_form(html_of(response), self.url, lambda name: covers(slots, name))
        if form is None:
            self._log("does not have exactly one form that sends the tool's fields to it")
            return None
        # WTForms keeps the value of a field that is not sent, but a hand-written view may not.
        # A list may have no choices to show.
        missing = [
            slot.name for slot in slots if slot.kind != "many" and slot.name not in form.names
        ]
        if missing and self.view.wtforms is None:
            self._log(f"has no field named {missing[0]!r} in its form")
            return None

        changed = shape.only(changes).slots or ()
        pairs = form.values + ([] if shape.button else form.only_button)
        ticked = [slot for slot in changed if slot.kind == "check" and changes[slot.key]]
        return [[name, text] for name, text in pairs if not covers(changed, name)] + [
            [slot.name, form.checkboxes.get(slot.name, slot.format)] for slot in ticked
        ]

    def _log(self, problem: str) -> None:
        tool, path = self.tool.name, self.request.path
        self.app.logger.error("The tool %r has 'edit', but the page %r %s.", tool, path, problem)
