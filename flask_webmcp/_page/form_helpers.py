"""The Jinja globals ``webmcp_form`` and ``webmcp_param``. They exist with the flag off too."""

from __future__ import annotations

import html
from typing import Any

from flask import Flask

from .._definition import NAME
from .._integrations.wtforms.annotations import describe_fields
from .._settings import forms_on
from .._text import plain_text, sentences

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
    notes = [] if form is None else list(describe_fields(form))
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
