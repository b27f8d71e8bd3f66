"""Flask-Admin, where the app has it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def next_page(context: Mapping[str, Any]) -> int | None:
    """The page after the one that a list view's template shows. Its pages count from 0."""
    if not {"admin_view", "data", "page", "num_pages", "page_size"} <= context.keys():
        return None
    page, pages = int(context["page"]), context["num_pages"]
    # With its simple pager, Flask-Admin does not count the rows.
    has_more = len(context["data"]) == context["page_size"] if pages is None else page + 1 < pages
    return page + 1 if has_more else None
