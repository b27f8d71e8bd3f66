"""Draft the read tool of a page, and that of a search form which leads to another page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bs4 import Tag

from .._html.controls import attribute
from .._integrations import flask_sqlalchemy
from .._views.pagination import is_paginated
from . import names
from .pages import Page
from .records import NoModel, Records
from .tools import STR, Member, Model, Tool, page_number
from .views import PLUMBING, View

#: Where a page keeps its content, from the surest sign down.
_CONTENT = ("main", "[role=main]", "#content", "#main", ".content", ".main")


@dataclass
class Reading:
    """What is known of a view that people read. Each named page may add to it."""

    view: View
    #: The model's members, or a selector for ``text``. It is ``None`` if the reply is data already.
    content: tuple[Member, ...] | str | None = None
    query: dict[str, Member] = field(default_factory=dict)
    heading: str = ""
    #: Whether its reply is a part of a page, to which the person cannot be taken.
    is_fragment: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def main_member(self) -> Member | None:
        """The variable that the page is about: a record if the URL names one, or else a list."""
        members = self.content if isinstance(self.content, tuple) else ()
        records = [member for member in members if isinstance(member.kind, Model)]
        is_of_one = bool(set(self.view.variables) - {"page"}) or "id" in self.query
        return min(records, key=lambda member: member.is_list == is_of_one, default=None)

    @property
    def record_words(self) -> list[str]:
        """What the page calls its records, in the singular."""
        main = self.main_member
        return names.words_of(main.kind.name) if main and isinstance(main.kind, Model) else []


def read_page(page: Page) -> Reading:
    view = page.view
    reading = Reading(view, query={} if view.declared_input else query_of(page))
    if view.commits_on_get:
        reading.notes.append(
            "commits while it is read. If that is more than a count, it is a write"
        )
    if page.response.mimetype != "text/html":
        return reading
    reading.heading = _heading(page)
    reading.is_fragment = not any(
        mark in page.text for mark in ("<!doctype", "<html", "<head", "<body", "<script")
    )
    try:
        records = Records(page)
    except NoModel as reason:
        reading.content = selector_of(page)
        reading.notes.append(f"gives the page's text, because {reason}")
    else:
        reading.content = records.members
        for reason_, paths in records.left_out.items():
            reading.notes.append(f"leaves out what {reason_}: {', '.join(paths)}")
    return reading


def selector_of(page: Page) -> str:
    """The one element that holds most of what the page says."""
    length = len("".join((page.soup.body or page.soup).get_text().split()))
    for selector in _CONTENT:
        found = page.soup.select(selector)
        is_semantic = selector in _CONTENT[:2]
        if len(found) == 1 and (
            is_semantic
            or found[0].find(("h1", "h2"))
            or 2 * len("".join(found[0].get_text().split())) > length
        ):
            return selector
    return "body"


def query_of(page: Page) -> dict[str, Member]:
    """The parameters that the view reads, those that the named URL has, and the page's number."""
    query = page.view.values_read("args")
    for name in page.query:
        if name not in query and not PLUMBING.search(name):
            query[name] = Member(name, STR, False, True, names.about_field(name))
    has_pages = any(map(flask_sqlalchemy.is_pagination, page.variables.values()))
    has_own_number = "page" in page.view.variables or "p" in query
    if "page" in query or ((has_pages or is_paginated(page.view.function)) and not has_own_number):
        query["page"] = page_number()
    return query


def _heading(page: Page) -> str:
    headings = (tag for tag in page.soup.find_all(("h1", "h2")) if isinstance(tag, Tag))
    first = next((tag for tag in headings if not tag.find_parent("nav")), None)
    return page.own(first.get_text()) if first else ""


def fragment_places(page: Page) -> dict[str, str]:
    """The elements into which htmx puts the replies of views, by endpoint."""
    places = {}
    for tag in page.soup.select("[hx-get][hx-target^='#']:not([hx-swap])"):
        target, place = page.target(attribute(tag, "hx-get"), "GET"), attribute(tag, "hx-target")
        if target and page.own(place):
            places[target.view.endpoint] = place
    return places


def read_tool(reading: Reading, place: str | None) -> Tool:
    """:param place: The element into which htmx puts the reply, if it does."""
    view = reading.view
    verb, subject = _naming(reading)
    options: dict[str, Any] = view.method_option(is_read=True, has_body=False)
    if reading.query:
        is_paging = reading.query.keys() == {"page"}
        name = "Paging" if is_paging else names.class_name(f"{' '.join(subject)} query")
        options["query"] = Model(name, tuple(reading.query.values()))
    is_one = verb == "read" and bool(view.variables or "id" in reading.query)
    if isinstance(reading.content, tuple):
        kind = "page" if verb == "read" else "list"
        name = names.class_name(" ".join([*names.as_one(subject), kind]))
        options["returns"] = Model(name, reading.content)
    elif reading.content:
        options["text"] = reading.content
    if view.variables:
        options["params"] = names.about_variables(view.variables, subject)
    if reading.is_fragment:
        options["follow"] = place or False

    description = names.with_words(
        names.sentence(verb, subject, is_one=is_one), "heading", reading.heading
    )
    is_documented = view.has_docstring and (
        view.methods == {"GET"} or hasattr(view.function, "view_class")
    )
    return Tool(
        view.endpoint,
        "GET",
        True,
        "_".join([verb, *subject]),
        None if is_documented else description,
        options,
    )


def _naming(reading: Reading) -> tuple[str, list[str]]:
    """The verb and the subject."""
    view, main = reading.view, reading.main_member
    subject = names.subject_of(view.words)
    is_of_one = bool(set(view.variables) - {"page"})
    if main is not None:
        is_list, noun = main.is_list, names.subject_of(names.words_of(main.name))
        if not noun or main.name in ("data", "items", "pagination", "results", "rows"):
            noun = names.as_many(reading.record_words) if is_list else reading.record_words
    else:
        noun = subject or view.path_words or names.subject_of(names.words_of(reading.heading))[:2]
        is_list = not is_of_one and names.as_one(noun) != noun
    if not subject or (
        is_list
        and names.as_one(subject)[-1] not in names.as_one(noun)
        and names.as_one(subject) == subject
    ):
        subject += [word for word in noun if word not in subject]
    if "search" in view.words:
        return "search", subject or ["site"]
    subject = subject or [*names.subject_of(names.words_of(view.blueprint)), "home", "page"]
    if is_list:
        return "list", names.as_many(subject)
    return "read", names.as_one(subject) if is_of_one else subject
