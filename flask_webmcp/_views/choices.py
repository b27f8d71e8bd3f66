"""Match what the agent gave against the options that a page has for a field."""

from __future__ import annotations

from .._html.choices import Options, by_likeness, folded, matching
from .slots import Entry

_MAX_CHOICES_LISTED = 8
#: The values by which a list of choices may stand for a boolean, or for no value.
_SPELLINGS = {"true": ("1", "y", "yes", "on"), "false": ("0", "n", "no", "off"), "": ("__none",)}


def choose(entry: Entry, text: str, options: Options) -> str | None:
    """The value of the option that has this text as its value or label, if one does."""
    found = matching(text, options, _SPELLINGS.get(folded(text), ()))
    if len(found) > 1:
        same = {value: options[value] for value in found}
        raise entry.refuse(f"Several choices fit. {nearest(text, same)}")
    return found[0] if found else None


def nearest(text: str, options: Options) -> str:
    """A message that lists the options most like this text."""
    named = [
        f"{value!r} ({options[value]})" if options[value] not in ("", value) else repr(value)
        for value in by_likeness(text, options)[:_MAX_CHOICES_LISTED]
    ]
    if not named:
        return "The page has nothing to choose for it."
    more = len(options) - len(named)
    return f"Give one of: {', '.join(named)}." + (f" The page has {more} more." if more else "")
