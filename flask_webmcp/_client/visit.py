"""Open a page through a test client, and read its tools as the runtime would."""

from __future__ import annotations

import html
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from .. import _wire
from .._envelope import Json
from .._page.manifest import included_names, manifests_in
from .._views.readers.page_text import decoded

if TYPE_CHECKING:
    from flask.testing import FlaskClient
    from werkzeug.test import TestResponse

_CLIENT_SCRIPT = re.compile(rf"""src=["']?([^"'\s>]*{_wire.PREFIX}/client\.js[^"'\s>]*)""")


class Visit:
    def __init__(self, client: FlaskClient, page: str) -> None:
        self.client = client
        self.response = client.get(page, follow_redirects=True, buffered=True)
        self.url = self.response.request.url
        self.html = decoded(self.response)
        self.manifests = manifests_in(self.html) + self._manifests_of_scripts()
        self.user: str = next((m["user"] for m in self.manifests if "user" in m), "")
        #: By name, each with the CSRF settings of its manifest.
        self.tools: dict[str, Json] = {}
        for manifest in self.manifests:
            for tool in manifest["tools"]:
                self.tools.setdefault(tool["name"], {**tool, "csrf": manifest.get("csrf")})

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

    def _manifests_of_scripts(self) -> list[Json]:
        manifests = []
        for source in map(html.unescape, _CLIENT_SCRIPT.findall(self.html)):
            values = [value for key, value in parse_qsl(urlsplit(source).query) if key == "include"]
            names = [("include", name) for name in included_names(values)]
            reply = self.fetch(source, {_wire.MANIFEST: urlencode(names)})
            if _wire.STATUS in reply.headers:
                manifests.append(reply.get_json())
        return manifests
