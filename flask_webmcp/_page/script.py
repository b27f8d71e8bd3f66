"""The Jinja global ``webmcp_script``."""

from __future__ import annotations

from collections.abc import Iterable

from flask import Flask, g, has_request_context, request
from markupsafe import Markup, escape

from .._integrations import flask_talisman
from .assets import asset_url
from .manifest import Page, json_block


def webmcp_script(app: Flask, include: Iterable[str] = ()) -> Markup:
    """Write the page's manifest and the script that registers it.

    .. code-block:: jinja

        {{ webmcp_script(include=["cart"]) }}

    :param include: Names of blueprints or tools to offer besides those in scope.
    """
    if not has_request_context() or not app.config["WEBMCP_ENABLED"]:
        return Markup()
    page = Page(app, request, [include] if isinstance(include, str) else include)
    html = json_block(page.manifest())
    attribute = f' nonce="{escape(nonce)}"' if (nonce := csp_nonce()) else ""
    for name in page.modules:
        html += f'<script type="module" src="{asset_url(page.root, name)}"{attribute}></script>'
    return Markup(html)


def csp_nonce() -> str:
    """Flask-Talisman's nonce, or the one that an app keeps under the same name in ``g``."""
    return str(flask_talisman.nonce() or g.get("csp_nonce") or "")
