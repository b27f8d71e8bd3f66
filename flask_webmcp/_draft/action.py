"""One way to change something or to post a search, as a page or a view's source shows it."""

from __future__ import annotations

from dataclasses import dataclass, field

from bs4 import Tag

from .._html.controls import attribute
from .pages import Page
from .statement import ARGS, FORM
from .tools import FormClass, LeftOut, Member
from .views import PASSWORD, View


@dataclass(eq=False)
class Action:
    """It holds no value of a record."""

    view: View
    #: The words on its button or its link.
    caption: str = ""
    #: The page that has the form. It is ``None`` if there is none that a call can open.
    page: View | None = None
    #: What the person fills in. It is ``None`` if nothing is sent as a form.
    fields: tuple[Member, ...] | None = None
    #: The hidden values by which a call says which of a page's forms it means.
    keys: tuple[Member, ...] = ()
    form_class: FormClass | None = None
    json: tuple[Member, ...] = ()
    query: tuple[Member, ...] = ()
    button: str | None = None
    #: What tells it from the view's other actions, such as the value in ``action=delete``.
    variant: tuple[str, ...] = ()
    is_filled_in: bool = False
    by_htmx: bool = False
    #: The element into which htmx puts the reply.
    place: str | None = None
    #: The selector of the results, if this is a search that is sent by POST, and so only reads.
    results: str | None = None
    notes: list[str] = field(default_factory=list)


def action_of(view: View) -> Action:
    """The action of a view with no form to look at, so that its source must do."""
    require_harmless(view, has_password=any(map(PASSWORD.search, view.input_names)))
    # What a function reads of the body is for its other methods, if it has any.
    if view.declared_input or (view.method == "DELETE" and not view.has_own_function):
        return Action(view)
    if view.method == "GET":
        return Action(view, query=tuple(view.values_read(ARGS).values()))
    fields, query = view.values_read(FORM), tuple(view.values_read(ARGS).values())
    if view.reads_json:
        if not (json := view.json_read()):
            raise LeftOut("the names in its JSON are not known. Describe them with json=")
        note = "takes JSON that its view does not declare. Give the fields their types"
        return Action(view, json=tuple(json.values()), query=query, notes=[note])
    if view.reads_whole_form and not fields:
        raise LeftOut("its fields are not known. Name the page that shows its form")
    return Action(view, fields=tuple(fields.values()) or None, query=query)


def require_harmless(view: View, *, has_password: bool) -> None:
    if view.signs_in_or_out:
        raise LeftOut("it signs in or out")
    if has_password:
        raise LeftOut("it takes a password")


def htmx_place(page: Page, tag: Tag) -> str | None:
    """The element whose content htmx replaces with the reply, if the tag names one for good."""
    place = attribute(tag, "hx-target")
    is_plain = place.startswith("#") and attribute(tag, "hx-swap", "innerHTML") == "innerHTML"
    return place if is_plain and page.states(place) else None
