"""The browser's part, played through a Flask test client: opening a page, and making a call."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import EnvironBuilder, encode_multipart

from .. import _protocol
from .._envelope import SUCCESSES, failure, invalid
from .._page.manifest import included_names, manifests_in
from .._protocol import Envelope, Json, Manifest, NextRequest, ToolEntry
from .._schema import Rejected
from .._views.readers import decoded

if TYPE_CHECKING:
    from flask.testing import FlaskClient
    from werkzeug.test import TestResponse

_CLIENT_SCRIPT = re.compile(rf"""src=["']?([^"'\s>]*{_protocol.PREFIX}/client\.js[^"'\s>]*)""")

_TITLE = re.compile(r"<title[^>]*>([^<]*)", re.IGNORECASE)

_FORM_TYPE = "application/x-www-form-urlencoded"
#: What a reply that is not ours means, if the request cannot have written anything.
_STATUS_BY_CODE = {401: "unauthenticated", 403: "forbidden", 404: "not_found", 429: "rate_limited"}
_MAX_QUESTIONS = 3


class Visit:
    def __init__(self, client: FlaskClient, page: str) -> None:
        self.client = client
        self.response = client.get(page, follow_redirects=True, buffered=True)
        self.url = self.response.request.url
        self.html = decoded(self.response)
        self.manifests = manifests_in(self.html) + self._manifests_of_scripts()
        self.user: str = next((m["user"] for m in self.manifests if "user" in m), "")
        self.csrf = next((m["csrf"] for m in self.manifests if "csrf" in m), None)
        self.tools: dict[str, ToolEntry] = {}
        for manifest in self.manifests:
            for tool in manifest["tools"]:
                self.tools.setdefault(tool["name"], tool)
        for tool in self._unscanned_forms():
            self.tools.setdefault(tool["name"], tool)

    @property
    def title(self) -> str:
        found = _TITLE.search(self.html)
        return " ".join(html.unescape(found[1]).split()) if found else ""

    def go_to(self, url: str) -> Visit:
        """Open another page of the site, given its absolute URL."""
        target, root = urlsplit(url), quote(self.response.request.script_root)
        path = target.path.removeprefix(root)
        return Visit(self.client, target._replace(path=path, fragment="").geturl())

    def fetch(self, url: str, headers: Json | None = None, **options: Any) -> TestResponse:
        """Make a request as the page's own script does."""
        request = self.response.request
        target = urlsplit(urljoin(self.url, url))
        return self.client.open(
            target.path.removeprefix(quote(request.script_root)),
            base_url=request.root_url,
            query_string=target.query,
            headers={
                "Referer": quote(self.url, "%:/?&=+"),
                "Sec-Fetch-Site": "same-origin",
                **(headers or {}),
            },
            buffered=True,
            **options,
        )

    def _unscanned_forms(self) -> list[ToolEntry]:
        """The forms of a page that the server could not scan, such as one that was streamed."""
        was_scanned = any("form" in tool for tool in self.tools.values())
        if was_scanned or not any("forms" in manifest for manifest in self.manifests):
            return []
        from ..declarative._serve import form_entries

        # A page that is too large to scan is reported by ``check``.
        with suppress(ValueError):
            return form_entries(self.html)
        return []

    def _manifests_of_scripts(self) -> list[Manifest]:
        manifests = []
        for source in map(html.unescape, _CLIENT_SCRIPT.findall(self.html)):
            values = [value for key, value in parse_qsl(urlsplit(source).query) if key == "include"]
            names = [("include", name) for name in included_names(values)]
            reply = self.fetch(source, {_protocol.MANIFEST: urlencode(names)})
            if _protocol.STATUS in reply.headers:
                manifests.append(reply.get_json())
        return manifests


