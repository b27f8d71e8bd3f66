"""Describe the fields of a WTForms form that is rendered as an annotated form."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._text import sentences
from . import is_a, meaning, validator


def describe_fields(fields: Any) -> Iterator[str]:
    """Give each field a ``toolparamdescription``, and yield notes for the form's description."""
    for field in fields:
        if is_a(field, "FormField", "FieldList"):
            yield from describe_fields(field)
        # A description would make a hidden input writable.
        elif not (is_a(field, "SubmitField", "FileField") or field.flags.hidden):
            text = sentences(*meaning(field), *_limits(field))
            field.render_kw = {"toolparamdescription": text, **(field.render_kw or {})}
            if is_a(field, "SelectFieldBase") and not is_a(field.widget, "Select"):
                # Our runtime reads a group's description from its members. Chromium's own tool,
                # on a page without the runtime, does not, so the form's description has it too.
                yield f"{field.name}: {text}"


def _limits(field: Any) -> Iterator[str]:
    """Yield the limits that a person sees in the form and that Chromium's schema leaves out."""
    if length := validator(field, "Length"):
        unit = "choices" if is_a(field, "SelectMultipleField") else "characters"
        bounds = [(length.min, "at least"), (length.max, "at most")]
        if said := " and ".join(f"{words} {bound}" for bound, words in bounds if bound > 0):
            yield f"{said.capitalize()} {unit}"
    if allowed := validator(field, "AnyOf"):
        yield f"One of: {', '.join(map(str, allowed.values))}"
    if is_a(field, "DateTimeField"):
        for attribute, words in (("min", "Not before"), ("max", "Not after")):
            if bound := (field.render_kw or {}).get(attribute):
                yield f"{words} {bound}"
    for kind, example in _EXAMPLES:
        if is_a(field, kind):
            yield f"Such as {example}"


_EXAMPLES = [
    ("TimeField", "14:30"),
    ("MonthField", "2030-04"),
    ("WeekField", "2030-W15"),
    ("DateTimeLocalField", "2030-04-12T14:30"),
    ("ColorField", "#336699"),
]
