"""The chat in which a person asks for something, and a model uses the page's tools to do it.

The server asks the model and keeps the conversation. It runs no tool: the page makes each call, and
sends the result with its next request. To follow a request, read route, step, budget and model.
"""

from __future__ import annotations

from flask import Flask

from .._integrations import flask_babel
from .._page.manifest import Page
from .._page.routes import add_route
from .._page.seals import seal_for
from .._protocol import PREFIX, Manifest
from .._settings import assistant_on, chat_on, inspector_on
from . import route
from .model import Model
from .problems import ModelError


def set_up(app: Flask) -> None:
    if app.config["WEBMCP_ASSISTANT"]:
        _require_settings(app)
    if app.config["WEBMCP_MODEL"]:
        add_route(
            app, route.PATH, "ask", route.ask, methods=["POST"], provide_automatic_options=False
        )


def add_to_page(page: Page, manifest: Manifest) -> None:
    app = page.app
    if not chat_on(app):
        return
    # Someone who is not offered the assistant gets this too. It erases the last user's chat.
    if assistant_on(app):
        page.add_panel("assistant/launcher.js", manifest)
    if (has_button := route.is_offered(app)) or inspector_on(app):
        manifest["seal"] = seal_for(app, manifest["tools"])
        manifest["assistant"] = {
            "url": page.root + PREFIX + route.PATH,
            "has_button": has_button,
            "examples": [str(each) for each in app.config["WEBMCP_ASSISTANT_EXAMPLES"] or ()],
            "locale": flask_babel.locale(),
        }


def _require_settings(app: Flask) -> None:
    try:
        Model.from_app(app)
    except ModelError as error:
        raise RuntimeError(f"'WEBMCP_ASSISTANT' needs a model. {error}") from None
    if not app.secret_key:
        raise RuntimeError(
            "'WEBMCP_ASSISTANT' needs a secret key, to tell the site's own tools from a visitor's"
            " inventions. Set 'SECRET_KEY' before calling 'WebMCP(app)'."
        )
