"""Turn readings and actions into tools, each once however many pages have it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import Any

from .action import Action
from .descriptions import about_tool, about_variables, with_phrase
from .naming import name_of_read, name_of_write, subject_of_page
from .reading import Reading
from .tools import Member, Model, Tool
from .words import CREATES, EDITS, Words, as_one, class_name

#: Tools that create come first, and those that change next.
_ORDER = dict.fromkeys(CREATES, 0) | dict.fromkeys(EDITS, 1)


def read_tool(reading: Reading, place: str | None) -> Tool:
    """:param place: The element into which htmx puts the reply, if it does."""
    view, (verb, subject) = reading.view, name_of_read(reading)
    tool = Tool(view.endpoint, "GET", True, "_".join([verb, *subject]), notes=reading.notes)
    if not (view.has_docstring and view.has_own_function):
        description = about_tool(verb, subject, is_of_one=reading.is_of_one)
        tool.description = with_phrase(description, "heading", reading.heading)

    options = tool.options = view.method_option(is_read=True, has_body=False)
    if reading.query:
        options["query"] = _query(tuple(reading.query.values()), "Paging", verb, subject)
    if isinstance(reading.content, tuple):
        kind = "page" if verb == "read" else "list"
        names = class_name(*as_one(subject), kind), class_name(tool.name, "answer")
        options["returns"] = Model(*names, reading.content)
    elif reading.content:
        options["text"] = reading.content
    if view.variables:
        # A list's URL names what the list belongs to.
        owner = subject if verb == "read" else view.path_words or subject
        options["params"] = about_variables(view.variables, owner)
    if reading.is_fragment:
        options["follow"] = place or False
    return tool


def write_tools(actions: list[Action], readings: list[Reading]) -> list[Tool]:
    by_view: dict[tuple[str, str], list[Action]] = defaultdict(list)
    for action in actions:
        by_view[action.view.endpoint, action.view.method].append(action)
    tools = []
    for (endpoint, method), alike in by_view.items():
        if method == "GET" and (endpoint, "POST") in by_view and not alike[0].view.has_own_function:
            continue  # The view does the same for both, and only its POST has the form.
        chosen: list[Action] = []
        for action in sorted(alike, key=_preference):
            if not any(_repeats(action, other) for other in chosen):
                chosen.append(action)
        tools += [_write_tool(action, readings, is_sole=len(chosen) == 1) for action in chosen]
    _share_fields(tools)
    return sorted(tools, key=lambda tool: _ORDER.get(tool.name.partition("_")[0], 2))


def _share_fields(tools: list[Tool]) -> None:
    """An edit requires no field, so it can have the model of the form that creates the record."""
    modelled = [tool.options for tool in tools if isinstance(tool.options.get("form"), Model)]

    def likeness(model: Model) -> tuple[object, ...]:
        return model.name, *((member.name, member.kind, member.is_list) for member in model.members)

    of_new = {likeness(each["form"]): each["form"] for each in modelled if "edit" not in each}
    for options in (each for each in modelled if "edit" in each):
        options["form"] = of_new.get(likeness(options["form"]), options["form"])


def _preference(action: Action) -> tuple[int, ...]:
    """The fullest form comes first. The best page for it is the view's own, then that of the same
    record, and then one that needs no more input.
    """
    if action.page is None:
        return (1,)
    own, of_page = set(action.view.variables), set(action.page.variables)
    distance = (action.page.endpoint != action.view.endpoint) + bool(of_page - own)
    return 0, -len(action.fields or ()), distance, -len(own & of_page), len(action.query)


def _repeats(action: Action, chosen: Action) -> bool:
    if action.variant and chosen.variant and action.variant != chosen.variant:
        return False
    own, known = ({member.name for member in each.fields or ()} for each in (action, chosen))
    # What a view's source says of it adds nothing to a form that was seen.
    return own == known or (bool(own) and own < known) or not (action.page or action.notes)


def _write_tool(action: Action, readings: list[Reading], *, is_sole: bool) -> Tool:
    view, page = action.view, action.page
    verb, subject = name_of_write(action, readings, is_sole=is_sole)
    is_read, name = action.results is not None, "_".join([verb, *subject])
    tool = Tool(view.endpoint, view.method, is_read, name, notes=action.notes)

    has_body = action.fields is not None or bool(action.json)
    options = tool.options = view.method_option(is_read, has_body)
    options |= _form_options(action, verb, subject)
    if action.results:
        options["text"] = action.results
    if action.json:
        names = class_name(*subject, "body"), class_name(verb, *subject, "body")
        options["json"] = Model(*names, action.json)
    if action.query:
        options["query"] = _query(action.query, "ListPage", verb, subject)
    params = about_variables(view.variables, subject)
    if page is not None:
        others = [name for name in page.required_variables if name not in params]
        params |= about_variables(others, subject_of_page(action, readings))
    if params:
        options["params"] = params
    if action.by_htmx:
        options["headers"] = {"HX-Request": "true"}
        options |= {"follow": action.place} if action.place else {}

    # The docstring of a page that also takes a form is mostly about the page.
    is_also_read = any(reading.view.endpoint == view.endpoint for reading in readings)
    if not (view.has_docstring and is_sole and (view.has_own_function or not is_also_read)):
        is_of_one = verb in CREATES or bool(params or action.keys or action.query or action.json)
        description = about_tool(verb, subject, is_of_one=is_of_one)
        place = "link" if view.method == "GET" else "button"
        tool.description = with_phrase(description, place, action.caption)
    return tool


def _form_options(action: Action, verb: str, subject: Words) -> dict[str, Any]:
    if action.fields is None:
        return {}
    view, page, members = action.view, action.page, (*action.keys, *action.fields)
    name = class_name(*subject, "fields") if members else "NoFields"
    model = Model(name, class_name(verb, *subject, "fields"), members)
    options: dict[str, Any] = {"form": action.form_class or model}
    if page is None and "GET" in view.methods:
        options["page"] = False
    elif page is not None and (page.endpoint != view.endpoint or action.by_htmx):
        # A page that is named is opened without htmx's headers, as it was for the draft.
        options["page"] = page.endpoint
    if action.button:
        options["button"] = action.button
    # An edit would make the keys optional too.
    if verb in EDITS and page and action.fields and not action.keys:
        options["edit"] = True
    return options


def _query(members: tuple[Member, ...], name_of_paging: str, verb: str, subject: Words) -> Model:
    about_id = about_variables(["id"], subject)["id"]
    members = tuple(replace(m, description=about_id) if m.name == "id" else m for m in members)
    is_paging = [member.name for member in members] == ["page"]
    name = name_of_paging if is_paging else class_name(*as_one(subject), "query")
    return Model(name, class_name(verb, *subject, "query"), members)
