"""The server's side of the inspector, the panel that shows a page's tools to its developer."""

from __future__ import annotations

from ._hosts import LIMITS
from ._page.manifest import Page
from ._protocol import Manifest
from ._settings import inspector_on


def add_to_page(page: Page, manifest: Manifest) -> None:
    if inspector_on(page.app):
        manifest["inspector"] = {"absent": _absent_tools(page), "limits": LIMITS}
        page.add_panel("inspector/inspector.js", manifest)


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
