"""Find what a person can do on a page: its forms, its htmx buttons, and its links that act."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bs4 import Tag

from .._html.controls import Control, attribute
from .._html.forms import Form, read_forms
from .._html.values import setting
from .._integrations import htmx, wtforms
from .._integrations.wtforms_fields import declared_buttons
from .._protocol import Json
from ..testing._visitor import Visitor
from .formatting import string
from .inputs import fields_of, importable_class, members_of, wtforms_form
from .names import CREATES, EDITS, about_field
from .pages import Page, Target
from .reading import query_of
from .tools import INT, STR, Code, FormClass, LeftOut, Member
from .views import PASSWORD, PLUMBING, View

_KEY = re.compile(r"(^|[_-])(id|pk|key|slug|index|name)$|[a-z]I[dD]$")


@dataclass
class Action:
    """One way to change something. It holds no value of a record."""

    view: View
    caption: str = ""
    #: The page that has the form. It is ``None`` if a call cannot open that.
    page: View | None = None
    #: What the form sends. It is ``None`` if there is no form.
    members: tuple[Member, ...] | None = None
    form_class: FormClass | None = None
    query: tuple[Member, ...] = ()
    button: str | None = None
    #: What tells it from the view's other actions: its button, and values such as ``action=delete``.
    variant: tuple[str, ...] = ()
    #: Whether the form has fields for a person, and hidden ones that choose among a page's forms.
    has_fields: bool = False
    has_keys: bool = False
    is_filled_in: bool = False
    by_htmx: bool = False
    #: The element into which htmx puts the reply.
    place: str | None = None
    notes: list[str] = field(default_factory=list)


class _Way(NamedTuple):
    """A form with one of its buttons."""

    form: Form
    button: Control | None
    target: Target
    by_htmx: bool

    @property
    def pressed(self) -> tuple[str, str]:
        """What the button sends."""
        name = self.button.get("name") if self.button else ""
        return name, self.button.get("value") if self.button and name else ""

    @property
    def hidden(self) -> dict[str, str]:
        return {c.name: c.value for c in self.form.controls if c.kind == "hidden" and c.name}


class Actions:
    """What one page offers: ``found``, ``searches``, and in ``left_out`` the reasons by view."""

    def __init__(self, page: Page, visitor: Visitor) -> None:
        self._page, self._visitor = page, visitor
        self.found: list[Action] = []
        #: The views to which GET forms lead, each with a form's fields.
        self.searches: list[tuple[View, list[Member]]] = []
        self.left_out: list[tuple[View, str]] = []
        self._classes: dict[int, FormClass | None] = {}

        # A form with a tool's name is a tool already.
        forms = [form for form in read_forms(page.soup) if not form.name]
        ways = [way for form in forms for way in self._ways(form)]
        self._has_form = any(fields_of(w.form) for w in ways if w.target.view.method != "GET")
        by_view: dict[tuple[str, str], list[_Way]] = {}
        for way in ways:
            by_view.setdefault((way.target.view.endpoint, way.target.view.method), []).append(way)
        for rivals in by_view.values():
            self._add_forms(rivals)
        self._add_links()

    def is_only_form(self) -> bool:
        """Whether the page is there for its form, as one to create or to edit something is."""
        view = self._page.view
        is_named_so = not (CREATES | EDITS | {"form"}).isdisjoint(view.words)
        return self._has_form and is_named_so

    def _ways(self, form: Form) -> Iterator[_Way]:
        for button in form.submit_buttons or (None,):
            request = htmx.request_of([form.element, *([button.element] if button else [])])
            is_post = setting(form, button, "method").lower() == "post"
            method, url = request or ("POST" if is_post else "GET", setting(form, button, "action"))
            is_dialog = setting(form, button, "method").lower() == "dialog"
            if not is_dialog and (target := self._page.target(url, method)):
                yield _Way(form, button, target, request is not None)

    def _add_forms(self, rivals: list[_Way]) -> None:
        """:param rivals: The page's ways to one view."""
        view, seen = rivals[0].target.view, set()
        varying = _varying(rivals)
        for way in rivals:
            try:
                _require_harmless(view, way.form)
                if view.method == "GET":
                    self._add_get_form(way)
                    continue
                variant = tuple(self._variant(way, varying))
                # A list has the same form for each of its rows.
                key = (variant, tuple(filter(self._page.has_name, fields_of(way.form))))
                if key not in seen:
                    seen.add(key)
                    self.found.append(self._form_action(way, varying, variant))
            except LeftOut as reason:
                self.left_out.append((view, str(reason)))

    def _add_get_form(self, way: _Way) -> None:
        view, members = way.target.view, list(members_of(self._page, way.form))
        if view.acts_on_get:
            query = view.values_read("args") | {member.name: member for member in members}
            self.found.append(Action(view, self._caption(way), query=tuple(query.values())))
        elif members:
            self.searches.append((view, members))

    def _variant(self, way: _Way, varying: set[str]) -> Iterator[str]:
        name, value = way.pressed
        if "" in varying and name:
            yield value if name in varying and self._is_constant(value) else name
        stated = way.hidden | way.target.query
        yield from (v for name, v in stated.items() if name in varying and self._is_constant(v))

    def _form_action(self, way: _Way, varying: set[str], variant: tuple[str, ...]) -> Action:
        page, target = self._page, way.target
        members = list(members_of(page, way.form))
        keys = list(self._keys(way.hidden, varying))
        keys += [
            Member(c.name, STR, False, True, about_field(c.name))
            for c in way.form.controls
            if c.kind == "hidden"
            and not c.has("value")
            and page.has_name(c.name)
            and not PLUMBING.search(c.name)
            and not _KEY.search(c.name)
        ]
        action = Action(
            target.view,
            self._caption(way),
            page.view,
            members=(*keys, *members),
            form_class=None if keys else self._class_of(way.form),
            query=tuple(self._query(way, varying, has_key=bool(keys))),
            variant=variant,
            has_fields=bool(fields_of(way.form)),
            has_keys=any(not key.is_optional for key in keys),
            is_filled_in=any(
                _is_filled_in(page, group[0]) for group in fields_of(way.form).values()
            ),
            by_htmx=way.by_htmx,
            place=self._place(way.form.element),
        )
        if action.form_class is None and len(members) < len(fields_of(way.form)):
            if not members:
                raise LeftOut("the names of its form's fields are made from records")
            action.notes.append("leaves alone the fields whose names are made from records")

        name, value = way.pressed
        if name and not page.has_name(name) and name not in wtforms.fields_by_name(page.forms):
            raise LeftOut("the name of its button is made from a record")
        if name and not self._is_constant(value) and (name in varying or _KEY.search(name)):
            # No page can press one of a list's buttons, so the call sends what that would.
            return self._without_page(action, way, _key(name, value))
        if _means_another_record(target.url_values, page.url_values):
            return self._without_page(action, way, *([_constant(name, value)] if name else []))
        made = wtforms_form(page, way.form) if action.form_class else None
        if name and ("" in varying or (made and len(declared_buttons(type(made))) > 1)):
            action.button = value if name in varying else name
        elif "" in varying and len(way.form.submit_buttons) > 1:
            action.button = action.caption or None
        return action

    def _without_page(self, action: Action, way: _Way, *more: Member) -> Action:
        if (
            any(re.search(r"csrf|xsrf", name) for name in way.hidden)
            and "csrf" not in self._page.app.extensions
        ):
            raise LeftOut(
                "its page cannot be found from its own input, and it needs the page's token"
            )
        own = {member.name for member in action.members or ()}
        constants = [
            _constant(n, v) for n, v in way.hidden.items() if n not in own and self._is_constant(v)
        ]
        members = (*more, *constants, *(action.members or ()))
        query = tuple(member for member in action.query if member.name in way.target.query)
        return replace(action, page=None, members=members, form_class=None, query=query)

    def _keys(self, values: dict[str, str], varying: set[str]) -> Iterator[Member]:
        """Of a form's stated values, those by which a call chooses among the page's forms."""
        page = self._page
        of_page = {str(value) for value in (page.url_values | page.query).values()}
        for name, value in values.items():
            if PLUMBING.search(name) or not page.has_name(name):
                continue
            if self._is_constant(value):
                yield from [_constant(name, value)] if name in varying else ()
            elif name in varying or (_KEY.search(name) and value not in of_page):
                yield _key(name, value)

    def _query(self, way: _Way, varying: set[str], *, has_key: bool) -> Iterator[Member]:
        """A call's query goes to its page too, so it has what that needs to show the form."""
        page, own = self._page, query_of(self._page)
        stated = {name: value for name, value in way.target.query.items() if name not in page.query}
        keys = list(self._keys(stated, varying))
        yield from keys
        for name, value in page.query.items():
            if _KEY.search(name):
                yield _key(name, value)
        is_row = has_key or keys or way.target.url_values.keys() - page.url_values.keys()
        if is_row and "page" in own:
            yield replace(own["page"], description="The page of the list that shows it, from 1.")

    def _class_of(self, form: Form) -> FormClass | None:
        if (made := wtforms_form(self._page, form)) is None:
            return None
        if id(made) not in self._classes:
            self._classes[id(made)] = importable_class(self._visitor, made, form)
        return self._classes[id(made)]

    def _add_links(self) -> None:
        seen = set()
        for tag in self._page.soup.find_all(True):
            request = htmx.request_of([tag])
            if request and (
                tag.name == "form"
                or (tag.find_parent("form") and Control(tag, False).kind == "submit")
            ):
                continue
            link = attribute(tag, "hx-get") or (tag.name == "a" and attribute(tag, "href"))
            method, url = request or ("GET", link or "#")
            target = None if url.startswith("#") else self._page.target(url, method)
            if target is None or (key := (target.view.endpoint, method)) in seen:
                continue
            seen.add(key)
            if request or target.view.acts_on_get:
                try:
                    action = action_of(target.view)
                except LeftOut as reason:
                    self.left_out.append((target.view, str(reason)))
                    continue
                action.caption, action.by_htmx = (
                    self._page.own(tag.get_text()),
                    request is not None or tag.has_attr("hx-get"),
                )
                action.place = self._place(tag)
                self.found.append(action)

    def _place(self, tag: Tag) -> str | None:
        place = attribute(tag, "hx-target")
        is_plain = place.startswith("#") and attribute(tag, "hx-swap", "innerHTML") == "innerHTML"
        return self._page.own(place) or None if is_plain else None

    def _caption(self, way: _Way) -> str:
        return self._page.own(way.button.caption) if way.button else ""

    def _is_constant(self, value: str) -> bool:
        return bool(self._page.own(value)) and not value.isdigit()


