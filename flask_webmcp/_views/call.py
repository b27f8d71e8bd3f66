"""Read an ordinary view's reply as an envelope. Exposed views and annotated forms share this."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urljoin

from flask import Flask, Response, current_app, session

from .._calls import login as _login
from .._calls.call import Call, current_call, outcome_of
from .._calls.errors import CSRF_REFUSED, signed_out, words_of
from .._calls.wrappers import View, wrap_innermost
from .._envelope import Json, failure, invalid
from .._integrations import wtforms as _wtforms
from .._result import Result
from .._schema.output import Output
from .readers import (
    describes_page,
    errors_in,
    json_of,
    linked_data,
    redirect_of,
    reports_failure,
    text_of,
)

_ANY = Output()


def set_result(result: Result[Any] | Any) -> None:
    """Give an agent an exact answer from an ordinary view. For a person this does nothing.

    .. code-block:: python

        db.session.commit()
        set_result({"id": post.id})
        return redirect(url_for("blog.index"))

    :param result: Data or a :class:`Result`, as a tool would return.
    """
    if (call := current_call()) is not None:
        call.outcome = outcome_of(result, _ANY, call.tool)


def note_forms(app: Flask, context: Json, **extra: Any) -> None:
    """Receives ``template_rendered``, the one place where a view shows its form's errors."""
    if isinstance(call := current_call(), ViewCall):
        call.rendered = True
        if isinstance(error := context.get("error"), str) and error and call.error is None:
            call.shown_error = _wtforms.plain_text(error)
        call.forms.extend(
            value
            for value in context.values()
            if _wtforms.is_a(type(value), "BaseForm") and value.errors
        )


@dataclass(eq=False)
class ViewCall(Call):
    """A call that the browser sends to a view's real URL."""

    #: The rendered WTForms forms that have errors.
    forms: list[Any] = field(default_factory=list)
    #: A template's ``error`` variable, by which many views without WTForms refuse.
    shown_error: str | None = None
    #: Whether the agent names nested fields by dotted path, and not as the HTML does.
    dotted_fields = True
    is_view = True

    def admit(self) -> None:
        """Pass the gate. It stands beneath the view's decorators, so that its guards come first."""
        raise NotImplementedError

    def run(self, dispatch: Callable[[], Any]) -> Any:
        if self.request.endpoint in current_app.view_functions:
            _install_gate(current_app, self.request.endpoint)
        return dispatch()

    def interpret(self, response: Response, failed: Json | None) -> Json:
        outcome = self.outcome
        if outcome is not None and not self.crashed:
            if self.error is None or failed is None or outcome["status"] == "empty":
                return outcome
            if self.may_have_written:
                return failure("unknown_outcome", retryable=self.tool.idempotent)
        if failed is not None and failed["status"] != "invalid_input":
            return failed
        if any(map(_wtforms.has_csrf_error, self.forms)):
            return failure("forbidden", CSRF_REFUSED)
        if fields := self._field_errors(response if failed else None):
            return invalid(fields)
        if failed is not None:
            return failed
        if location := redirect_of(response):
            bounce = self._may_be_bounce(location) and signed_out(response)
            return bounce or self._submitted(urljoin(self.url, location))
        return self._read(response)

    @property
    def url(self) -> str:
        request = self.request
        path = quote(request.script_root + request.path, safe="/:@!$&'()*+,;=")
        return f"{path}?{request.query_string.decode('latin-1')}" if request.query_string else path

    def _gated(self, view: View) -> View:
        def enter() -> None:
            if not self.began:
                self.admit()
                _watch_form(self.request)

        def gated(*args: Any, **kwargs: Any) -> Any:
            with self.noting():
                enter()
                return view(*args, **kwargs)

        async def gated_async(*args: Any, **kwargs: Any) -> Any:
            with self.noting():
                enter()
                return await view(*args, **kwargs)

        return gated_async if inspect.iscoroutinefunction(view) else gated

    def _field_errors(self, refusal: Response | None) -> dict[str, str]:
        fields: dict[str, str] = {}
        for form in self.forms:
            fields = _wtforms.errors_of(form, dotted=self.dotted_fields) | fields
        body = json_of(refusal) if refusal is not None and not fields else None
        for name, said in errors_in(body, self.input or {}).items():
            fields[name] = " ".join(map(str, said)) if isinstance(said, list) else str(said)
        return fields

    def _may_be_bounce(self, location: str) -> bool:
        """Signing up and signing out also end at the login view, but they do something first."""
        if not self.may_have_written or _login.leads_back(location):
            return True
        before, after = (
            {key: value for key, value in stored.items() if key != "_flashes"}
            for stored in (self.session or {}, session)
        )
        unchanged = all(after.get(key) == value for key, value in before.items())
        return unchanged and {"form", "_cached_json"}.isdisjoint(vars(self.request))

    def _read(self, response: Response) -> Json:
        writes = self.tool.effect != "read_only"
        refused = self.flashed_error or self.shown_error is not None
        doubtful = response.status_code == 202 or refused or (writes and not self.began)
        if (data := json_of(response)) is not None:
            doubtful = doubtful or reports_failure(data, writes)
        elif (data := linked_data(response)) is not None:
            doubtful = doubtful or (writes and (bool(self.flashes) or describes_page(data)))
        elif writes or (data := text_of(response)) is None:
            doubtful = doubtful or response.status_code not in (201, 204)

        if doubtful:
            envelope = self._submitted(self.url)
            words = self.shown_error or (words_of(response) if data is None else None)
            said = {"message": words, "data": data}
            return envelope | {key: value for key, value in said.items() if value not in (None, "")}
        envelope = outcome_of(data, _ANY, self.tool)
        return {**envelope, "location": response.location} if response.location else envelope

    def _submitted(self, location: str) -> Json:
        return {"status": "submitted", "location": location}


def _install_gate(app: Flask, endpoint: str) -> None:
    """Decorate the endpoint's view, so that Flask's own dispatch leads a call to the gate."""
    view = app.view_functions[endpoint]
    if getattr(view, "_webmcp_gate", None) is view:
        return

    @functools.wraps(view)
    def gate(*args: Any, **kwargs: Any) -> Any:
        call, target = current_call(), view
        if isinstance(call, ViewCall) and call.request.endpoint == endpoint:
            target = wrap_innermost(view, call.request.method, call._gated)
        return current_app.ensure_sync(target)(*args, **kwargs)

    vars(gate)["_webmcp_gate"] = app.view_functions[endpoint] = gate


def _watch_form(request: Any) -> None:
    """Take the parsed form off the request until it is asked for, which shows if the view asks."""
    parsed = {name: vars(request).pop(name) for name in ("form", "values") if name in vars(request)}
    if "form" in parsed:
        request._load_form_data = functools.partial(vars(request).update, form=parsed["form"])
