"""What an app's flashed messages say of a call's outcome."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase

from flask import current_app

from .._calls import login
from .._calls.call import Flash
from .._envelope import SUCCESSES, failure
from .._protocol import Envelope

#: The status that each ``fnmatch`` pattern of a tool's messages stands for.
Patterns = Mapping[object, str]

#: Unless the app says what they mean, these categories put a success in doubt.
_ERROR_CATEGORIES = ("error", "danger", "warning")
#: When flashes disagree, the status that comes last here wins. All other failures come between.
_RANKS = {"ok": 0, "empty": 1, "partial": 2, "submitted": 3, "unknown_outcome": 5}


def has_error(flashes: list[Flash], patterns: Patterns) -> bool:
    return any(f.category in _ERROR_CATEGORIES and not _status(f, patterns) for f in flashes)


def stated_envelope(flashes: list[Flash], patterns: Patterns) -> Envelope | None:
    """The status that the app gives these flashes, if it names any of them."""
    stated = [(status, f.text) for f in flashes if (status := _status(f, patterns))]
    if not stated:
        return None
    status = max((status for status, _ in stated), key=lambda status: _RANKS.get(status, 4))
    if status in SUCCESSES:
        return {"status": status}
    error = " ".join(text for other, text in stated if other == status)
    login_url = login.login_url() if status == "unauthenticated" else None
    return failure(status, error, login_url=login_url)


def _status(flash: Flash, patterns: Patterns) -> str | None:
    """The tool's first pattern that matches decides, and otherwise the category does."""
    text = " ".join(flash.text.split())
    for pattern, status in patterns.items():
        if fnmatchcase(text, " ".join(str(pattern).split())):
            return status
    by_category: dict[str, str] = current_app.config["WEBMCP_FLASH_STATUSES"] or {}
    return by_category.get(flash.category)
