"""Read what a view's flashes say about its outcome."""

from __future__ import annotations

from flask import current_app

from ..._calls.call import Flash
from ..._envelope import SUCCESSES, Json, failure

#: Unless the app says what they mean, these categories put a success in doubt.
_ERROR_CATEGORIES = ("error", "danger", "warning")
#: When flashes disagree, the status that comes last here wins. All other failures come between.
_RANKS = {"ok": 0, "empty": 1, "partial": 2, "submitted": 3, "unknown_outcome": 5}


def has_error(flashes: list[Flash]) -> bool:
    statuses = current_app.config["WEBMCP_FLASH_STATUSES"] or {}
    return any(f.category in _ERROR_CATEGORIES and f.category not in statuses for f in flashes)


def stated_envelope(flashes: list[Flash]) -> Json | None:
    """The status that ``WEBMCP_FLASH_STATUSES`` gives these flashes, if it names any of them."""
    statuses = current_app.config["WEBMCP_FLASH_STATUSES"] or {}
    stated = [(statuses[category], text) for category, text in flashes if category in statuses]
    if not stated:
        return None
    status = max((status for status, _ in stated), key=lambda status: _RANKS.get(status, 4))
    if status in SUCCESSES:
        return {"status": status}
    return failure(status, " ".join(text for other, text in stated if other == status))
