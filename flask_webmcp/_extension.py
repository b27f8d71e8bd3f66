"""Set an app up. This is the one place where the core reaches the parts that sit on top of it."""

from __future__ import annotations

from functools import partial

from flask import Flask, got_request_exception, message_flashed

from . import _answer, _routes, _settings
from ._dispatch import Dispatcher
from ._registry import registry_of
from ._script import webmcp_script


class WebMCP:
    """Lets an app's pages offer its tools. Set it up before or after the blueprints.

    .. code-block:: python

        app = Flask(__name__)
        WebMCP(app)

    :param app: Calls :meth:`init_app` on this app.
    """

    def __init__(self, app: Flask | None = None) -> None:
        if app is not None:
            self.init_app(app)

    def init_app(self, app: Flask) -> None:
        """Set up one app. The extension keeps nothing of it, and so can serve several."""
        registry = registry_of(app)
        if registry.initialised:
            raise RuntimeError("This app is already set up for WebMCP. Call 'init_app' once.")
        _settings.apply_defaults(app)
        if app.config["WEBMCP_STORE_URL"]:
            _ = registry.store  # A URL that cannot work raises now, and not at the first write.

        _routes.add_routes(app)
        app.add_template_global(partial(webmcp_script, app), "webmcp_script")
        dispatcher = Dispatcher(app, registry)
        app.preprocess_request = dispatcher  # type: ignore[method-assign]
        got_request_exception.connect(_answer.note_crash, app)
        message_flashed.connect(_answer.note_flash, app)
        registry.initialised = True
