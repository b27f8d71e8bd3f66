"""See what there is to read on a page, and which query asks for it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from bs4 import Tag

from .._integrations import flask_sqlalchemy
from .._views.pagination import is_paginated
from .descriptions import about_field
from .pages import Page
from .records import NoModel, Records
from .statement import ARGS
from .tools import INT, STR, Member, Model, page_number
from .views import KEY, PLUMBING, View
from .words import Words, words_of

_MAIN = ("main", "[role=main]")
#: What else apps call the part of a page that is not its layout.
_CONTENT = ("#content", "#main", ".content", ".main")


@dataclass
class Reading:
    """What is known of a view that people read."""

    view: View
    #: The model's members, or a selector for ``text``. It is ``None`` if the reply is data.
    content: tuple[Member, ...] | str | None = None
    query: dict[str, Member] = field(default_factory=dict)
    #: Whether the query of the named URL has a record's key.
    has_key: bool = False
    heading: str = ""
    is_fragment: bool = False
    #: Whether the page is there for its form, as one to create or to edit something is.
    is_form: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def is_of_one(self) -> bool:
        """Whether the URL names the record that the page is about."""
        return self.view.names_a_record or self.has_key

    @property
    def main_member(self) -> Member | None:
        """The variable that the page is about: a record if the URL names one, or else a list."""
        members = self.content if isinstance(self.content, tuple) else ()
        records = [member for member in members if isinstance(member.kind, Model)]
        return min(records, key=lambda member: member.is_list == self.is_of_one, default=None)

    @property
    def record_words(self) -> Words:
        """What the page calls its records, in the singular."""
        main = self.main_member
        return words_of(main.kind.name) if main and isinstance(main.kind, Model) else []


class Readings:
    """One for each view, to which each of its named pages and each search form may add."""

    def __init__(self) -> None:
        self._named: dict[str, Reading] = {}
        self._searched: dict[str, Reading] = {}

    def add(self, reading: Reading) -> None:
        earlier = self._named.get(reading.view.endpoint, reading)
        best = max(earlier, reading, key=lambda each: isinstance(each.content, tuple))
        best.query = earlier.query | reading.query
        self._named[reading.view.endpoint] = best

    def add_search(self, view: View, fields: list[Member], selector: str) -> None:
        """:param selector: That of the form's page, whose layout the results are likely to have."""
        note = "gives the page's text, because its page was not named"
        unopened = Reading(view, selector, view.values_read(ARGS), notes=[note])
        reading = self._searched.setdefault(view.endpoint, unopened)
        reading.query |= {member.name: member for member in fields}

    def worth_a_tool(self) -> list[Reading]:
        for endpoint, searched in self._searched.items():
            reading = self._named.setdefault(endpoint, searched)
            of_form = {k: v for k, v in searched.query.items() if k != "page"}
            reading.query = of_form | reading.query | of_form
        readings = list(self._named.values())
        headings = Counter(each.heading for each in readings)
        for each in readings:
            # One that several pages have is the layout's.
            each.heading = each.heading if headings[each.heading] == 1 else ""
        subjects = [
            each.view.path_words for each in readings if each.is_of_one and not each.is_form
        ]
        # A form's page is worth reading only as the one page that shows a record whole.
        return [
            each
            for each in readings
            if not each.is_form
            or (each.is_of_one and each.main_member and each.view.path_words not in subjects)
        ]


def read_page(page: Page) -> Reading:
    view = page.view
    reading = Reading(view, query={} if view.declared_input else query_of(page))
    reading.has_key = any(map(KEY.search, page.query))
    if view.commits_on_get:
        reading.notes.append("commits while it is read. If a person would mind, make it a write")
    if page.response.mimetype != "text/html":
        return reading
    reading.heading, reading.is_fragment = _heading(page), page.is_fragment
    try:
        records = Records(page)
    except NoModel as reason:
        reading.content = selector_of(page)
        reading.notes.append(f"gives the page's text, because {reason}")
    else:
        reading.content = records.members
        reading.notes += [
            f"leaves out {what}: {', '.join(paths)}" for what, paths in records.left_out.items()
        ]
    return reading


def selector_of(page: Page) -> str:
    """The one element that holds what the page is about."""
    whole = _length(page.soup.body or page.soup)
    for selector in (*_MAIN, *_CONTENT):
        if len(found := page.soup.select(selector)) == 1:
            is_content = found[0].find(("h1", "h2")) or 2 * _length(found[0]) > whole
            if selector in _MAIN or is_content:
                return selector
    return "body"


def query_of(page: Page) -> dict[str, Member]:
    """The parameters that the view reads, those that the named URL has, and the page's number."""
    query = page.view.values_read(ARGS)
    for name, value in page.query.items():
        if not PLUMBING.search(name):
            member = query.get(name) or Member(name, STR, False, True, about_field(name))
            is_number = value.isdigit() and KEY.search(name)
            query[name] = replace(member, kind=INT) if is_number else member
    has_pages = any(map(flask_sqlalchemy.is_pagination, page.variables.values()))
    has_own_number = "page" in page.view.variables or "p" in query
    if "page" in query or ((has_pages or is_paginated(page.view.function)) and not has_own_number):
        query["page"] = page_number()
    return query


def _heading(page: Page) -> str:
    headings = (tag for tag in page.soup.find_all(("h1", "h2")) if not tag.find_parent("nav"))
    return next((page.own(tag.get_text()) for tag in headings), "")


def _length(tag: Tag) -> int:
    return len("".join(tag.get_text().split()))
