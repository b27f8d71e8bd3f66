"""Flask-WTF's CSRF protection, where the app has it."""

from __future__ import annotations

import sys

from flask import Flask


def is_protected(app: Flask) -> bool:
    return "csrf" in app.extensions and bool(app.config.get("WTF_CSRF_ENABLED", True))


def header_name(app: Flask) -> str:
    names = app.config.get("WTF_CSRF_HEADERS") or ["X-CSRFToken"]
    return str(names[0])


def token() -> str:
    from flask_wtf.csrf import generate_csrf

    return str(generate_csrf())


def is_refusal(error: Exception | None) -> bool:
    module = sys.modules.get("flask_wtf.csrf")
    return module is not None and isinstance(error, module.CSRFError)
