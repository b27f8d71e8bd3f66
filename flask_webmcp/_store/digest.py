"""Hashes that tie a record to its call, so that ids and input are not stored in the clear."""

from __future__ import annotations

import hashlib
import hmac
import json


def key_for(kind: str, secret: str) -> str:
    """Return the key of the record that belongs to ``secret``, such as a call's id."""
    return f"{kind}:{hashlib.sha256(secret.encode()).hexdigest()}"


def fingerprint(secret: str, *facts: object) -> str:
    """Hash ``facts``, such as the user, the tool and the input.

    The hash is keyed by a secret that is never stored. Someone who reads the store therefore
    cannot find a password in the input by trying guesses.
    """
    text = json.dumps(facts, default=str, sort_keys=True)
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()
