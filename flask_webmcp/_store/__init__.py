"""Short-lived records that all workers share: claims, results, approvals and conversations."""

from __future__ import annotations

from pathlib import Path

from .._settings import require_package
from .base import AllowanceSpent, Store, StoreError
from .sqlite import SQLiteStore

__all__ = ["AllowanceSpent", "Store", "StoreError", "open_store"]


def open_store(url: str | None, instance_path: str) -> Store:
    """Return the store that ``url`` names. No file or connection is opened until it is used."""
    scheme, _, path = (url or "sqlite:///webmcp.sqlite3").partition("://")
    if scheme == "sqlite" and path.startswith("/") and path not in ("/", "/:memory:"):
        return SQLiteStore(Path(instance_path, path[1:]))
    if url and scheme in ("redis", "rediss", "unix"):
        require_package("redis", "Redis in 'WEBMCP_STORE_URL'")
        from .redis import RedisStore

        return RedisStore(url)
    raise ValueError(
        "'WEBMCP_STORE_URL' must name a store that workers can share: 'sqlite:///file.sqlite3' in"
        " the instance folder, 'sqlite:////absolute/file.sqlite3' or 'redis://host:6379/0'."
    )
