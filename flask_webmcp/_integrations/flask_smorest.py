"""flask-smorest, where the app has it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from werkzeug.wrappers import Response


def declared_input(view: object) -> Iterator[tuple[str, Any]]:
    """The location and the schema of each ``@blueprint.arguments`` and ``@blueprint.paginate``."""
    documentation = getattr(view, "_apidoc", {})
    declared = list(documentation.get("arguments", {}).get("parameters", ()))
    if "pagination" in documentation:
        declared.append(documentation["pagination"]["parameters"])
    for parameters in declared:
        yield parameters["in"], parameters["schema"]


def needs_etag(view: object, method: str) -> bool:
    """Whether ``@blueprint.etag`` refuses this request unless it has ``If-Match``."""
    return method in ("PUT", "PATCH", "DELETE") and "etag" in getattr(view, "_apidoc", {})


def next_page(response: Response) -> int | None:
    try:
        return int(json.loads(response.headers["X-Pagination"])["next_page"])
    except (KeyError, TypeError, ValueError):
        return None
