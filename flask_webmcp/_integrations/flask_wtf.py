"""Flask-WTF, where the app has it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, current_app, g, request


def header_name(app: Flask) -> str | None:
    """The header in which ``CSRFProtect`` takes its token, if it guards this app."""
    if "csrf" not in app.extensions or not app.config.get("WTF_CSRF_ENABLED", True):
        return None
    return str((app.config.get("WTF_CSRF_HEADERS") or ["X-CSRFToken"])[0])


def exempt(app: Flask, view: object) -> None:
    if header_name(app):
        app.extensions["csrf"].exempt(view)


def token() -> str:
    from flask_wtf.csrf import generate_csrf

    return str(generate_csrf())


def is_refusal(error: Exception | None) -> bool:
    module = sys.modules.get("flask_wtf.csrf")
    return module is not None and isinstance(error, module.CSRFError)


@contextmanager
def blank_forms(*, with_token: bool) -> Iterator[None]:
    """Keep a ``FlaskForm`` that is made in this block from reading the request's body.

    :param with_token: If false, also keep it from making a CSRF token, which sets a cookie.
    """
    method, request.method = request.method, "GET"
    name = current_app.config.get("WTF_CSRF_FIELD_NAME", "csrf_token")
    # Flask-WTF makes a token only if ``g`` has none.
    uses_stand_in = not with_token and name not in g
    if uses_stand_in:
        setattr(g, name, "")
    try:
        yield
    finally:
        request.method = method
        if uses_stand_in:
            g.pop(name)


def allowed_extensions(validators: Iterable[Any]) -> list[str]:
    """The file extensions that a ``FileAllowed`` validator lists."""
    listed = (getattr(validator, "upload_set", None) for validator in validators)
    return [name for names in listed if isinstance(names, list | tuple | set) for name in names]
