"""WTForms. It is never imported here, since an app that has a form has done that."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from .._text import plain_text, sentences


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
    if dates := validator(field, "DateRange"):
        for bound, words in ((dates.min, "Not before"), (dates.max, "Not after")):
            # What a function gives is not public, and may be out of date by the time of the call.
            if isinstance(bound, datetime.date | datetime.time):
                yield f"{words} {bound.isoformat()}"
    if is_a(field, "BooleanField") and field.flags.required:
        yield "Must be true"


def fields_by_name(values: Iterable[Any]) -> dict[str, Any]:
    """The fields of those values that are forms, at any depth, by their names in the HTML."""
    fields: dict[str, Any] = {}
    for value in values:
        if is_a(type(value), "BaseForm", "FormField", "FieldList"):
            fields |= fields_by_name(value)
        elif is_a(type(value), "Field"):
            fields[value.name] = value
    return fields


def has_data(field: Any) -> bool:
    data = field.data
    return not (data is None or data is False or data == [] or str(data).strip() in ("", "None"))


def write(field: Any, text: str) -> tuple[str, str | None]:
    """Write a number, or a date or time in ISO 8601, so that the field reads it back.

    The second result is what the field would keep in its place, if it cannot hold that.
    """
    if getattr(field, "use_locale", False):
        point = field.babel_numbers.get_decimal_symbol(field.locale)
        return f"{Decimal(text):f}".replace(".", point), None
    if not _is_moment(field):
        return text, None
    moment = _as_datetime(
        (datetime.time if is_a(field, "TimeField") else datetime.datetime).fromisoformat(text)
    )
    # strftime does not pad an early year on every system, and strptime needs four digits.
    texts = [moment.strftime(form.replace("%Y", f"{moment.year:04}")) for form in field.format]
    if exact := next((each for each in texts if _read_moment(field, each) == moment), None):
        return exact, None
    kept = _read_moment(field, texts[0]) or moment
    return texts[0], (kept.time() if is_a(field, "TimeField") else kept).isoformat()


def exact_text(field: Any, shown: str, sent: str) -> str | None:
    """The text that keeps a field's data, if the page shows that rounded. Otherwise ``sent``.

    It is ``None`` if the field can read no text for its data. Parts of a second do not count.

    :param shown: The value in the markup.
    :param sent: What a browser makes of that.
    """
    if field.data is None or not shown:
        return sent
    with suppress(ArithmeticError, TypeError, ValueError):
        if is_a(field, "DecimalField", "FloatField"):
            data, number = Decimal(str(field.data)), _read_number(field, shown)
            is_rounded = abs(number - data) < Decimal(1).scaleb(min(number.as_tuple().exponent, 0))
            is_kept = bool(sent) and _read_number(field, sent) == data
            return write(field, f"{data:f}")[0] if is_rounded and not is_kept else sent
        if _is_moment(field):
            moment = _as_datetime(field.data).replace(microsecond=0, tzinfo=None)
            iso = (moment.time() if is_a(field, "TimeField") else moment).isoformat()
            is_rounded = shown == moment.strftime(field.format[0]) or iso.startswith(
                shown.replace(" ", "T")
            )
            if is_rounded and _read_moment(field, sent) != moment:
                written, kept = write(field, iso)
                return written if kept is None else None
    return sent


def _read_number(field: Any, text: str) -> Any:
    if getattr(field, "use_locale", False):
        return field.babel_numbers.parse_decimal(text, field.locale)
    return Decimal(text)


def _is_moment(field: Any) -> bool:
    return is_a(field, "DateTimeField") and not is_a(field, "MonthField", "WeekField")


def _as_datetime(moment: datetime.date | datetime.time) -> datetime.datetime:
    """A date or a time as ``strptime`` gives it."""
    if isinstance(moment, datetime.time):
        return datetime.datetime.combine(datetime.date(1900, 1, 1), moment)
    return datetime.datetime.fromisoformat(moment.isoformat())


def _read_moment(field: Any, text: str) -> datetime.datetime | None:
    for form in field.strptime_format:
        with suppress(ValueError):
            return datetime.datetime.strptime(text, form)
    return None


def forms_in(values: Iterable[object]) -> list[Any]:
    """The values that are forms, and the forms in those that are lists or dicts."""
    forms = []
    for value in values:
        inner: Any = value.values() if type(value) is dict else value
        candidates = inner if type(value) in (dict, list, tuple) else [value]
        forms += [one for one in candidates if is_a(type(one), "BaseForm")]
    return forms


def forms_that_fit(
    forms: list[Any], sent: set[str], form_class: type | None
) -> tuple[list[Any], bool]:
    """The forms that best fit the names in a request, and whether it surely sent the one of them.

    :param form_class: The class of the form that was sent, if that is known.
    """

    def fit(form: Any) -> tuple[bool, int, int]:
        fields = {field.name: field for field in form} | fields_by_name([form])
        received = [field for name, field in fields.items() if name in sent]
        values = [f for f in received if not is_a(f, "CSRFTokenField", "SubmitField")]
        return form_class is not None and isinstance(form, form_class), len(values), len(received)

    fits = {id(form): fit(form) for form in forms}
    has_class, values, _ = best = max(fits.values())
    fitting = list({id(form): form for form in forms if fits[id(form)] == best}.values())
    is_certain = len(fitting) == 1 and (has_class or (form_class is None and values > 0))
    return fitting if has_class or values or not sent else [], is_certain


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
