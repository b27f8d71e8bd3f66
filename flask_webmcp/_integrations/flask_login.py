"""Flask-Login, where the app has it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from flask import Flask, current_app, request, session, url_for
from werkzeug.routing import BuildError

from .._store.base import fingerprint


def user_id() -> Any:
    """The id of the user who is signed in, or ``None``."""
    if _manager() is None:
        return None
    from flask_login import current_user

    return current_user.get_id() if current_user.is_authenticated else None


def user_tag() -> str:
    """Tells one user from another without giving their id away. It is empty for a visitor."""
    try:
        found = user_id()
    except (AttributeError, NotImplementedError):
        found = None  # A user from a request_loader need not have an id.
    if found is None:
        return ""
    return fingerprint(repr(current_app.secret_key), "webmcp user", found)[:16]


def has_user_changed(session_before: Mapping[str, Any]) -> bool:
    return _manager() is not None and session_before.get("_user_id") != session.get("_user_id")


def on_refusal(app: Flask, receiver: Callable[..., None]) -> None:
    """Have ``receiver`` called when Flask-Login turns someone away. It is safe to repeat."""
    if hasattr(app, "login_manager"):
        from flask_login import user_needs_refresh, user_unauthorized

        user_unauthorized.connect(receiver)
        user_needs_refresh.connect(receiver)


def login_url() -> str | None:
    manager = _manager()
    return manager and _url(
        manager.blueprint_login_views.get(request.blueprint, manager.login_view)
    )


def refresh_url() -> str | None:
    """Where ``fresh_login_required`` sends people to sign in again."""
    manager = _manager()
    return manager and _url(manager.refresh_view)


def _manager() -> Any:
    return getattr(current_app, "login_manager", None)


def _url(view: str | None) -> str | None:
    if not view or view.startswith(("/", "http://", "https://")):
        return view or None
    try:
        return url_for(view)
    except BuildError:
        return None
