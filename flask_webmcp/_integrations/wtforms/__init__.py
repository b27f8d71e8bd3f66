"""WTForms. It is never imported here, since an app that has a form has done that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ..._text import plain_text


def is_a(value: Any, *class_names: str) -> bool:
    """Whether an object or a class descends from one of these WTForms classes."""
    kind: Any = value if issubclass(type(value), type) else type(value)
    return not _wtforms_bases(kind).isdisjoint(class_names)


@lru_cache(1024)
def _wtforms_bases(kind: type) -> frozenset[str]:
    return frozenset(b.__name__ for b in kind.__mro__ if b.__module__.startswith("wtforms."))


def validator(field: Any, *class_names: str) -> Any:
    return next((found for found in field.validators if is_a(found, *class_names)), None)


def meaning(field: Any) -> Iterator[object]:
    """The label, the help text, and the rules that no JSON Schema keyword of ours carries."""
    yield field.label.text
    yield field.description
    if is_a(field, "EmailField") or validator(field, "Email"):
        yield "An email address"
    if is_a(field, "URLField") or validator(field, "URL"):
        yield "A full URL"
    if same := validator(field, "EqualTo"):
        yield f"The same as {same.fieldname}"
    if pattern := validator(field, "Regexp"):
        yield f"Matches {pattern.regex.pattern} from its start"
    if barred := validator(field, "NoneOf"):
        yield f"None of: {', '.join(map(str, barred.values))}"
    if is_a(field, "BooleanField") and field.flags.required:
        yield "Must be true"


def forms_with_errors(values: Iterable[object]) -> list[Any]:
    forms: list[Any] = [value for value in values if is_a(type(value), "BaseForm")]
    return [form for form in forms if form.errors]


def errors_of(form: Any, *, dotted: bool) -> Iterator[tuple[str, str]]:
    """Each message with its field: the dotted path, or else the name in the HTML."""
    for path, name, messages in _errors(form, ()):
        for message in messages:
            yield ".".join(path) if dotted else name, plain_text(message)


def has_csrf_error(form: Any) -> bool:
    return any(is_a(field, "CSRFTokenField") and field.errors for field in form)


def _errors(form: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str, list[Any]]]:
    yield path, "", getattr(form, "form_errors", [])
    for field in form:
        yield from _field_errors(field, (*path, field.short_name))


def _field_errors(
    field: Any, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str, list[Any]]]:
    if is_a(field, "FormField"):
        yield from _errors(field.form, path)
        return
    if is_a(field, "FieldList"):
        for index, entry in enumerate(field.entries):
            yield from _field_errors(entry, (*path, str(index)))
    own = [error for error in field.errors if not isinstance(error, list | tuple | dict)]
    yield path, field.name, own
