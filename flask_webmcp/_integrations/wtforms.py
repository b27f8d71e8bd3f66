"""What a WTForms form says about its fields. WTForms is not imported: the app has done that."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup


def is_a(value: Any, *class_names: str) -> bool:
    """Whether an object or a class descends from one of these WTForms classes."""
    kind = value if isinstance(value, type) else type(value)
    return any(
        base.__name__ in class_names and base.__module__.startswith("wtforms.")
        for base in kind.__mro__
    )


def plain_text(text: object) -> str:
    return text.striptags() if isinstance(text, Markup) else str(text or "")


def validator(field: Any, *class_names: str) -> Any:
    return next((found for found in field.validators if is_a(found, *class_names)), None)


def sentences(*parts: object) -> str:
    texts = [text for part in parts if (text := plain_text(part).strip().rstrip(":*").strip())]
    return " ".join(
        text + "." if text[-1].isascii() and text[-1] not in ".?!" else text for text in texts
    )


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


def errors_of(form: Any, *, dotted: bool) -> dict[str, str]:
    """Messages by field: by its dotted path, or else by its name in the HTML."""
    found = {}
    for path, name, messages in _errors(form, ()):
        if messages:
            found[".".join(path) if dotted else name] = " ".join(map(plain_text, messages))
    return found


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
