"""Who is signed in, and where people sign in: by Flask-Login or by the app's own means."""

from __future__ import annotations

import datetime
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from flask import current_app, request, session
from werkzeug.exceptions import HTTPException

from .._integrations import flask_login
from .._protocol import Json, local_path

#: Without Flask-Login's ``login_view``, a path or an endpoint with this ending is the login view.
_LOGIN = re.compile(r"(^|[/._-])(log|sign)[_-]?(in|on)(\.\w+)?/?$", re.IGNORECASE)


def identity(stored: Json) -> list[Any]:
    """What tells this user from another, given the session's content.

    Without Flask-Login any entry of the session may name the user, so all of them count, except
    the kinds that change by themselves. Stored fingerprints depend on this list's form.
    """
    if (user_id := flask_login.user_id()) is not None:
        return [user_id]
    entries = {
        key: value
        for key, value in stored.items()
        if not key.startswith("_")
        and "csrf" not in key.lower()
        and not isinstance(value, float | datetime.date)
    }
    return [entries, request.headers.get("Authorization")]


def login_url() -> str | None:
    """Flask-Login's login view, leading back to the person's page."""
    if (url := flask_login.login_url()) is None or (page := _persons_page()) is None:
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'next': page})}"


def as_login_url(location: str) -> str | None:
    """A redirect's target if it is the login view, changed to lead back to the person's page."""
    target = urlsplit(location)
    if not _is_login_view(target.path):
        return None
    page = _persons_page() or request.script_root + "/"
    if _is_this_call(session.get("next")):
        session["next"] = page
    query = [(key, page if _is_this_call(url) else url) for key, url in parse_qsl(target.query)]
    return target._replace(query=urlencode(query)).geturl()


def leads_back(location: str) -> bool:
    """Whether a redirect asks to come back to this request, as a guard's does."""
    return any(_is_this_call(url) for _, url in parse_qsl(urlsplit(location).query))


def _is_login_view(path: str) -> bool:
    login_view, refresh_view = flask_login.login_url(), flask_login.refresh_url()
    if any(url and urlsplit(url).path == path for url in (login_view, refresh_view)):
        return True
    return login_view is None and bool(_LOGIN.search(path) or _LOGIN.search(_endpoint_at(path)))


def _endpoint_at(path: str) -> str:
    adapter = current_app.create_url_adapter(request)
    try:
        return adapter.match(path.removeprefix(request.script_root), "GET")[0] if adapter else ""
    except HTTPException:
        return ""


def _persons_page() -> str | None:
    return local_path(request.referrer, request)


def _is_this_call(url: object) -> bool:
    path = local_path(url, request) if isinstance(url, str) else None
    here = (request.path, request.script_root + request.path)
    return path is not None and unquote(path.partition("?")[0]) in here
