"""The server's side of the inspector, the panel that shows a page's tools to its developer."""

from __future__ import annotations

from flask import Flask

from .._hosts import LIMITS
from .._page.manifest import Page
from .._page.routes import add_route
from .._protocol import PREFIX, InspectorReport
from .._registry import registry_of
from .._settings import inspector_on
from . import relay


def set_up(app: Flask) -> None:
    """Add the inspector's report to each page's manifest, and the relay if there is a model."""
    registry_of(app).inspect = report
    if app.config["WEBMCP_MODEL"]:
        add_route(
            app, relay.PATH, "ask", relay.ask, methods=["POST"], provide_automatic_options=False
        )


def report(page: Page) -> InspectorReport | None:
    """Return the inspector's part of a page's manifest, or ``None`` while the inspector is off."""
    if not inspector_on(page.app):
        return None
    facts: InspectorReport = {"absent": _absent_tools(page), "limits": LIMITS}
    if relay.is_on(page.app):
        facts["ask"] = {
            "url": page.root + PREFIX + relay.PATH,
            "model": str(page.app.config["WEBMCP_MODEL"]),
        }
    return facts


def _absent_tools(page: Page) -> dict[str, str]:
    """Give the reason why each of the app's other tools is not on this page."""
    reasons = {}
    for name, (placement, *_) in page.registry.by_name.items():
        if name not in page.entries:
            reasons[name] = page.left_off.get(name) or (
                f"It is on the pages of the blueprint {placement.blueprint!r} only. Give it"
                f" scope='site', or call webmcp_script(include=[{name!r}]) here."
            )
    return reasons
