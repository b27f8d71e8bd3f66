"""English words as names hold them: how they are split, counted and sorted into verbs and nouns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable

#: A view with such a name changes something, whatever its method.
ACTS = frozenset(
    {"approve", "archive", "cancel", "clear", "close", "complete", "delete", "destroy", "dislike"}
    | {"done", "finish", "follow", "like", "mark", "pin", "publish", "reject", "remove", "reopen"}
    | {"empty", "reset", "restore", "star", "subscribe", "toggle", "uncomplete", "undo", "unfollow"}
    | {"unlike", "unpin", "unpublish", "unstar", "unsubscribe", "upvote", "vote"}
)
CREATES = frozenset({"add", "create", "new", "upload", "write"})
EDITS = frozenset({"change", "edit", "modify", "rename", "update"})
VERBS = ACTS | CREATES | EDITS | {"assign", "export", "import", "invite", "move", "send", "set"}

#: These say nothing of what a tool is about.
EMPTY = frozenset(
    {"a", "all", "an", "api", "by", "detail", "details", "display", "form", "get", "go", "handler"}
    | {"home", "id", "index", "list", "main", "my", "ok", "one", "page", "read", "route", "routes"}
    | {"save", "search", "show", "submit", "the", "this", "to", "view", "views", "your", "yes"}
)
_NOT_PLURAL = re.compile(r"(ss|us|is|news|series|settings|stats|tics)$")

Words = list[str]


def words_of(text: str) -> Words:
    """The words that a name can hold, from a phrase or from a name in any style."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", plain)]


def nouns_in(words: Iterable[str]) -> Words:
    """The words that say what a tool is about."""
    return [word for word in words if len(word) > 1 and word not in EMPTY and word not in VERBS]


def singular(word: str) -> str:
    if _NOT_PLURAL.search(word):
        return word
    word = re.sub(r"(?<!mov)(?<!cook)ies$", "y", word)
    return re.sub(r"(?<=ss)es$|(?<=x)es$|(?<=[cs]h)es$|(?<=.)s$", "", word)


def as_one(words: Words) -> Words:
    return [*words[:-1], *map(singular, words[-1:])]


def as_many(words: Words) -> Words:
    if not words or words[-1].endswith("s"):
        return words
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(x|[cs]h)$", r"\1e", words[-1]))
    return [*words[:-1], f"{stem}s"]


def class_name(*texts: str) -> str:
    return "".join(word.capitalize() for text in texts for word in words_of(text)) or "Record"


def unique(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(one for one in numbered if one not in taken)
