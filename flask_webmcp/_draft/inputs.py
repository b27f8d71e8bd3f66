"""Describe a page's form: by the WTForms class that made it, or else by its controls."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from .._html.choices import options_of
from .._html.controls import VALUELESS_KINDS, Control
from .._html.forms import Form
from .._integrations import wtforms
from .._views.form_part import FormPart
from ..testing._visitor import Visitor
from .formatting import string
from .names import about_field
from .pages import Page
from .tools import BOOL, FLOAT, INT, STR, Code, FormClass, Member

_TYPES = {
    "date": Code("datetime.date"),
    "time": Code("datetime.time"),
    "datetime-local": Code("datetime.datetime"),
}
#: A longer list of choices is left to the page, against which each call is checked anyway.
_MAX_LITERAL = 48


def fields_of(form: Form) -> dict[str, list[Control]]:
    """The controls that a person fills in, by name."""
    groups = {
        name: [c for c in group if c.kind != "hidden" and c.kind not in VALUELESS_KINDS]
        for name, group in form.groups.items()
    }
    return {name: group for name, group in groups.items() if name and group}


def members_of(page: Page, form: Form) -> Iterator[Member]:
    """A member for each field, apart from those whose names are made from records."""
    declared = wtforms.fields_by_name(page.forms)
    for name, controls in fields_of(form).items():
        if name in declared or page.has_name(name):
            yield _member(page, name, controls)


def _member(page: Page, name: str, controls: list[Control]) -> Member:
    first, choices = controls[0], options_of(controls)
    is_group = first.kind in ("checkbox", "radio") and len(controls) > 1
    hints = [first.label, *map(first.get, ("aria-label", "placeholder", "title"))]
    about = about_field(name, "" if is_group else next(filter(None, map(page.own, hints)), ""))
    is_required = any(control.has("required") for control in controls)

    if (
        first.kind == "checkbox"
        and not is_group
        and (
            first.value == "on"
            or page.own(first.value)
            or (len(first.value) == 1 and first.value.isalpha())
        )
    ):
        return Member(name, BOOL, False, not is_required, about)
    if choices is None:
        is_whole = first.get("step", "1").isdigit()
        number = INT if is_whole else FLOAT
        kind = number if first.kind in ("number", "range") else _TYPES.get(first.kind, STR)
        return Member(name, kind, len(controls) > 1, not is_required, about)

    is_list = first.kind == "checkbox" or first.has("multiple")
    # A call does not send the first option for want of another, as a browser would.
    is_open = first.kind == "select" and not is_list and "" not in choices
    is_required |= is_open and not any("selected" in one.element.attrs for one in first.options)
    values = [value for value in choices if value]
    literal = Code(f"Literal[{', '.join(map(string, values))}]")
    is_fixed = all(page.own(value) and not value.isdigit() for value in values)
    kind = literal if values and is_fixed and len(literal) <= _MAX_LITERAL else STR
    return Member(name, kind, is_list, not is_required, about)


def wtforms_form(page: Page, form: Form) -> Any:
    """The WTForms form that has written all of this form's fields, if there is one."""
    shown = fields_of(form).keys() | {c.name for c in form.controls if c.kind == "file"}
    on_page = {control.name for control in form.controls}
    fitting = [one for one in page.forms if shown and shown <= wtforms.fields_by_name([one]).keys()]

    def difference(one: Any) -> int:
        return len(wtforms.fields_by_name([one]).keys() ^ on_page)

    return min(fitting, key=difference, default=None)


def importable_class(visitor: Visitor, made: Any, form: Form) -> FormClass | None:
    """The class of a form, if a draft can import it, and it has the same fields on any page."""
    kind, first = type(made), next(iter(made))
    module = sys.modules.get(kind.__module__)
    is_named = re.fullmatch(r"[\w.]+", kind.__module__) and kind.__module__ != "__main__"
    if not is_named or getattr(module, kind.__name__, None) is not kind:
        return None
    prefix = first.name.removesuffix(first.short_name)
    try:
        with visitor.on_page():
            # Any button will do, since the tool's fields are the same for each.
            part = FormPart(lambda: kind(prefix=prefix), kind.__name__, button="")
            shape = part.shape("page")
    except Exception:
        return None  # It needs an argument, or something that only its own view has loaded.
    on_page = [control.name for control in form.controls]
    listed = [slot for slot in shape.slots or () if slot.key not in shape.unlisted]
    has_all = all(any(slot.covers(name) for slot in listed) for name in fields_of(form))
    required = [slot for slot in listed if slot.key in shape.schema.get("required", ())]
    if has_all and all(any(map(slot.covers, on_page)) for slot in required):
        return FormClass(kind.__module__, kind.__name__, prefix)
    return None
