"""Flask-SQLAlchemy, where the app has it."""

from __future__ import annotations

import sys
from typing import Any


def is_pagination(value: object) -> bool:
    module = sys.modules.get("flask_sqlalchemy.pagination")
    # isinstance() would ask a proxy such as current_user for its class, and so load it.
    return module is not None and issubclass(type(value), module.Pagination)


def next_page(pagination: Any) -> int | None:
    if pagination.total is None:
        # The rows were not counted, so a full page may have another after it.
        return pagination.page + 1 if len(pagination.items) == pagination.per_page else None
    number: int | None = pagination.next_num
    return number
