"""Who is signed in, and where people sign in: by Flask-Login or by the app's own means."""

from __future__ import annotations

import datetime
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from flask import current_app, request, session, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BuildError

from .._envelope import Json
from .._wire import local_path

_LOGIN = re.compile(r"(^|[/._-])(log|sign)[_-]?(in|on)(\.\w+)?/?$", re.IGNORECASE)


def identity(stored: Json) -> list[Any]:
    """What tells this user from another, given the session's content.

    Without Flask-Login any entry of the session may name the user, so all of them count, except
    the kinds that change by themselves.
    """
    if hasattr(current_app, "login_manager"):
        from flask_login import current_user

        if current_user.is_authenticated:
            return [current_user.get_id()]
    entries = {
        key: value
        for key, value in stored.items()
        if not key.startswith("_")
        and "csrf" not in key.lower()
        and not isinstance(value, float | datetime.date)
    }
    return [entries, request.headers.get("Authorization")]


def login_url() -> str | None:
    """Flask-Login's login view, leading back to the page."""
    if (url := _configured()) is None or (page := _page()) is None:
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'next': page})}"


def as_login_url(location: str) -> str | None:
    """A redirect's target if it is the login view, leading back to the page and not the call."""
    target = urlsplit(location)
    if configured := _configured():
        if target.path != urlsplit(configured).path:
            return None
    elif not (_LOGIN.search(target.path) or _LOGIN.search(_endpoint(target.path))):
        return None

    page = _page() or request.script_root + "/"
    if _is_this_call(session.get("next")):
        session["next"] = page
    query = [(key, page if _is_this_call(url) else url) for key, url in parse_qsl(target.query)]
    return target._replace(query=urlencode(query)).geturl()


def leads_back(location: str) -> bool:
    """Whether a redirect asks to come back to this request, as a guard's does."""
    return any(_is_this_call(url) for _, url in parse_qsl(urlsplit(location).query))


def _configured() -> str | None:
    manager: Any = getattr(current_app, "login_manager", None)
    view = manager and manager.blueprint_login_views.get(request.blueprint, manager.login_view)
    if not view or view.startswith(("/", "http://", "https://")):
        return view or None
    try:
        return url_for(view)
    except BuildError:
        return None


def _endpoint(path: str) -> str:
    adapter = current_app.create_url_adapter(request)
    try:
        return adapter.match(path.removeprefix(request.script_root), "GET")[0] if adapter else ""
    except HTTPException:
        return ""


def _page() -> str | None:
    return local_path(request.referrer, request)


def _is_this_call(url: object) -> bool:
    path = local_path(url, request) if isinstance(url, str) else None
    here = (request.path, request.script_root + request.path)
    return path is not None and unquote(path.partition("?")[0]) in here
