"""What a store must do."""

from __future__ import annotations

from typing import Protocol

#: Of the table, the keys and the records in them. A change needs a migration.
FORMAT_VERSION = 1
#: Seconds to wait for a store before it counts as down.
TIMEOUT = 3


class StoreError(Exception):
    """The store is down, locked, full or not writable."""


class Store(Protocol):
    """Each operation is atomic across workers, and may raise :exc:`StoreError`."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes, seconds: int) -> None: ...

    def add(self, key: str, value: bytes, seconds: int) -> bytes | None:
        """Put the value unless the key has one. Give the one it had."""

    def take(self, key: str) -> bytes | None:
        """Remove the key, and give the value it had."""
