"""APIFlask, where the app has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

_PAGINATION_KEYS = {"page", "pages", "per_page", "total", "next"}


def declared_input(view: object) -> Iterator[tuple[str, Any]]:
    """The location and the schema of each ``@app.input``."""
    spec = getattr(view, "_spec", {})
    if spec.get("body") is not None:
        yield "json" if "application/json" in spec["content_type"] else "form", spec["body"]
    for schema, location in spec.get("args") or ():
        yield location, schema


def next_page(body: Any) -> int | None:
    """The next page, if a JSON body has a member that ``pagination_builder`` made."""
    for member in body.values() if isinstance(body, dict) else ():
        if isinstance(member, dict) and member.keys() >= _PAGINATION_KEYS:
            return member["page"] + 1 if member["next"] and type(member["page"]) is int else None
    return None


def hide(view: object) -> None:
    """Keep one of our views out of the OpenAPI document, as ``@app.doc(hide=True)`` does."""
    view._spec = {"hide": True}  # type: ignore[attr-defined]
