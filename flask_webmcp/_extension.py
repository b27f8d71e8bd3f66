"""Set an app up. This is the only module that knows every layer."""

from __future__ import annotations

from functools import partial

from flask import Flask, before_render_template, message_flashed, template_rendered

from . import _assistant, _cli, _function, _inspector, _settings, _views
from ._calls.call import note_flash
from ._calls.dispatch import Dispatcher
from ._page import routes
from ._page.form_helpers import webmcp_form, webmcp_param
from ._page.manifest import webmcp_script
from ._registry import registry_of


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
        """Set up one app. The extension does not keep the app, so it can serve several.

        .. code-block:: python

            webmcp = WebMCP()

            def create_app():
                app = Flask(__name__)
                webmcp.init_app(app)
                return app

        :param app: The app, with its ``WEBMCP_*`` settings already in ``app.config``.
        """
        registry = registry_of(app)
        if registry.initialised:
            raise RuntimeError("This app is already set up for WebMCP. Call 'init_app' once.")
        _settings.apply_defaults(app)
        if app.config["WEBMCP_STORE_URL"]:
            _ = registry.store  # A URL that cannot work raises now, and not at the first write.

        dispatcher = Dispatcher(
            app,
            call_finders=[_function.find_call, _views.find_call],
            page_requests=[routes.refresh_manifest, _views.show_kept_page],
            page_filters=[routes.add_tokens],
        )
        if app.config["WEBMCP_DECLARATIVE_FORMS"]:
            _add_declarative_forms(dispatcher)
        dispatcher.install()

        routes.add_routes(app)
        _views.set_up(app)
        _assistant.set_up(app)
        registry.page_additions += [_assistant.add_to_page, _inspector.add_to_page]
        app.cli.add_command(_cli.group)
        for helper in (webmcp_script, webmcp_form, webmcp_param):
            # Globals, unlike context processors, reach imported macros.
            app.add_template_global(partial(helper, app), helper.__name__)
        message_flashed.connect(note_flash, app)
        before_render_template.connect(_views.before_template, app)
        template_rendered.connect(_views.after_template, app)
        registry.initialised = True


def _add_declarative_forms(dispatcher: Dispatcher) -> None:
    _settings.require_package("regress", "'WEBMCP_DECLARATIVE_FORMS'")
    from .declarative import _serve, _submission

    dispatcher.call_finders.append(_submission.find_call)
    dispatcher.page_filters.append(_serve.FormAnnouncer(dispatcher.app))
