"""Flask-Talisman, where the app has it."""

from __future__ import annotations

from flask import request


def nonce() -> str | None:
    return getattr(request, "csp_nonce", None)
