"""Flask-Admin, where the app has it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any


def is_model_view(view: object) -> bool:
    bases = type(getattr(view, "__self__", None)).__mro__
    return any(base.__module__ == "flask_admin.model.base" for base in bases)


def is_list_view(view: object) -> bool:
    return is_model_view(view) and getattr(view, "__name__", "") == "index_view"


def is_list_page(context: Mapping[str, Any]) -> bool:
    return {"admin_view", "data", "page", "num_pages", "page_size"} <= context.keys()


def next_page(context: Mapping[str, Any], names: Collection[str] | None) -> int | None:
    """The page after the one that a list view's template shows. Its pages count from 0.

    :param names: The variables that the agent gets, or ``None`` if it gets the whole page.
    """
    if names is not None and "data" not in names:
        return None
    page, pages = int(context["page"]), context["num_pages"]
    # With its simple pager, Flask-Admin does not count the rows.
    has_more = len(context["data"]) == context["page_size"] if pages is None else page + 1 < pages
    return page + 1 if has_more else None


def is_upload(field: object) -> bool:
    """Whether this is a ``FileUploadField``, which descends from WTForms' ``StringField``."""
    return any(base.__module__ == "flask_admin.form.upload" for base in type(field).__mro__)


def is_extra_button(name: str) -> bool:
    """Whether a button with this name saves as "Save" does, and only leads to another page."""
    return name in ("_add_another", "_continue_editing")
