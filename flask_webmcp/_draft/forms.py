"""Turn a page's forms into actions and searches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from .._html.forms import Form
from .._integrations import flask_wtf, wtforms
from .._integrations.wtforms_fields import declared_buttons
from ..testing._visitor import Visitor
from .action import Action, htmx_place, require_harmless
from .descriptions import about_field
from .inputs import fields_of, has_password, importable_class, is_filled_in, maker_of, members_of
from .pages import Page
from .reading import query_of, selector_of
from .report import Report
from .statement import ARGS
from .submissions import Rivals, Submission, key_of, rivals_on
from .tools import STR, FormClass, LeftOut, Member
from .views import KEY, PLUMBING, View, views_of
from .words import ACTS, words_of

_TOKEN = re.compile(r"csrf|xsrf|token$", re.IGNORECASE)


class Forms:
    """``actions`` change something. ``searches`` are views that read, each with a form's fields."""

    def __init__(self, page: Page, visitor: Visitor, report: Report) -> None:
        self._page, self._visitor = page, visitor
        self.actions: list[Action] = []
        self.searches: list[tuple[View, list[Member]]] = []
        #: Whether the page has a form to fill in that is not a search, be that drafted or not.
        self.has_fields = False
        self.has_password = False
        for rivals in rivals_on(page):
            for submission, variant in self._distinct(rivals):
                try:
                    self._add(rivals, submission, variant)
                except LeftOut as reason:
                    report.leave_out(str(rivals.view), reason)
        self.actions += list(self._counterparts())

    def _distinct(self, rivals: Rivals) -> Iterator[tuple[Submission, tuple[str, ...]]]:
        """A list has the same form for each of its rows, and one of them will do."""
        seen = set()
        for submission in rivals.submissions:
            variant = tuple(rivals.variant_of(submission))
            key = variant, tuple(filter(self._page.has_name, fields_of(submission.form)))
            if key not in seen and not submission.is_beside_the_point:
                seen.add(key)
                yield submission, variant

    def _add(self, rivals: Rivals, submission: Submission, variant: tuple[str, ...]) -> None:
        view, form, page = rivals.view, submission.form, self._page
        takes_file = any(control.kind == "file" for control in form.controls)
        if view.method != "GET" and not view.is_search:
            self.has_fields |= takes_file or bool(fields_of(form))
        self.has_password |= has_password(form)
        require_harmless(view, has_password=has_password(form))
        caption = page.own(submission.button.caption) if submission.button else ""
        fields = list(members_of(page, form))
        if view.method != "GET":
            action = self._action(rivals, submission, fields)
            if fields and view.is_search:
                action.results = selector_of(page)
            action.notes += _left_to_scripts(submission, fields) if action.page else ()
            self.actions.append(replace(action, caption=caption, variant=variant))
        elif view.acts_on_get:
            query = view.values_read(ARGS) | {member.name: member for member in fields}
            self.actions.append(Action(view, caption, query=tuple(query.values())))
        elif fields:
            self.searches.append((view, fields))

    def _action(self, rivals: Rivals, submission: Submission, fields: list[Member]) -> Action:
        page, form = self._page, submission.form
        keys = tuple(rivals.keys_in(submission.hidden))
        scripted = list(self._set_by_scripts(form))
        action = Action(
            rivals.view,
            page=page.view,
            fields=(*fields, *scripted),
            keys=keys,
            # A class would keep its hidden fields from the agent.
            form_class=self._class_of(form) if fields and not (keys or scripted) else None,
            query=tuple(self._query(rivals, submission, has_keys=bool(keys))),
            is_filled_in=is_filled_in(page, form),
            by_htmx=submission.by_htmx,
            place=htmx_place(page, form.element),
        )
        if action.form_class is None and len(fields) < len(fields_of(form)):
            words = words_of(" ".join([*rivals.variant_of(submission), *rivals.view.words]))
            # A button such as "Empty the cart" needs none of them.
            if not fields and ACTS.isdisjoint(words):
                raise LeftOut("the names of its form's fields are made from records")
            action.notes.append("leaves alone the fields whose names are made from records")

        name, value = submission.pressed
        if name and not (page.has_name(name) or name in wtforms.fields_by_name(page.forms)):
            raise LeftOut("the name of its button is made from a record")
        names_a_row = not page.states(value) and (name in rivals.varying or page.may_be_key(name))
        if names_a_row or rivals.mean_another_record:
            return self._without_page(action, submission)
        declares_several = (
            action.form_class and len(declared_buttons(type(maker_of(page, form)))) > 1
        )
        if name and (rivals.have_different_buttons or declares_several):
            action.button = value if name in rivals.varying else name
        elif rivals.have_different_buttons and submission.button:
            action.button = page.own(submission.button.caption) or None
        return action

    def _without_page(self, action: Action, submission: Submission) -> Action:
        """The same request, for a form that a call could not find on the page from its input."""
        page, known = self._page, {key.name for key in action.keys}
        stated = {name: value for name, value in submission.hidden.items() if page.states(value)}
        stated |= dict([submission.pressed]) if submission.pressed[0] else {}
        keys = [key_of(page, name, value) for name, value in stated.items() if name not in known]
        query = tuple(member for member in action.query if member.name in submission.target.query)
        notes = [*action.notes, "opens no page first, so the view's own guards alone decide"]
        action = replace(action, page=None, query=query, notes=notes)
        if not any(map(_TOKEN.search, submission.hidden)) or flask_wtf.header_name(page.app):
            return replace(action, keys=(*action.keys, *keys), form_class=None)
        # A WTForms form makes its own token.
        if not action.keys and (form_class := self._class_of(submission.form)):
            return replace(action, form_class=form_class)
        raise LeftOut("it needs its page's token, and its input does not say which page that is")

    def _query(self, rivals: Rivals, submission: Submission, *, has_keys: bool) -> Iterator[Member]:
        """A call's query goes to its page too, so it has what that needs to show the form."""
        page, target, of_page = self._page, submission.target, query_of(self._page)
        keys = list(rivals.keys_in({n: v for n, v in target.query.items() if n not in page.query}))
        yield from keys
        for name, value in page.query.items():
            if KEY.search(name):
                yield key_of(page, name, value)
            elif name in of_page and name != "page":
                yield of_page[name]
        is_of_row = has_keys or keys or target.url_values.keys() - page.url_values.keys()
        if is_of_row and "page" in of_page:
            yield replace(of_page["page"], description="The list's page that shows it, from 1.")

    def _set_by_scripts(self, form: Form) -> Iterator[Member]:
        """A hidden input with no value at all is a script's to fill, as an editor's text is."""
        for control in form.controls:
            name, is_open = control.name, control.kind == "hidden" and not control.has("value")
            if (
                is_open
                and self._page.has_name(name)
                and not (PLUMBING.search(name) or KEY.search(name))
            ):
                yield Member(name, STR, is_optional=True, description=about_field(name))

    def _class_of(self, form: Form) -> FormClass | None:
        made = maker_of(self._page, form)
        return None if made is None else importable_class(self._visitor, made, form)

    def _counterparts(self) -> Iterator[Action]:
        """The buttons that a template shows in place of those seen, as Unfollow for Follow.

        A call opens the page first, so it is refused wherever the person has no such button.
        """
        seen = {action.view.endpoint for action in self.actions}
        buttons = [a for a in self.actions if a.page and not (a.fields or a.keys or a.variant)]
        for view in views_of(self._page.app) if buttons else ():
            if view.methods != {"POST"} or view.endpoint in seen or view.reads_input:
                continue
            alike = (each for each in buttons if each.view.variables == view.variables)
            twin = next((a for a in alike if self._page.templates.link(a.view, view)), None)
            if twin and not view.signs_in_or_out:
                seen.add(view.endpoint)
                note = "was found in the template, as the page did not show its button"
                yield replace(twin, view=view, caption="", button=None, notes=[note])


def _left_to_scripts(submission: Submission, fields: list[Member]) -> Iterator[str]:
    """Notes on what a call cannot do, since it runs none of the page's scripts."""
    if submission.button and submission.button.disabled:
        yield "is refused while its button is disabled in the markup, as it is on that page"
    controls = fields_of(submission.form)
    for member in fields:
        first = controls[member.name][0]
        if first.kind == "select" and len(first.options) < 2:
            yield f"cannot choose {member.name} while the markup has no choice, as on that page"