class Exchange:
    """The requests of one call, in the order that the runtime makes them."""

    def __init__(
        self, visit: Visit, tool: ToolEntry, call_id: str, confirms: bool, files: Mapping[str, Any]
    ) -> None:
        self._visit = visit
        self._tool = tool
        self._marks = {_protocol.CALL: call_id, _protocol.USER: visit.user}
        self._confirms = confirms
        self._files = files
        #: Whether the call's outcome is final.
        self.is_settled = False

    def run(self, input: bytes) -> Envelope:
        tool = self._tool
        if "form" not in tool:
            headers = {"Content-Type": "application/json", _protocol.TOOL: tool["name"]}
            first = NextRequest(
                method="POST",
                url=tool["url"],
                headers=headers,
                is_real="view" not in tool,
                body=input.decode(),
            )
            return self._confirmed(first)

        from ._filling import Unsendable, request_for

        try:
            request = request_for(
                self._visit.html, self._visit.url, tool["name"], json.loads(input)
            )
        except Rejected as rejected:
            return invalid(rejected.fields)
        except Unsendable as error:
            return failure("failed", str(error))
        if not (self._confirms or tool["form"]["autosubmit"]):
            return failure("declined", "The person did not submit the form, so nothing was sent.")
        return self._confirmed(request)

    def _confirmed(self, request: NextRequest) -> Envelope:
        """Make the requests, and repeat the last with the approval if the server asks for one."""
        request, reply = self._follow(request, {})
        for _ in range(_MAX_QUESTIONS):
            if (question := reply.get("_page", {}).get("confirm")) is None:
                return reply
            if not self._confirms:
                self._send(request, {_protocol.DECLINED: question["approval"]})
                return reply
            request, reply = self._follow(request, {_protocol.APPROVAL: question["approval"]})
        if "confirm" not in reply.get("_page", {}):
            return reply
        error = "The details changed each time the person confirmed, so nothing was done."
        return failure("conflict", error, input=reply.get("input"))

    def _follow(
        self, request: NextRequest, headers: dict[str, str]
    ) -> tuple[NextRequest, Envelope]:
        """Send a request and those that follow it. Give the last one, and its reply."""
        reply = self._send(request, headers)
        page = reply.get("_page", {})
        files = page["files"]["files"] if "files" in page else []
        if any(file["required"] and not self._files.get(file["name"]) for file in files):
            error = "The person chose no file, so nothing was done."
            return request, failure("declined", error, input=reply.get("input"))
        return self._follow(page["request"], {}) if "request" in page else (request, reply)

    def _send(self, request: NextRequest, more_headers: dict[str, str]) -> Envelope:
        writes = self._tool["effect"] != "read_only"
        headers = request["headers"] | (self._marks if writes else {}) | more_headers
        csrf = self._visit.csrf
        if csrf and request["method"] != "GET" and csrf["header"] not in headers:
            issued = self._visit.fetch(csrf["url"])
            if _protocol.STATUS in issued.headers:
                headers[csrf["header"]] = issued.get_json()["token"]
        content_type, body = self._body(request)
        response = self._visit.fetch(
            request["url"],
            headers | ({"Content-Type": content_type} if content_type else {}),
            method=request["method"],
            data=body,
            follow_redirects="form" in self._tool,
        )
        if _protocol.STATUS not in response.headers:
            return self._foreign_reply(response.status_code, writes and request["is_real"])
        envelope: Envelope = json.loads(response.data)
        self.is_settled = _protocol.SETTLED in response.headers or envelope["status"] in SUCCESSES
        return envelope

    def _body(self, request: NextRequest) -> tuple[str | None, str | bytes | None]:
        """The content type, unless the request has it, and the body."""
        if "fields" not in request:
            if self._files and request["is_real"]:
                raise ValueError(
                    f"The tool {self._tool['name']!r} sends no form, so it takes no files."
                )
            return None, request.get("body")
        if not (request.get("multipart") or self._files):
            return _FORM_TYPE, urlencode([(name, text or "") for name, text in request["fields"]])
        data: MultiDict[str, Any] = MultiDict()
        for name, text in request["fields"]:
            data.add(name, FileStorage(BytesIO(), "") if text is None else text)
        for name, files in self._chosen_files.items():
            data.setlist(
                name,
                [
                    FileStorage(BytesIO(content), filename, content_type=kind)
                    for content, filename, kind in files
                ],
            )
        boundary, body = encode_multipart(data)
        return f"multipart/form-data; boundary={boundary}", body

    @cached_property
    def _chosen_files(self) -> dict[str, list[tuple[bytes, str | None, str | None]]]:
        """The files are read once, as a confirmed call may send them twice."""
        with closing(EnvironBuilder(data=dict(self._files))) as builder:
            chosen = builder.files.lists()
            return {
                k: [(f.read(), f.filename, f.content_type) for f in files] for k, files in chosen
            }

    def _foreign_reply(self, code: int, writes: bool) -> Envelope:
        """The envelope for a reply that middleware made in the app's place."""
        if code == 413:
            return failure("invalid_input", "The input is too large for the site. Send less.")
        if writes:
            return failure("unknown_outcome", retryable=self._tool.get("idempotent", False))
        if code > 501:
            return failure("unavailable", "The site did not answer. Try again later.")
        error = f"The site answered with HTTP {code}. Tell the person."
        return failure(_STATUS_BY_CODE.get(code, "failed"), error)
