"""Find a tool's form on its page, and the button that sends it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from bs4 import Tag

from .. import _protocol
from .._html.controls import Control, attribute, keyword
from .._html.forms import Form, read_forms
from .._html.outline import full_outline, to_soup
from .._html.parse import parse_forms, source_of
from .._html.values import setting
from .._integrations import flask_admin, htmx
from .parts import Shape
from .slots import Entry

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


class NoForm(Exception):
    """The page offers this person no such form. The argument is for the log."""


class Unusable(Exception):
    """The tool does not fit the page's form. The argument tells the developer what to change."""


class Submission(NamedTuple):
    """One way to send a form."""

    form: Form
    button: Control | None
    #: The path and the query.
    url: str
    by_htmx: bool

    @property
    def is_disabled(self) -> bool:
        return self.button is not None and self.button.disabled


class FormPage:
    """The page at ``url``, which is absolute."""

    def __init__(self, html: str, url: str) -> None:
        soup = to_soup(full_outline(parse_forms(source_of(html))))
        base = soup.find("base", href=True)
        self._url = url
        self._base_url = urljoin(url, attribute(base, "href")) if base else url
        self._forms = read_forms(soup)
        #: Whether the page runs a script of its own, which may set a control.
        self.has_scripts = soup.find(_is_script) is not None

    def submissions(
        self, url: str, shape: Shape, entries: list[Entry], button: str | None
    ) -> list[Submission]:
        """The ways to make the call, one for each form that fits it best.

        :param url: The absolute URL of the call's real request.
        :raises NoForm: If there is none.
        """
        ways = {form: list(self._ways_to(url, form)) for form in self._forms}
        forms = _best_of([form for form in ways if ways[form]], shape, entries)
        pressed = [way for form in forms for way in _pressed(ways[form], button)]
        if not pressed:
            raise NoForm(f"has no form for it with {button!r}" if button else "has no form for it")
        if not shape.buttons or button is not None:
            return pressed
        # A template may show "Delete" in place of "Save", or beside it in a form of its own.
        names = [way.button.get("name") if way.button else "" for way in pressed]
        own = [way for way, name in zip(pressed, names, strict=True) if name in shape.buttons]
        if not own and (name := next(filter(None, names), None)):
            raise NoForm(f"has only the button {name!r}. If that is meant, give 'button='")
        return own or pressed

    def _ways_to(self, url: str, form: Form) -> Iterator[Submission]:
        for button in form.submit_buttons or (None,):
            request = htmx.request_of([form.element, *([button.element] if button else [])])
            by_htmx = request is not None
            if not by_htmx and setting(form, button, "method").lower() != "post":
                continue
            action = request[1] if request else setting(form, button, "action").strip()
            with suppress(ValueError):
                target = urljoin(self._base_url, action) if action else self._url
                if address := _shared_address(target, url):
                    yield Submission(form, button, address, by_htmx)


def _shared_address(forms_url: str, calls_url: str) -> str | None:
    """The path and both queries, unless the two URLs differ. A query may name another record."""
    form, call = urlsplit(forms_url), urlsplit(calls_url)
    if (form.netloc, unquote(form.path)) != (call.netloc, unquote(call.path)):
        return None
    query = parse_qsl(form.query, keep_blank_values=True)
    wanted = parse_qsl(call.query, keep_blank_values=True)
    query += [(key, value) for key, value in wanted if key not in dict(query)]
    if not set(wanted) <= set(query):
        return None
    return f"{call.path}?{urlencode(query)}" if query else call.path


def _best_of(forms: list[Form], shape: Shape, entries: list[Entry]) -> list[Form]:
    """Those with most of the tool's fields, and then with the hidden values that were given."""
    given = {(entry.name, str(entry.value)) for entry in entries if entry.value is not None}
    listed = [slot for slot in shape.slots or () if slot.key not in shape.unlisted]
    files = {file["name"] for file in shape.files}

    def fit(form: Form) -> tuple[int, int]:
        names = {control.get("name") for control in form.controls}
        hidden = {(c.get("name"), c.value) for c in form.controls if c.kind == "hidden"}
        covered = sum(any(map(slot.covers, names)) for slot in listed) + len(files & names)
        return covered, len(hidden & given)

    fits = {form: fit(form) for form in forms}
    best = max(fits.values(), default=(0, 0))
    # A list that has no entries has no controls either.
    needs_field = files or any(slot.kind not in ("list", "many") for slot in listed)
    return [] if needs_field and not best[0] else [form for form in forms if fits[form] == best]


def _pressed(ways: list[Submission], wanted: str | None) -> list[Submission]:
    """The way that ``button=`` names, or the only one. A form has none if it lacks that button.

    A disabled button is counted too, so that Delete is not pressed for want of Save.
    """
    distinct = {}
    # Of buttons that send the same, the last is kept, so the enabled ones come last.
    for way in sorted(ways, key=lambda way: not way.is_disabled):
        button = way.button
        words = (button.get("name"), button.get("value"), button.caption) if button else ("",) * 3
        name, value, _ = words
        is_meant = wanted in words if wanted else not flask_admin.is_extra_button(name)
        if is_meant:
            # Buttons without a name all send the same.
            distinct[way.url, name, name and value] = way
    if len(distinct) > 1:
        buttons = [w.button.get("name") or w.button.caption for w in distinct.values() if w.button]
        raise Unusable(f"has the buttons {buttons}. Name one, or its value, with 'button='")
    return [way for way in distinct.values() if not way.is_disabled]


def _is_script(tag: Tag) -> bool:
    if tag.name != "script":
        return any(name.startswith("on") for name in tag.attrs)
    return keyword(tag, "type") in _SCRIPT_TYPES and _protocol.PREFIX not in attribute(tag, "src")
