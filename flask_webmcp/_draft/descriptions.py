"""Describe tools and their parameters in the app's own words, where it has no docstring."""

from __future__ import annotations

from .words import EDITS, EMPTY, Words, as_one, singular, words_of

_KEYS = ("id", "key", "name", "pk", "slug")


def about_tool(verb: str, subject: Words, *, is_of_one: bool) -> str:
    """Such as "Delete a post.", "Edit the profile." or "List posts."."""
    noun = " ".join(subject)
    if not noun or verb in ("list", "search") or subject[0] in ("to", "from"):
        article = ""
    elif is_of_one and as_one(subject) == subject:
        article = "an" if noun[0] in "aeio" else "a"
    else:
        article = "the"
    return " ".join(filter(None, [verb.capitalize(), article, noun])) + "."


def with_phrase(description: str, place: str, phrase: str) -> str:
    """Add a heading or a button's words to a description, if they say anything more."""
    known = {*map(singular, words_of(description)), *EMPTY, *EDITS}
    is_foreign = any(character.isalpha() and not character.isascii() for character in phrase)
    if is_foreign or not known.issuperset(map(singular, words_of(phrase))):
        return f'{description} Its {place} says "{phrase}".'
    return description


def about_field(name: str, label: str = "") -> str:
    if name in ("q", "query", "search") and set(words_of(label)) <= EMPTY:
        return "The words to search for."
    *owner, last = words_of(name) or [name]
    if owner and last in _KEYS and not label:
        return f"The {' '.join(owner)}'s {last}."
    text = label.rstrip(":*. ") or " ".join([*owner, last]).capitalize()
    return f"{text}." if text[-1].isascii() and text[-1].isalnum() else text


def about_variables(variables: list[str], subject: Words) -> dict[str, str]:
    """``params=`` for URL variables. A plain ``id`` is that of the tool's subject."""
    owner, about = "_".join(as_one(subject)), {}
    for name in variables:
        # "pid" is the id of a post or a product.
        key = "id" if name == f"{owner[:1]}id" else name
        about[name] = about_field(f"{owner}_{key}" if key in _KEYS else name)
    return about
