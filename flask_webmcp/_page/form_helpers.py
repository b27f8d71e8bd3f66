"""The Jinja globals ``webmcp_form`` and ``webmcp_param``.

While ``WEBMCP_DECLARATIVE_FORMS`` is off they write nothing, so templates need no condition.
"""

from __future__ import annotations

import html
from typing import Any

from flask import Flask

from .._definition import NAME
from .._integrations.wtforms import describe_fields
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
    """Return the attributes that make a form a tool.

    .. code-block:: jinja

        <form method="post" {{ webmcp_form("give_feedback", "Write to the shop.", form=form) }}>

    :param name: The tool's name: 1 to 128 ASCII letters, digits, ``_``, ``.`` or ``-``.
    :param description: What the form does. It may be a lazy string.
    :param autosubmit: If true, a call submits the form. Otherwise it only fills the form in, and
        the person submits it.
    :param title: A name for people. It may be a lazy string.
    :param form: A WTForms form. Its fields get descriptions when they are rendered after this.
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
    """Return the attribute that describes a field, or a ``fieldset`` of choices.

    .. code-block:: jinja

        <input name="number" {{ webmcp_param("The number on the receipt.") }}>

    :param description: What an agent should give. It may be a lazy string.
    """
    return Attributes({"toolparamdescription": plain_text(description)} if forms_on(app) else {})
