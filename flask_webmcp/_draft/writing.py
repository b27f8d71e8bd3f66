"""Draft a write tool for each action, however many pages have it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from . import names
from .actions import Action
from .reading import Reading
from .tools import Model, Tool

_METHOD_VERBS = {"PUT": "update", "PATCH": "update", "DELETE": "delete"}


def write_tools(actions: list[Action], readings: list[Reading]) -> Iterator[tuple[Action, Tool]]:
    alike: dict[tuple[Any, ...], list[Action]] = {}
    for action in actions:
        fields = frozenset(
            member.name
            for member in action.members or ()
            if member.is_optional or action.form_class
        )
        alike.setdefault(
            (action.view.endpoint, action.view.method, action.variant, fields), []
        ).append(action)
    chosen = [min(group, key=_distance) for group in alike.values()]
    # What the source says of a view adds nothing to a form that was seen.
    with_form = {str(action.view) for action in chosen if action.page}
    chosen = [
        action
        for action in chosen
        if action.page or action.variant or str(action.view) not in with_form
    ]
    counts = Counter((action.view.endpoint, action.view.method) for action in chosen)
    read = {reading.view.endpoint for reading in readings}
    for action in chosen:
        view = action.view
        is_shared = view.endpoint in read and not hasattr(view.function, "view_class")
        is_sole = counts[view.endpoint, view.method] == 1 and not is_shared
        yield action, _tool(action, readings, is_sole)


def _distance(action: Action) -> tuple[int, ...]:
    """The best page is the view's own, then that of the same record, then one that needs no input."""
    if action.page is None:
        return (3,)
    own, of_page = set(action.view.variables), set(action.page.variables)
    is_other_view = action.page.endpoint != action.view.endpoint
    return is_other_view + bool(of_page - own), -len(own & of_page), len(action.query)


def _tool(action: Action, readings: list[Reading], is_sole: bool) -> Tool:
    view, page = action.view, action.page
    verb, subject = _verb(action), _subject(action, readings)
    options: dict[str, Any] = view.method_option(is_read=False, has_body=action.members is not None)
    if action.members is not None:
        name = names.class_name(" ".join([*subject, "fields"])) if action.members else "NoFields"
        options["form"] = action.form_class or Model(name, action.members)
        if page is None and "GET" in view.methods:
            options["page"] = False
        elif page is not None and page.endpoint != view.endpoint:
            options["page"] = page.endpoint
    if action.button:
        options["button"] = action.button
    is_edit = verb in names.EDITS or (action.is_filled_in and verb not in names.CREATES)
    # An edit makes every field optional, and a call must say which of a list's forms it means.
    if is_edit and page and action.has_fields and not action.has_keys:
        options["edit"] = True
    if action.query:
        options["query"] = Model(names.class_name(" ".join([*subject, "place"])), action.query)
    params = names.about_variables(view.variables, subject)
    if page is not None:
        of_page = [name for name in page.required_variables if name not in params]
        params |= names.about_variables(of_page, _page_subject(action, readings))
    if params:
        options["params"] = params
    if action.by_htmx:
        options["headers"] = {"HX-Request": "true"}
        options |= {"follow": action.place} if action.place else {}

    is_one = bool(params) or action.has_keys or verb in names.CREATES or bool(action.query)
    description = names.sentence(verb, subject, is_one=is_one and names.as_one(subject) == subject)
    description = names.with_words(
        description, "link" if view.method == "GET" else "button", action.caption
    )
    is_documented = is_sole and view.has_docstring
    return Tool(
        view.endpoint,
        view.method,
        False,
        "_".join([verb, *subject]),
        None if is_documented else description,
        options,
    )


def _verb(action: Action) -> str:
    view = action.view
    of_variant = [word for text in action.variant for word in names.words_of(text)]
    of_caption = names.words_of(action.caption)
    # "Save" and "Submit" stand on forms of every kind.
    words = [word for word in (*of_variant, *view.words, *of_caption) if word != "save"]
    if verb := next((word for word in words if word in names.VERBS), None):
        return "create" if verb == "new" else verb
    if view.method in _METHOD_VERBS:
        return _METHOD_VERBS[view.method]
    if not action.has_fields and not view.declared_input:
        return next(iter([*of_variant, *view.words[:1]]), "submit")
    is_of_record = "GET" in view.methods and view.words[-1:] in (
        ["settings"],
        ["profile"],
        ["preferences"],
    )
    return "update" if action.is_filled_in or is_of_record else "add"


def _subject(action: Action, readings: list[Reading]) -> list[str]:
    view, verb = action.view, _verb(action)
    of_variable = [names.words_of(name)[:-1] for name in view.variables if name.endswith("_id")]
    of_blueprint = (r.record_words for r in readings if r.view.blueprint == view.blueprint)
    candidates = [
        names.words_of(" ".join(action.variant)),
        view.words if verb in view.words or not hasattr(view.function, "view_class") else [],
        names.words_of(action.caption) if verb in names.words_of(action.caption) else [],
        names.words_of(action.form_class.name) if action.form_class else [],
        view.path_words,
        *of_variable[-1:],
        *(
            r.record_words
            for r in readings
            if action.page and r.view.endpoint == action.page.endpoint
        ),
        *of_blueprint,
        names.words_of(view.blueprint),
    ]
    subjects = ([w for w in names.subject_of(words) if w != verb] for words in candidates)
    subject = next(filter(None, subjects), [])[:3]
    keeps_plural = subject == names.subject_of(view.words) and verb in view.words
    return subject if keeps_plural else names.as_one(subject)


def _page_subject(action: Action, readings: list[Reading]) -> list[str]:
    assert action.page is not None
    of_records = (r.record_words for r in readings if r.view.endpoint == action.page.endpoint)
    return action.page.path_words or next(of_records, [])
