"""The Jinja globals ``webmcp_form`` and ``webmcp_param``. They exist with the flag off too."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import Any

from flask import Flask

from .._definition import NAME
from .._integrations.wtforms import is_a, meaning, plain_text, sentences, validator
from .._settings import forms_on

PERSON_SUBMITS = "This only fills in the form: a person must submit it."


class Attributes(dict[str, str]):
    """HTML attributes, to write into a tag or to unpack as keyword arguments."""

    def __html__(self) -> str:
        return " ".join(f'{name}="{html.escape(value)}"' for name, value in self.items())

    __str__ = __html__


def webmcp_form(
    app: Flask,
    name: str,
    description: object,
    autosubmit: bool = False,
    title: object = None,
    form: Any = None,
) -> Attributes:
    """The attributes that make a form a tool.

    :param autosubmit: A call submits the form. Otherwise the person does.
    :param form: A WTForms form, whose fields are described when they are rendered after this.
    """
    if not forms_on(app):
        return Attributes()
    if not NAME.fullmatch(name):
        raise ValueError(
            f"The form tool {name!r} needs another name: 1 to 128 ASCII letters, digits, '_', '.'"
            " or '-'."
        )
    notes = [] if form is None else list(_describe_fields(form))
    notes += [] if autosubmit else [PERSON_SUBMITS]
    text = sentences(description, *notes) if notes else plain_text(description)
    attributes = Attributes(toolname=name, tooldescription=text)
    if title is not None:
        attributes["tooltitle"] = plain_text(title)
    if autosubmit:
        attributes["toolautosubmit"] = ""
    return attributes


def webmcp_param(app: Flask, description: object) -> Attributes:
    """The attribute that describes a field, or a ``fieldset`` of radio buttons or checkboxes."""
    return Attributes({"toolparamdescription": plain_text(description)} if forms_on(app) else {})


def _describe_fields(fields: Any) -> Iterator[str]:
    """Describe each field in place, and yield what only the form's description can carry."""
    for field in fields:
        if is_a(field, "FormField", "FieldList"):
            yield from _describe_fields(field)
        # A description would make a hidden input writable.
        elif not (is_a(field, "SubmitField", "FileField") or field.flags.hidden):
            text = sentences(*meaning(field), *_limits(field))
            if is_a(field, "SelectFieldBase") and not is_a(field.widget, "Select"):
                # Chromium reads a group's description only from a fieldset, and WTForms has none.
                yield f"{field.name}: {text}"
            else:
                field.render_kw = {"toolparamdescription": text, **(field.render_kw or {})}


def _limits(field: Any) -> Iterator[str]:
    """What a person sees in the form and Chromium's schema leaves out."""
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
