"""The server's side of the inspector, the panel that shows a page's tools to its developer."""

from __future__ import annotations

from flask import Flask

from .._page.routes import add_route
from .._registry import registry_of
from . import relay
from .report import report


def set_up(app: Flask) -> None:
    """Add the inspector's report to each page's manifest, and the relay if there is a model."""
    registry_of(app).inspect = report
    if app.config["WEBMCP_MODEL"]:
        add_route(
            app, relay.PATH, "ask", relay.ask, methods=["POST"], provide_automatic_options=False
        )
