"""Call an app's tools in tests, with no browser."""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping
from typing import Any

from flask.testing import FlaskClient
from pydantic_core import to_json

from .._envelope import failure
from .._protocol import Envelope, Json, ToolEntry
from ._browser import Exchange, Visit, with_doubt

__all__ = ["ToolClient"]

_HINTS = ("consequentialHint", "debugging", "readOnlyHint", "untrustedContentHint")


class ToolClient:
    """Gives what an agent would get, through the app's real routes, CSRF protection and session.

    .. code-block:: python

        tools = ToolClient(app.test_client())
        assert tools.call("find_slots", {"date": "2030-04-12"})["status"] == "ok"

    :param client: A test client. Sign in with it first to call as that user.
    """

    def __init__(self, client: FlaskClient) -> None:
        self._client = client
        #: The ids of the writes whose outcome is not known, as one browser tab keeps them.
        self._ids_in_doubt: dict[str, str] = {}

    def tools(self, page: str = "/") -> list[dict[str, Any]]:
        """List a page's tools as ``document.modelContext.getTools()`` does, sorted by name.

        Each has a ``name``, ``title``, ``description``, ``inputSchema`` and ``annotations``.

        .. code-block:: python

            assert [tool["name"] for tool in tools.tools("/")] == ["find_slots"]

        :param page: The URL of the page.
        """
        return [_as_listed(tool) for _, tool in sorted(Visit(self._client, page).tools.items())]

    def call(
        self,
        name: str,
        input: Mapping[str, Any] | None = None,
        page: str = "/",
        confirm: bool = False,
        files: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Open a page, call one of its tools, and give the envelope.

        .. code-block:: python

            tools.call("set_photo", {"caption": "Me"}, files={"photo": (BytesIO(png), "me.png")})

        :param name: The tool. If the page does not offer it, the status is ``not_found``.
        :param input: The tool's input. Dates and the like are written as JSON.
        :param page: The URL of the page that the agent is on.
        :param confirm: Whether the person confirms a consequential call, or submits a form that
            the agent only fills in. If not, the status is ``declined``.
        :param files: The files that the person chooses, by field, as Flask's test client takes
            them. If a required one is missing, the status is ``declined``.
        """
        return dict(self._call(name, input, Visit(self._client, page), confirm, files or {}))

    def _call(
        self, name: str, input: object, visit: Visit, confirm: bool, files: Mapping[str, Any]
    ) -> Envelope:
        if (tool := visit.tools.get(name)) is None:
            offered = ", ".join(sorted(visit.tools)) or "none"
            return failure(
                "not_found",
                f"This page has no tool {name}. It answered with HTTP"
                f" {visit.response.status_code}, and its tools are: {offered}.",
            )
        body = to_json({} if input is None else input)
        key = json.dumps([name, tool.get("url"), visit.user, json.loads(body)], sort_keys=True)
        earlier_id = self._ids_in_doubt.pop(key, None)
        call_id = earlier_id or secrets.token_urlsafe()
        exchange = Exchange(visit, tool, call_id, confirm, files)
        envelope = exchange.run(body)
        envelope.pop("_page", None)
        if exchange.is_settled or tool.get("idempotent"):
            return envelope
        if earlier_id or envelope["status"] == "unknown_outcome":
            self._ids_in_doubt[key] = call_id
        return with_doubt(envelope) if earlier_id else envelope


def _as_listed(tool: ToolEntry) -> Json:
    listed = {k: v for k, v in tool.items() if k in ("name", "title", "description", "inputSchema")}
    return listed | {"annotations": dict.fromkeys(_HINTS, False) | tool["annotations"]}
