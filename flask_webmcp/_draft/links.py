"""What a page offers outside its forms: links that act, and elements that htmx sends."""

from __future__ import annotations

from collections.abc import Iterator

from bs4 import Tag

from .._html.controls import Control, attribute
from .._integrations import htmx
from .action import Action, action_of, htmx_place
from .pages import Page
from .report import Report
from .tools import LeftOut


def link_actions(page: Page, report: Report) -> Iterator[Action]:
    """None of these links is requested."""
    seen = set()
    for tag in page.soup.find_all(True):
        request = _request_of(tag)
        target = page.target(request[1], request[0]) if request else None
        if target is None or str(view := target.view) in seen:
            continue
        seen.add(str(view))
        if view.method == "GET" and not view.acts_on_get:
            continue
        try:
            action = action_of(view)
        except LeftOut as reason:
            report.leave_out(str(view), reason)
            continue
        action.caption = page.own(tag.get_text())
        action.by_htmx = view.method != "GET" or tag.has_attr("hx-get")
        action.place = htmx_place(page, tag)
        yield action


def fragment_places(page: Page) -> dict[str, str]:
    """The elements into which htmx puts what it reads, by endpoint."""
    places = {}
    for tag in page.soup.select("[hx-get]"):
        target, place = page.target(attribute(tag, "hx-get"), "GET"), htmx_place(page, tag)
        if target and place:
            places[target.view.endpoint] = place
    return places


def _request_of(tag: Tag) -> tuple[str, str] | None:
    """The method and the URL that a click sends, unless it sends a form."""
    if tag.name == "form" or (Control(tag, False).kind == "submit" and tag.find_parent("form")):
        return None
    if request := htmx.request_of([tag]):
        return request
    url = attribute(tag, "hx-get") or (attribute(tag, "href") if tag.name == "a" else "")
    return ("GET", url) if url and not url.startswith("#") else None
