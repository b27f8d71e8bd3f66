"""Make the requests of one call, in the order that the runtime makes them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from werkzeug.datastructures import MultiDict
from werkzeug.test import EnvironBuilder

from .. import _wire
from .._envelope import SUCCESSES, Json, failure, invalid
from .._schema import Rejected
from .visit import Visit

_FORM_TYPE = "application/x-www-form-urlencoded"
#: What a reply that is not ours means, if the request cannot have written anything.
_STATUS_BY_CODE = {401: "unauthenticated", 403: "forbidden", 404: "not_found", 429: "rate_limited"}
_MAX_QUESTIONS = 3


class Exchange:
    def __init__(
        self, visit: Visit, tool: Json, call_id: str, confirms: bool, files: Mapping[str, Any]
    ) -> None:
        self._visit = visit
        self._tool = tool
        self._call_id = call_id
        self._confirms = confirms
        self._files = files
        #: Whether the call's outcome is final.
        self.is_settled = False

    def run(self, input: bytes) -> Json:
        tool = self._tool
        if "form" in tool:
            return self._submit_form(json.loads(input))
        headers = {"Content-Type": "application/json", _wire.TOOL: tool["name"]}
        request = {"url": tool["url"], "method": "POST", "headers": headers, "body": input}
        if not tool.get("view"):
            return self._deliver(request)

        reply = self._send(request, writes=False)
        if (step := _instruction(reply, "next")) is not None:
            reply = self._send(step, writes=False)
        if (request := _instruction(reply, "send")) is None:
            return reply
        fields, named = request.get("fields", []), {"input": reply["input"]}
        if "current" in request:
            reply = self._send(request["current"], writes=False)
            if (current := _instruction(reply, "fields")) is None:
                return named | reply
            fields = current + fields
        needed = [file["name"] for file in request.get("files", ()) if file["required"]]
        if not all(map(self._files.get, needed)):
            return failure("declined", "The person chose no file, so nothing was done.") | named
        if "fields" in request:
            headers = {**request["headers"], "Content-Type": _FORM_TYPE}
            request |= {"headers": headers, "body": urlencode(list(map(tuple, fields)))}
        return self._deliver(request)

    def _submit_form(self, input: Json) -> Json:
        from ..declarative._filling import request_for

        try:
            request = request_for(self._visit.html, self._visit.url, self._tool["name"], input)
        except Rejected as rejected:
            return invalid(rejected.fields)
        if not (self._confirms or self._tool["form"]["autosubmit"]):
            return failure("declined", "The person did not submit the form, so nothing was sent.")
        return self._deliver(request)

    def _deliver(self, request: Json) -> Json:
        """Send the real request, and send it again with the approval if the server asks."""
        request = self._with_files(request) if self._files else request
        writes = self._tool["effect"] != "read_only"
        marks = {_wire.CALL: self._call_id, _wire.USER: self._visit.user}
        reply = self._send(request, writes, marks)
        for _ in range(_MAX_QUESTIONS):
            if (question := _instruction(reply, "confirm")) is None:
                return reply
            if not self._confirms:
                self._send(request, writes, {**marks, _wire.DECLINED: question["approval"]})
                return reply
            reply = self._send(request, writes, {**marks, _wire.APPROVAL: question["approval"]})
        if _instruction(reply, "confirm") is None:
            return reply
        error = "The details changed each time the person confirmed, so nothing was done."
        return failure("conflict", error, input=reply.get("input"))

    def _with_files(self, request: Json) -> Json:
        if request["headers"].get("Content-Type") != _FORM_TYPE:
            raise ValueError(
                f"The tool {self._tool['name']!r} sends no form, so it takes no files."
            )
        data: MultiDict[str, Any] = MultiDict(parse_qsl(request["body"], keep_blank_values=True))
        for name, chosen in self._files.items():
            data.setlist(name, chosen if isinstance(chosen, list) else [chosen])
        builder = EnvironBuilder(method="POST", data=data)
        environ = builder.get_environ()
        with environ["wsgi.input"] as stream:
            body = stream.read()
        builder.close()
        headers = {**request["headers"], "Content-Type": environ["CONTENT_TYPE"]}
        return {**request, "headers": headers, "body": body}

    def _send(self, request: Json, writes: bool, marks: Json | None = None) -> Json:
        headers = request["headers"] | (marks or {})
        if (csrf := self._tool["csrf"]) and request["method"] != "GET":
            issued = self._visit.fetch(csrf["url"])
            if _wire.STATUS in issued.headers:
                headers[csrf["header"]] = issued.get_json()["token"]
        response = self._visit.fetch(
            request["url"],
            headers,
            method=request["method"],
            data=request.get("body"),
            follow_redirects="form" in self._tool,
        )
        if _wire.STATUS not in response.headers:
            return self._foreign_reply(response.status_code, writes)
        envelope: Json = json.loads(response.data)
        self.is_settled = _wire.SETTLED in response.headers or envelope["status"] in SUCCESSES
        return envelope

    def _foreign_reply(self, code: int, writes: bool) -> Json:
        """The envelope for a reply that middleware made in the app's place."""
        if code == 413:
            return failure("invalid_input", "The input is too large for the site. Send less.")
        if writes:
            return failure("unknown_outcome", retryable=self._tool.get("idempotent", False))
        if code > 501:
            return failure("unavailable", "The site did not answer. Try again later.")
        error = f"The site answered with HTTP {code}. Tell the person."
        return failure(_STATUS_BY_CODE.get(code, "failed"), error)


def with_doubt(refusal: Json) -> Json:
    """Amend the refusal of a write, because an earlier try of the same write may have run."""
    status = refusal["status"]
    doubt = "An earlier try may have taken effect. It is safe to send the same input again."
    if status == "unknown_outcome":
        return refusal
    if status == "unavailable":
        return refusal | failure("unknown_outcome", f"The site could not answer this try. {doubt}")
    error = f"{refusal['error']} That concerns this try only. {doubt}"
    return refusal | {"error": error, "retryable": False}


def _instruction(reply: Json, name: str) -> Any:
    return reply.get("_page", {}).get(name)
