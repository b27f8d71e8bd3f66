"""Match what the agent gave against the options that a page has for a field."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from .._html.controls import Control, attribute
from .slots import Entry

_MAX_CHOICES_LISTED = 8
#: The values by which a list of choices may stand for a boolean, or for no value.
_SPELLINGS = {"true": ("1", "y", "yes", "on"), "false": ("0", "n", "no", "off"), "": ("__none",)}


def options_of(controls: list[Control]) -> dict[str, str] | None:
    """The labels of a field's choices by value, or ``None`` if it takes any text."""
    if controls and controls[0].kind == "select":
        pairs: Iterable[tuple[str, str]] = (
            (option.value, attribute(option.element, "label") or option.text)
            for option in controls[0].options
            if not option.disabled
        )
    elif controls and controls[0].kind in ("checkbox", "radio"):
        pairs = ((box.value, box.label or box.value) for box in controls if not box.disabled)
    else:
        return None
    return {value: " ".join(label.split()) for value, label in pairs}


def choose(entry: Entry, text: str, options: dict[str, str]) -> str | None:
    """The value of the option that has this text as its value or label, if one does."""
    if text in options:
        return text
    wanted = _folded(text)
    for found in (
        [value for value, label in options.items() if _folded(label) == wanted],
        [value for value in options if _folded(value) in (wanted, *_SPELLINGS.get(wanted, ()))],
    ):
        if len(found) > 1:
            same = {value: options[value] for value in found}
            raise entry.refuse(f"Several choices fit. {nearest(text, same)}")
        if found:
            return found[0]
    return None


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def nearest(text: str, options: dict[str, str]) -> str:
    """A message that lists the options most like this text."""
    wanted = _folded(text)[:100]

    def distance(value: str) -> tuple[bool, float]:
        label = _folded(options[value] or value)[:100]
        return wanted not in label, -difflib.SequenceMatcher(None, wanted, label).ratio()

    closest = sorted(options, key=distance)[:_MAX_CHOICES_LISTED]
    named = [
        f"{value!r} ({options[value]})" if options[value] not in ("", value) else repr(value)
        for value in closest
    ]
    if not named:
        return "The page has nothing to choose for it."
    more = len(options) - len(named)
    return f"Give one of: {', '.join(named)}." + (f" The page has {more} more." if more else "")
