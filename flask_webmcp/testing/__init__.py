"""Call an app's tools in tests, with no browser."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flask.testing import FlaskClient

from .._protocol import Json, ToolEntry
from ._browser import Visit
from ._tab import Tab
from ._talk import Talk

__all__ = ["Talk", "ToolClient"]

_HINTS = ("consequentialHint", "debugging", "readOnlyHint", "untrustedContentHint")


class ToolClient:
    """Gives what an agent would get, through the app's real routes, CSRF protection and session.

    .. code-block:: python

        tools = ToolClient(app.test_client())
        assert tools.call("find_slots", {"date": "2030-04-12"})["status"] == "ok"

    Like one browser tab, it keeps a write's id until the outcome is known. The same call after
    ``unknown_outcome`` is therefore a retry, and does not run twice. It runs no JavaScript, so a
    result is never ``stale`` and the page's event handlers do not run.

    :param client: A test client. Sign in with it first to call as that user.
    """

    def __init__(self, client: FlaskClient) -> None:
        self._client = client
        self._tab = Tab(client)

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
        envelope = self._tab.call(Visit(self._client, page), name, input, confirm, files or {})
        envelope.pop("_page", None)
        return dict(envelope)

    def ask(self, sentence: str, page: str = "/", confirm: bool = False) -> Talk:
        """Say something to the assistant on a page, and let the app's model call its tools.

        .. code-block:: python

            talk = tools.ask("Rename my post about tea to 'Green tea'.", confirm=True)
            assert db.session.get(Post, 2).title == "Green tea", repr(talk)

        It follows the page as the calls move it, offers the model each page's own tools, and waits
        out a rate limit. It needs ``WEBMCP_MODEL`` and the ``model`` extra. It does not need
        ``WEBMCP_ASSISTANT``, and spends no budget.

        :param sentence: What the person says.
        :param page: The URL of the page that they are on.
        :param confirm: Whether they agree each time that they are asked, in the whole conversation.
        :raises RuntimeError: If no model is set or its endpoint fails, or the page has no tools.
            If the endpoint fails, the error has the conversation so far.
        """
        from ._chat import Chat

        return Chat(self._tab, page, confirm).ask(sentence)


def _as_listed(tool: ToolEntry) -> Json:
    listed = {k: v for k, v in tool.items() if k in ("name", "title", "description", "inputSchema")}
    return listed | {"annotations": dict.fromkeys(_HINTS, False) | tool["annotations"]}