def action_of(view: View) -> Action:
    """The action of a view for which there is no form to look at, so that its source must do."""
    _require_harmless(view, None)
    if view.declared_input:
        return Action(view)
    if view.reads_json:
        raise LeftOut("it reads JSON that it does not declare. Describe that with json=")
    if "validate_on_submit" in view.source:
        raise LeftOut("it needs its form. Name the page that shows that")
    members, query = view.values_read("form"), view.values_read("args")
    return Action(
        view,
        members=tuple(members.values()) or None,
        has_fields=bool(members),
        query=tuple(query.values()),
    )


def _require_harmless(view: View, form: Form | None) -> None:
    if view.signs_in_or_out:
        raise LeftOut("it signs in or out")
    if form is None:
        has_password = any(map(PASSWORD.search, view.input_names))
    else:
        has_password = any(
            c.kind == "password" or (c.kind == "text" and PASSWORD.search(c.name))
            for c in form.controls
        )
    if has_password:
        raise LeftOut("it takes a password")


def _varying(rivals: list[_Way]) -> set[str]:
    """The names whose stated values differ among these ways, and "" if their buttons differ."""
    values: dict[str, set[str]] = {}
    for way in rivals:
        for name, value in [*way.hidden.items(), *way.target.query.items(), way.pressed]:
            values.setdefault(name, set()).add(value)
    varying = {name for name in values if len(values[name]) > 1 and not PLUMBING.search(name)}
    return varying | ({""} if len({way.pressed for way in rivals}) > 1 else set())


def _key(name: str, value: str) -> Member:
    return Member(
        name, INT if value.isdigit() and _KEY.search(name) else STR, False, False, about_field(name)
    )


def _constant(name: str, value: str) -> Member:
    return Member(name, Code(f"Literal[{string(value)}]"), False, False, "Always this value.")


def _is_filled_in(page: Page, control: Control) -> bool:
    is_typed = control.kind in ("text", "textarea", "email", "url", "tel")
    return is_typed and bool(control.value.strip()) and not page.own(control.value)


def _means_another_record(of_form: Json, of_page: Json) -> bool:
    """Whether a URL variable has one name for two things, such as a list's id and an item's."""
    return any(str(of_form[name]) != str(of_page[name]) for name in of_form.keys() & of_page.keys())
