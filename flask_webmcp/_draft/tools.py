"""What a draft is made of, before it is written as code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Code(str):
    """An expression of ours. Any other text is written as a string, whatever it holds."""


class LeftOut(Exception):
    """No tool is drafted for this. The argument says why."""


@dataclass(frozen=True)
class Member:
    """A field of a model."""

    #: Its name in the record, the form or the query string.
    name: str
    kind: Code | Model
    is_list: bool = False
    is_optional: bool = False
    description: str = ""
    #: Its name in the model, if that is to be another.
    renamed: str = ""


@dataclass(frozen=True)
class Model:
    """Models with the same members are one, unless they are of different kinds of record."""

    name: str = field(compare=False)
    #: The name that it gets if a fuller model has the first.
    other_name: str = field(compare=False)
    members: tuple[Member, ...]
    kind_of_record: str = ""


def record_model(name: str, members: tuple[Member, ...]) -> Model:
    return Model(name, f"{name}Summary", members, name)


class FormClass(NamedTuple):
    """A WTForms class that a module can import."""

    module: str
    name: str
    prefix: str


class AdminForm(NamedTuple):
    """The form that a method of a Flask-Admin view gives."""

    blueprint: str
    method: str


@dataclass(eq=False)
class Tool:
    endpoint: str
    method: str
    is_read: bool
    name: str
    #: It is ``None`` if the view's docstring describes the tool.
    description: str | None = None
    #: Its other options, apart from those that all of a draft's tools share.
    options: dict[str, Any] = field(default_factory=dict)
    #: What the developer should know of it. Each continues a sentence that begins with its name.
    notes: list[str] = field(default_factory=list)


BOOL, FLOAT, INT, STR = map(Code, ("bool", "float", "int", "str"))
#: The type of an object that a template prints as a whole.
TEXT = Code("Text")
#: That of a truth value which Flask-Admin shows as an icon, where no call could find its text.
TICK = Code("Annotated[bool, Unshown]")


def page_number(first: int = 1) -> Member:
    about = f"Which page of the list, from {first}."
    return Member("page", INT, is_optional=True, description=about)
