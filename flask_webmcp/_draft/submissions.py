"""The ways in which a page's forms can be sent, and what tells apart those to one view."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._html.controls import Control
from .._html.forms import Form, read_forms
from .._html.values import setting
from .._integrations import htmx
from .descriptions import about_field
from .formatting import string
from .inputs import fields_of
from .pages import Page, Target
from .tools import INT, STR, Code, Member
from .views import KEY, PLUMBING
from .words import as_one, words_of

#: Beside a button that saves, these save nothing, or save the same and only lead elsewhere.
_SIDE_BUTTON = re.compile(
    r"^(back|cancel|preview)$|(\band\b|&).*\b(another|continue|new|next|stay)\b", re.IGNORECASE
)


class Submission(NamedTuple):
    """A form with one of its buttons."""

    form: Form
    button: Control | None
    target: Target
    by_htmx: bool

    @property
    def pressed(self) -> tuple[str, str]:
        """The name and the value that the button sends."""
        name = self.button.get("name") if self.button else ""
        return name, self.button.get("value") if self.button and name else ""

    @property
    def hidden(self) -> dict[str, str]:
        return {c.name: c.value for c in self.form.controls if c.kind == "hidden" and c.name}

    @property
    def is_beside_the_point(self) -> bool:
        is_one_of_several = len(self.form.submit_buttons) > 1 and bool(fields_of(self.form))
        return is_one_of_several and bool(self.button and _SIDE_BUTTON.search(self.button.caption))


class Rivals:
    """A page's submissions to one view, as of a list's rows or of a form's several buttons."""

    def __init__(self, page: Page, submissions: list[Submission]) -> None:
        self._page, self.submissions = page, submissions
        self.view = submissions[0].target.view
        values: dict[str, set[str]] = {}
        for each in submissions:
            for name, value in [*each.hidden.items(), *each.target.query.items(), each.pressed]:
                values.setdefault(name, set()).add(value)
        #: The names that have different values among them.
        self.varying = {name for name in values if len(values[name]) > 1}
        self.have_different_buttons = len({each.pressed for each in submissions}) > 1

    @property
    def mean_another_record(self) -> bool:
        """Whether the page's URL and theirs have one name for two things, such as ``id``."""
        of_page = self._page.url_values
        values = (pair for each in self.submissions for pair in each.target.url_values.items())
        return any(str(of_page.get(name, value)) != str(value) for name, value in values)

    def variant_of(self, submission: Submission) -> Iterator[str]:
        """The words of the source that set one apart. The rows of a list have none."""
        name, value = submission.pressed
        if name and self.have_different_buttons:
            if name not in self.varying:
                yield name
            elif self._page.states(value):
                yield value
        for name, value in (submission.hidden | submission.target.query).items():
            if name in self.varying and self._page.states(value) and not PLUMBING.search(name):
                yield value

    def keys_in(self, stated: dict[str, str]) -> Iterator[Member]:
        """Of the values that a form states, those by which a call chooses it."""
        page = self._page
        for name, value in stated.items():
            if PLUMBING.search(name) or not page.has_name(name):
                continue
            # A list may have only one row for now.
            is_fixed = page.states(value) or self._is_of_page(name, value)
            if name in self.varying or (page.may_be_key(name) and not is_fixed):
                yield key_of(page, name, value)

    def _is_of_page(self, name: str, value: str) -> bool:
        """Whether a key is that of the page's own record. Room 1 may well hold only item 1."""
        page = self._page
        of_page = page.url_values | page.query
        if value not in map(str, of_page.values()):
            return False
        if owner := words_of(name)[:-1]:
            return name in of_page or owner == as_one(page.view.path_words)
        # A plain "id" beside fields is that of the record to which they belong.
        return all(fields_of(each.form) for each in self.submissions)


def rivals_on(page: Page) -> list[Rivals]:
    by_view: dict[str, list[Submission]] = {}
    for form in read_forms(page.soup):
        # A form with a tool's name is a tool already.
        for submission in () if form.name else _submissions(page, form):
            by_view.setdefault(str(submission.target.view), []).append(submission)
    return [Rivals(page, submissions) for submissions in by_view.values()]


def key_of(page: Page, name: str, value: str) -> Member:
    if page.states(value):
        return Member(name, Code(f"Literal[{string(value)}]"), description="Always this value.")
    kind = INT if value.isdigit() and KEY.search(name) else STR
    return Member(name, kind, description=about_field(name))


def _submissions(page: Page, form: Form) -> Iterator[Submission]:
    for button in form.submit_buttons or (None,):
        request = htmx.request_of([form.element, *([button.element] if button else [])])
        stated = setting(form, button, "method").upper()
        own = "POST" if stated == "POST" else "GET", setting(form, button, "action")
        method, url = request or own
        if stated != "DIALOG" and (target := page.target(url, method)):
            yield Submission(form, button, target, request is not None)
