"""Flask-Moment, where the app has it."""

from __future__ import annotations

from collections.abc import Mapping


def date_in(attributes: Mapping[str, str | None]) -> str | None:
    """The date of an element that stays hidden and empty until Flask-Moment's script fills it."""
    is_moment = "flask-moment" in (attributes.get("class") or "").split()
    return attributes.get("data-timestamp") if is_moment else None
