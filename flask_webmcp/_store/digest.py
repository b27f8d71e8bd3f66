"""Tie a record in the store to what it was made for, without storing that."""

from __future__ import annotations

import hashlib
import hmac
import json


def key_for(kind: str, secret: str) -> str:
    return f"{kind}:{hashlib.sha256(secret.encode()).hexdigest()}"


def fingerprint(secret: str, *facts: object) -> str:
    """Keyed by a secret that is never stored, so the store cannot be searched for a password."""
    text = json.dumps(facts, default=str, sort_keys=True)
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()
