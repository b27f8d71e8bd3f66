"""Set an app up. This is the one place where the core reaches the parts that sit on top of it."""

from __future__ import annotations

from functools import partial
from typing import Any

from flask import Flask, got_request_exception, message_flashed, template_rendered

from . import _cli, _inspector, _settings
from . import _views as _expose
from ._calls import respond as _answer
from ._calls.dispatch import Dispatcher
from ._page import routes as _routes
from ._page.form_helpers import webmcp_form, webmcp_param
from ._page.script import webmcp_script
from ._registry import registry_of
from ._views import call as _replies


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

        dispatcher = Dispatcher(app, registry)
        if app.config["WEBMCP_DECLARATIVE_FORMS"]:
            dispatcher.forms = _declarative_forms(app)

        _routes.add_routes(app)
        _expose.set_up(app, registry)
        _inspector.set_up(app)
        app.cli.add_command(_cli.group)
        for helper in (webmcp_script, webmcp_form, webmcp_param):
            # Globals, unlike context processors, reach imported macros.
            app.add_template_global(partial(helper, app), helper.__name__)
        vars(app).update(
            preprocess_request=dispatcher.preprocess_request,
            process_response=dispatcher.process_response,
        )
        got_request_exception.connect(_answer.note_crash, app)
        message_flashed.connect(_answer.note_flash, app)
        template_rendered.connect(_replies.note_forms, app)
        registry.initialised = True


def _declarative_forms(app: Flask) -> Any:
    try:
        from .declarative._serve import Forms
    except ImportError as error:
        raise RuntimeError(
            "'WEBMCP_DECLARATIVE_FORMS' needs an extra."
            " Run: pip install 'flask-webmcp[declarative]'"
        ) from error
    return Forms(app)
