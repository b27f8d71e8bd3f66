"""Name and describe tools, from the words of endpoints, records, headings and buttons."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable

#: A view with such a name changes something, whatever its method.
ACTS = frozenset(
    {"approve", "archive", "cancel", "clear", "close", "complete", "delete", "destroy", "dislike"}
    | {"done", "finish", "follow", "like", "mark", "pin", "publish", "reject", "remove", "reopen"}
    | {"reset", "restore", "star", "subscribe", "toggle", "uncomplete", "undo", "unfollow"}
    | {"unlike", "unpin", "unpublish", "unstar", "unsubscribe", "upvote", "vote"}
)
CREATES = frozenset({"add", "create", "new", "upload", "write"})
EDITS = frozenset({"change", "edit", "modify", "rename", "update"})
VERBS = (
    ACTS | CREATES | EDITS | {"assign", "export", "import", "invite", "move", "save", "send", "set"}
)

#: These say nothing of what a tool is about.
_EMPTY = frozenset(
    {"a", "all", "an", "api", "by", "detail", "details", "display", "form", "get", "go", "handler"}
    | {
        "home",
        "index",
        "list",
        "main",
        "my",
        "ok",
        "one",
        "page",
        "read",
        "route",
        "routes",
        "show",
    }
    | {"submit", "the", "this", "to", "view", "views", "your", "yes"}
)
_NOT_PLURAL = re.compile(r"(ss|us|is|news|series|settings|stats|tics)$")


def words_of(text: str) -> list[str]:
    """The words that a name can hold, from a phrase or from a name in any style."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", plain)]


def subject_of(words: Iterable[str]) -> list[str]:
    """The words that say what a tool is about."""
    return [word for word in words if word not in _EMPTY and word not in VERBS and word != "search"]


def singular(word: str) -> str:
    if _NOT_PLURAL.search(word):
        return word
    word = re.sub(r"(?<!mov)(?<!cook)ies$", "y", word)
    return re.sub(r"(?<=ss)es$|(?<=x)es$|(?<=[cs]h)es$|(?<=.)s$", "", word)


def as_one(words: list[str]) -> list[str]:
    return [*words[:-1], *map(singular, words[-1:])]


def as_many(words: list[str]) -> list[str]:
    if not words or words[-1].endswith("s"):
        return words
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(x|[cs]h)$", r"\1e", words[-1]))
    return [*words[:-1], f"{stem}s"]


def class_name(text: str) -> str:
    return "".join(map(str.capitalize, words_of(text))) or "Record"


def identifier(text: str) -> str:
    return "_".join(words_of(text))


def unique(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(one for one in numbered if one not in taken)


def about_field(name: str, label: str = "") -> str:
    """A parameter's description, from its label or else from its name."""
    if name == "page":
        return "Which page of the list, from 1."
    if name in ("q", "query", "search") and not label:
        return "The words to search for."
    text = label.rstrip(":*. ") or " ".join(words_of(name)).capitalize() or name
    return text + "." if text[-1].isascii() and text[-1].isalnum() else text


def about_variables(variables: list[str], subject: list[str]) -> dict[str, str]:
    """``params=`` for URL variables. A plain ``id`` is that of the tool's subject."""
    about = {}
    for name in variables:
        words, owner = words_of(name), " ".join(as_one(subject))
        if len(words) > 1 and words[-1] in ("id", "slug", "name", "key"):
            owner, words = " ".join(words[:-1]), words[-1:]
        is_key = owner and words in (["id"], ["slug"], ["name"], ["key"], ["pk"])
        about[name] = f"The {owner}'s {words[0]}." if is_key else about_field(name)
    return about


def sentence(verb: str, subject: list[str], *, is_one: bool) -> str:
    """Such as "Delete a post." or "List posts."."""
    noun = " ".join(subject)
    if not noun:
        return f"{verb.capitalize()}."
    article = ("an " if noun[0] in "aeio" else "a ") if is_one else "" if verb == "list" else "the "
    return f"{verb.capitalize()} {article}{noun}."


def with_words(description: str, what: str, phrase: str) -> str:
    """Add a heading or a button's words to a description, if they say anything more."""
    known = set(map(singular, words_of(description)))
    new = [word for word in words_of(phrase) if word not in _EMPTY and singular(word) not in known]
    is_foreign = any(character.isalpha() and not character.isascii() for character in phrase)
    return f'{description} Its {what} says "{phrase}".' if new or is_foreign else description
