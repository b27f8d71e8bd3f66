"""Short-lived records that all workers share: claims, results and approvals."""

from __future__ import annotations

from pathlib import Path

from .base import Store, StoreError
from .sqlite import SQLiteStore

__all__ = ["Store", "StoreError", "open_store"]


def open_store(url: str | None, instance_path: str) -> Store:
    """Return the store that ``url`` names. No file or connection is opened until it is used."""
    scheme, _, path = (url or "sqlite:///webmcp.sqlite3").partition("://")
    if scheme == "sqlite" and path.startswith("/") and path not in ("/", "/:memory:"):
        return SQLiteStore(Path(instance_path, path[1:]))
    if url and scheme in ("redis", "rediss", "unix"):
        try:
            from .redis import RedisStore
        except ImportError as error:
            raise RuntimeError(
                "'WEBMCP_STORE_URL' names Redis, but the package 'redis' is not installed."
                " Run: pip install redis"
            ) from error
        return RedisStore(url)
    raise ValueError(
        "'WEBMCP_STORE_URL' must name a store that workers can share: 'sqlite:///file.sqlite3' in"
        " the instance folder, 'sqlite:////absolute/file.sqlite3' or 'redis://host:6379/0'."
    )
