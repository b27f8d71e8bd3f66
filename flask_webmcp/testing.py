"""Call an app's tools in tests, with no browser."""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping
from typing import Any

from flask.testing import FlaskClient
from pydantic_core import to_json

from . import _wire
from ._envelope import Json, failure, invalid
from ._schema import Rejected
from ._visit import Visit

__all__ = ["ToolClient"]

_HINTS = ("consequentialHint", "debugging", "readOnlyHint", "untrustedContentHint")
_FOREIGN = {
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    413: "invalid_input",
    429: "rate_limited",
}
_MAX_QUESTIONS = 3


class ToolClient:
    """Gives what an agent would get, through the app's real routes, CSRF protection and session.

    .. code-block:: python

        tools = ToolClient(app.test_client())
        assert tools.call("find_slots", {"date": "2030-04-12"})["status"] == "ok"

    :param client: A test client. Sign in with it first to call as that user.
    """

    def __init__(self, client: FlaskClient) -> None:
        self._client = client

    def tools(self, page: str = "/") -> list[dict[str, Any]]:
        """List a page's tools as ``document.modelContext.getTools()`` does, sorted by name.

        Each has a ``name``, ``title``, ``description`` and ``inputSchema``. All but form tools
        have ``annotations``.
        """
        return [_as_listed(tool) for _, tool in sorted(Visit(self._client, page).tools.items())]

    def call(
        self,
        name: str,
        input: Mapping[str, Any] | None = None,
        page: str = "/",
        confirm: bool = False,
    ) -> dict[str, Any]:
        """Open a page, call one of its tools, and give the envelope.

        :param name: The tool. If the page does not offer it, the status is ``not_found``.
        :param input: The tool's input. Dates and the like are written as JSON.
        :param page: The URL of the page that the agent is on.
        :param confirm: Whether the person confirms a consequential call, or submits a form that
            the agent only fills in. If not, the status is ``declined``.
        """
        visit = Visit(self._client, page)
        if (tool := visit.tools.get(name)) is None:
            offered = ", ".join(sorted(visit.tools)) or "none"
            return failure(
                "not_found",
                f"This page has no tool {name}. It answered with HTTP"
                f" {visit.response.status_code}, and its tools are: {offered}.",
            )
        body = to_json({} if input is None else input)
        reply = _Call(visit, tool, confirm).make(body)
        reply.pop("_page", None)
        return reply


class _Call:
    """The runtime's part in one call."""

    def __init__(self, visit: Visit, tool: Json, confirm: bool) -> None:
        self.visit = visit
        self.tool = tool
        self.confirm = confirm

    def make(self, body: bytes) -> Json:
        tool = self.tool
        if "form" in tool:
            return self._submit(json.loads(body))
        headers = {"Content-Type": "application/json", _wire.TOOL: tool["name"]}
        request = post = {"url": tool["url"], "method": "POST", "headers": headers, "body": body}
        if tool.get("view"):
            reply = self._send(post, reads=True)
            if (request := reply.get("_page", {}).get("send")) is None:
                return reply

        marks = {_wire.CALL: secrets.token_urlsafe()}
        reply = self._send(request, marks)
        for _ in range(_MAX_QUESTIONS):
            if (question := reply.get("_page", {}).get("confirm")) is None:
                return reply
            if not self.confirm:
                self._send(post, {_wire.DECLINED: question["approval"]})
                return reply
            reply = self._send(request, {**marks, _wire.APPROVAL: question["approval"]})
        if "confirm" not in reply.get("_page", ()):
            return reply
        error = "The details changed each time the person confirmed, so nothing was done."
        return failure("conflict", error, input=reply.get("input"))

    def _submit(self, input: Json) -> Json:
        from .declarative._filling import request_for

        try:
            request = request_for(self.visit.html, self.visit.url, self.tool["name"], input)
        except Rejected as rejected:
            return invalid(rejected.fields)
        if not (self.confirm or self.tool["form"]["autosubmit"]):
            return failure("declined", "The person did not submit the form, so nothing was sent.")
        return self._send(request)

    def _send(self, request: Json, more_headers: Json | None = None, reads: bool = False) -> Json:
        headers = request["headers"] | (more_headers or {})
        if (csrf := self.tool["csrf"]) and request["method"] != "GET":
            issued = self.visit.fetch(csrf["url"])
            if _wire.STATUS in issued.headers:
                headers[csrf["header"]] = issued.get_json()["token"]
        response = self.visit.fetch(
            request["url"],
            headers,
            method=request["method"],
            data=request.get("body"),
            follow_redirects="form" in self.tool,
        )
        if _wire.STATUS in response.headers:
            envelope: Json = json.loads(response.data)
            return envelope

        # Middleware answered in the app's place.
        code = response.status_code
        if not (reads or self.tool["effect"] == "read_only"):
            return failure("unknown_outcome", retryable=self.tool.get("idempotent", False))
        if code > 501:
            return failure("unavailable", "The site did not answer. Try again later.")
        error = f"The site answered with HTTP {code}. Tell the person."
        return failure(_FOREIGN.get(code, "failed"), error)


def _as_listed(tool: Json) -> Json:
    listed = {key: tool[key] for key in ("name", "title", "description", "inputSchema")}
    if "annotations" in tool:
        listed["annotations"] = dict.fromkeys(_HINTS, False) | tool["annotations"]
    return listed
