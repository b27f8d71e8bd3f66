"""Where people sign in: by ``WEBMCP_LOGIN_VIEW``, by Flask-Login, or by the view's name."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from flask import current_app, request, session, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BuildError

from .._integrations import flask_login
from .._protocol import local_path

#: If the app names no login view, it is a path or an endpoint with this ending.
_LOGIN = re.compile(r"(^|[/._-])(log|sign)[_-]?(in|on)(\.\w+)?/?$", re.IGNORECASE)


def login_url() -> str | None:
    """The login view, leading back to the person's page."""
    if (url := _url_of(_login_view())) is None or (page := _persons_page()) is None:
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


def persons_endpoint() -> str:
    """The endpoint of the page on which the call was made, or nothing if that is not known."""
    return _endpoint_at(unquote((_persons_page() or "").partition("?")[0]))


def _url_of(view: str | None) -> str | None:
    """The URL of a view that is named by its endpoint or by its URL."""
    if not view or view.startswith(("/", "http://", "https://")):
        return view or None
    try:
        return url_for(view)
    except BuildError:
        return None


def _login_view() -> str | None:
    return current_app.config["WEBMCP_LOGIN_VIEW"] or flask_login.login_view()


def _is_login_view(path: str) -> bool:
    endpoint = _endpoint_at(path)
    paths = (path.rstrip("/"), path.removeprefix(request.script_root).rstrip("/"))
    for view in filter(None, (_login_view(), flask_login.refresh_view())):
        if view == endpoint or ((url := _url_of(view)) and urlsplit(url).path.rstrip("/") in paths):
            return True
    return _login_view() is None and bool(_LOGIN.search(path) or _LOGIN.search(endpoint))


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
