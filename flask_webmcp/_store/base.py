"""The interface of the SQLite and Redis stores, and the hashes that stand for secrets there."""

from __future__ import annotations

import hashlib
import hmac
import json
from typing import NamedTuple, Protocol

#: The version of the table, the keys and the records. Changing it needs a migration.
FORMAT_VERSION = 1
#: How many seconds to wait for a store before it counts as down.
TIMEOUT = 3
#: How many bytes one visitor may store with one lifetime, within that lifetime.
ALLOWANCE = 16 * 1024 * 1024
#: About what a record takes beyond its value, for its key and its indexes.
_OVERHEAD = 200


class StoreError(Exception):
    """The store is down, locked, full or not writable."""


class AllowanceSpent(StoreError):
    """A total has no room for a charge, as when a visitor has stored as much as one may."""


class Store(Protocol):
    """Values that expire. Each method is atomic across workers, and may raise :exc:`StoreError`.

    What is stored for a ``visitor`` counts towards their :data:`ALLOWANCE`. ``add`` stops short of
    that, which leaves room for the answers of the calls that it has let run.
    """

    def get(self, key: str) -> bytes | None:
        """Return the key's value, or ``None`` if it has none."""

    def put(self, key: str, value: bytes, seconds: int, visitor: str = "") -> None:
        """Store the value for this many seconds, in place of any other."""

    def add(self, key: str, value: bytes, seconds: int, visitor: str = "") -> bytes | None:
        """Store the value and return ``None``, or return the value that the key already has.

        If this raises, the store takes back the value in case it was stored after all. The value
        must be unique to this attempt, so that another worker's is never mistaken for it.
        """

    def take(self, key: str) -> bytes | None:
        """Remove the key, and return the value that it had."""

    def charge(self, charge: Charge, seconds: int) -> None:
        """Add to a total, or raise :exc:`AllowanceSpent` if it would pass its limit.

        The size may be negative. The total expires this many seconds after its first charge.
        """

    def check(self) -> None:
        """Raise :exc:`StoreError` unless a write could be recorded now. Leave nothing behind."""


def key_for(kind: str, secret: str) -> str:
    """Return the key of the record that belongs to ``secret``, such as a call's id."""
    return f"{kind}:{hashlib.sha256(secret.encode()).hexdigest()}"


class Charge(NamedTuple):
    """What is added to a total, such as a visitor's bytes, and the most that this may then be."""

    key: str
    size: int
    limit: int


def charge_for(visitor: str, value: bytes, seconds: int, *, is_claim: bool) -> Charge | None:
    """The total expires ``seconds`` after its first value, so it follows what the visitor holds."""
    limit = ALLOWANCE * 7 // 8 if is_claim else ALLOWANCE
    key = key_for("total", f"{seconds} {visitor}")
    return Charge(key, len(value) + _OVERHEAD, limit) if visitor else None


def fingerprint(secret: str, *facts: object) -> str:
    """Hash ``facts``, such as the user, the tool and the input.

    The hash is keyed by a secret that is never stored. Someone who reads the store therefore
    cannot find a password in the input by trying guesses.
    """
    text = json.dumps(facts, default=str, sort_keys=True)
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def cipher(content: bytes, key: str) -> bytes:
    """Encipher or decipher. The key is used once and never stored, so the store cannot be read."""
    stream = hashlib.shake_256(key.encode()).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream)).to_bytes(len(content))
