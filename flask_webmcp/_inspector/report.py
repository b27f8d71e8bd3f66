"""What the inspector needs from the server: why each of the app's other tools is not on a page."""

from __future__ import annotations

from .._envelope import Json
from .._page.manifest import Page
from .._settings import inspector_on


def report(page: Page) -> Json | None:
    if not inspector_on(page.app):
        return None
    absent = {}
    for name, (placement, *_) in page.registry.by_name.items():
        if name not in page.entries:
            absent[name] = page.left_off.get(name) or (
                f"It is on the pages of the blueprint {placement.blueprint!r} only. Give it"
                f" scope='site', or call webmcp_script(include=[{name!r}]) here."
            )
    return {"absent": absent}
