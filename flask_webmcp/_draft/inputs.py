"""Describe a page's form: by the WTForms class that made it, or else by its controls."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from .._html.choices import options_of
from .._html.controls import TEXT_TYPES, VALUELESS_KINDS, Control
from .._html.forms import Form
from .._integrations import wtforms
from .._views.form_part import FormPart
from ..testing._visitor import Visitor
from .descriptions import about_field
from .formatting import string
from .pages import Page
from .tools import BOOL, FLOAT, INT, STR, Code, FormClass, Member
from .views import PASSWORD

_TYPES = {
    "date": Code("datetime.date"),
    "time": Code("datetime.time"),
    "datetime-local": Code("datetime.datetime"),
}
_TICKED = ("on", "y", "yes", "true", "1")
#: A longer list of choices is left to the page, against which each call is checked anyway.
_MAX_LITERAL = 48


def fields_of(form: Form) -> dict[str, list[Control]]:
    """The controls that a person fills in, by name."""
    groups = {
        name: [c for c in group if c.kind != "hidden" and c.kind not in VALUELESS_KINDS]
        for name, group in form.groups.items()
    }
    return {name: group for name, group in groups.items() if name and group}


def has_password(form: Form) -> bool:
    texts = (control for control in form.controls if control.kind == "text")
    is_named_so = any(PASSWORD.search(control.name) for control in texts)
    return is_named_so or any(control.kind == "password" for control in form.controls)


def is_filled_in(page: Page, form: Form) -> bool:
    """Whether the form holds a record's text, and not only the template's defaults."""
    typed = (c for c in form.controls if c.kind in TEXT_TYPES or c.kind == "textarea")
    return any(control.value.strip() and not page.own(control.value) for control in typed)


def members_of(page: Page, form: Form) -> Iterator[Member]:
    """A member for each field, apart from those whose names are made from records."""
    declared = wtforms.fields_by_name(page.forms)
    for name, controls in fields_of(form).items():
        if name in declared or page.has_name(name):
            yield _member(page, name, controls)


def _member(page: Page, name: str, controls: list[Control]) -> Member:
    first = controls[0]
    is_group = first.kind in ("checkbox", "radio") and len(controls) > 1
    hints = (
        [] if is_group else [first.label, *map(first.get, ("aria-label", "placeholder", "title"))]
    )
    # A placeholder may be only a pattern, such as "0.00".
    worded = (page.own(hint) for hint in hints if any(map(str.isalpha, hint)))
    about = about_field(name, next(filter(None, worded), ""))
    is_required = any(control.has("required") for control in controls) or _is_unchosen(first)
    kind, is_list = _type(page, controls)
    return Member(name, kind, is_list, not is_required, about)


def _type(page: Page, controls: list[Control]) -> tuple[Code, bool]:
    """The type of a field's values, and whether it takes several."""
    first, choices = controls[0], options_of(controls)
    if first.kind in ("number", "range"):
        return INT if first.get("step", "1").isdigit() else FLOAT, len(controls) > 1
    if choices is None:
        return _TYPES.get(first.kind, STR), len(controls) > 1
    # The only row of a list may have a lone box too, with the record's id.
    is_switch = first.value.lower() in _TICKED or page.states(first.value)
    if first.kind == "checkbox" and len(controls) == 1 and is_switch:
        return BOOL, False
    values = [value for value in choices if value]
    literal = Code(f"Literal[{', '.join(map(string, values))}]")
    # A lone option may be a placeholder, to which a script adds.
    is_fixed = len(values) > 1 and all(map(page.states, values)) and len(literal) <= _MAX_LITERAL
    return literal if is_fixed else STR, first.kind == "checkbox" or first.has("multiple")


def _is_unchosen(control: Control) -> bool:
    """A call does not send a select's first option for want of another, as a browser would."""
    if control.kind != "select" or control.has("multiple") or len(control.options) < 2:
        return False
    is_stated = any("selected" in option.element.attrs for option in control.options)
    return bool(control.options[0].value) and not is_stated


def maker_of(page: Page, form: Form) -> Any:
    """The WTForms form that has written all of this form's fields, if there is one."""
    shown = fields_of(form).keys()
    on_page = {control.name for control in form.controls}
    names = [(one, wtforms.fields_by_name([one]).keys()) for one in page.forms]
    fitting = [(one, own) for one, own in names if own and shown <= own]
    return min(fitting, key=lambda pair: len(pair[1] ^ on_page), default=[None])[0]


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
