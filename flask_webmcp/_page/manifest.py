"""The list of tools that a page offers. It holds no CSRF token, and making it sets no cookie."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, Request, g, has_request_context, request
from markupsafe import Markup, escape
from pydantic_core import to_json

from .. import _protocol
from .._calls.gate import is_offered
from .._calls.user import occupant, page_tag, token_tag
from .._integrations import flask_talisman, flask_wtf
from .._protocol import Json, Manifest, ToolEntry
from .._registry import Absent, Described, Placement, require_registry
from .._settings import forms_on
from .assets import asset_url

_BLOCK_START = '<script type="application/json" data-webmcp>'


class UnknownInclude(ValueError):
    """``include`` names something that is neither a blueprint nor a tool."""


def script_json(value: Any) -> str:
    """JSON in ASCII that cannot end the script element around it."""
    return to_json(value, ensure_ascii=True).decode().replace("<", "\\u003c")


def json_block(manifest_json: str) -> str:
    return f"{_BLOCK_START}{manifest_json}</script>"


def manifests_in(html: str) -> list[Manifest]:
    """The manifests that we wrote into a page."""
    blocks = html.split(_BLOCK_START)[1:]
    return [json.loads(block.partition("</script>")[0]) for block in blocks]


def tools_in(html: str) -> list[ToolEntry]:
    return [tool for manifest in manifests_in(html) for tool in manifest["tools"]]


def included_names(values: list[str]) -> list[str]:
    """The names in the ``include`` parameters of the URL of ``client.js``."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


class Page:
    """The page that a request renders, with the names that it includes."""

    def __init__(self, app: Flask, request: Request, include: Iterable[str]) -> None:
        self.app = app
        self.request = request
        self.include = list(include)
        self.registry = require_registry(app)
        self.root = quote(request.script_root)
        self.around_names: dict[str | None, tuple[str, str]] = {}
        #: ``manifest`` fills these: the tools, why others in scope are not offered, and
        #: the scripts that the page loads.
        self.entries: dict[str, ToolEntry] = {}
        self.left_off: dict[str, str] = {}
        self.modules = ["runtime.js"]
        self._entries_as_json: list[str] = []

    def manifest_json(self) -> str:
        """The schemas are most of a manifest, so each tool's are written as JSON only once."""
        rest = {key: value for key, value in self.manifest().items() if key != "tools"}
        return f'{{"tools":[{",".join(self._entries_as_json)}],{script_json(rest)[1:]}'

    def manifest(self) -> Manifest:
        entries, is_dynamic = self.entries, False
        for placement in self.in_scope():
            if (name := placement.tool.name) not in entries:
                try:
                    entries[name] = self.entry(placement)
                except Absent as absent:
                    self.left_off[name] = str(absent)
            is_dynamic = is_dynamic or placement.is_dynamic
        manifest = Manifest(
            tools=list(entries.values()),
            page=self.root + quote(self.request.path),
            include=urlencode([("include", name) for name in self.include]),
        )
        if is_dynamic:
            manifest["dynamic"] = True
        if header := flask_wtf.header_name(self.app):
            manifest["csrf"] = {"url": f"{self.root}{_protocol.PREFIX}/csrf", "header": header}
        if forms_on(self.app):
            manifest["forms"] = True
        if user := page_tag() or token_tag():
            manifest["user"] = user
        for add_to_page in self.registry.page_additions:
            add_to_page(self, manifest)
        return manifest

    def add_panel(self, module: str, manifest: Manifest) -> None:
        """Load a script that keeps something for the person, and so must learn when they change."""
        self.modules.append(module)
        manifest["owner"] = occupant()
        manifest["dynamic"] = True

    def in_scope(self) -> Iterator[Placement]:
        """The page's own blueprints come first, and so win when a name is repeated."""
        registry = self.registry
        for blueprint in self.request.blueprints:
            yield from registry.by_blueprint.get(blueprint, ())
        for name in self.include:
            if name in self.app.blueprints:
                yield from registry.by_blueprint.get(name, ())
            elif name not in registry.by_name:
                raise UnknownInclude(
                    f"'include' names {name!r}, which is neither a blueprint nor a tool."
                    " Run 'flask webmcp list' for the names."
                )
            yield from registry.by_name.get(name, ())
        yield from registry.everywhere

    def entry(self, placement: Placement) -> ToolEntry:
        """The tool, or :exc:`Absent`. One tool's fault must not break the page."""
        tool = placement.tool
        try:
            if not is_offered(self.app, tool):
                raise Absent("Its 'when' function is false for this user.")
            url = placement.url(self)
            described = placement.described or _describe(placement)
        except Absent:
            raise
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            # With %r, a line break in the request's path cannot start a line in the log.
            self.app.logger.warning("The tool %r is left off this page: %r", tool.name, reason)
            raise Absent(reason) from error
        self._entries_as_json.append(f'{described.json[:-1]},"url":{script_json(url)}}}')
        return {**described.entry, "url": url}

    @cached_property
    def url_values(self) -> Json:
        """The page's URL variables. They are matched again, since preprocessors pop them."""
        adapter = self.app.create_url_adapter(self.request)
        if adapter is None or (rule := self.request.url_rule) is None:
            return {}
        return dict(adapter.match(method=min((rule.methods or {"GET"}) - {"OPTIONS"}))[1])


def _describe(placement: Placement) -> Described:
    entry = placement.describe()
    described = Described(entry, script_json(entry))
    if placement.is_constant:
        placement.described = described
    return described


def webmcp_script(app: Flask, include: Iterable[str] = ()) -> Markup:
    """Write the list of the page's tools, and the script that registers them.

    .. code-block:: jinja

        {{ webmcp_script(include=["cart"]) }}

    :param include: Names of blueprints or tools to offer besides those in scope.
    """
    if not has_request_context() or not app.config["WEBMCP_ENABLED"]:
        return Markup()
    page = Page(app, request, [include] if isinstance(include, str) else include)
    html = json_block(page.manifest_json())
    attribute = f' nonce="{escape(nonce)}"' if (nonce := csp_nonce()) else ""
    for name in page.modules:
        html += f'<script type="module" src="{asset_url(page.root, name)}"{attribute}></script>'
    return Markup(html)


def csp_nonce() -> str:
    """Flask-Talisman's nonce, or the one that an app keeps under the same name in ``g``."""
    return str(flask_talisman.nonce() or g.get("csp_nonce") or "")
