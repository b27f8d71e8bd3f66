"""Tell the inspector what it cannot learn from a page's own tools."""

from __future__ import annotations

from .._envelope import Json
from .._page.manifest import Page
from .._settings import inspector_on
from .._wire import PREFIX
from . import relay


def report(page: Page) -> Json | None:
    """Return the inspector's part of a page's manifest, or ``None`` while the inspector is off."""
    if not inspector_on(page.app):
        return None
    facts: Json = {"absent": _absent_tools(page)}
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
