"""Flask-Login, where the app has it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flask import Flask, current_app, request

from .flask_internals import behind_proxy

_LAST_USER_KEY = "flask_webmcp.last_user"


def is_used() -> bool:
    return _manager() is not None


def user_id() -> Any:
    """The id of the user who is signed in, or ``None``."""
    if _manager() is None:
        return None
    from flask_login import current_user

    user = behind_proxy(current_user)
    try:
        found = user.get_id() if user.is_authenticated else None
    except Exception:
        # The user's row cannot be read once a view has caught a database error.
        earlier, found = request.environ.get(_LAST_USER_KEY, (None, None))
        if earlier is not user:
            raise
    request.environ[_LAST_USER_KEY] = user, found
    return found


def sign_in(id: str) -> bool:
    """Put a user into this request's session. Tell whether the app has such an active user."""
    from flask_login import login_user

    load = _manager().user_callback
    user = load(id) if load else None
    return user is not None and bool(login_user(user))


def on_refusal(app: Flask, receiver: Callable[..., None]) -> None:
    """Have ``receiver`` called when Flask-Login turns someone away. It is safe to repeat."""
    if hasattr(app, "login_manager"):
        from flask_login import user_needs_refresh, user_unauthorized

        user_unauthorized.connect(receiver)
        user_needs_refresh.connect(receiver)


def login_view() -> str | None:
    """An endpoint or a URL."""
    manager = _manager()
    if manager is None:
        return None
    view: str | None = manager.blueprint_login_views.get(request.blueprint, manager.login_view)
    return view


def refresh_view() -> str | None:
    """Where ``fresh_login_required`` sends people to sign in again."""
    view: str | None = getattr(_manager(), "refresh_view", None)
    return view


def _manager() -> Any:
    return getattr(current_app, "login_manager", None)
