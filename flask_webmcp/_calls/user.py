"""Who makes a call: by the app's own function, by Flask-Login, or by the session."""

from __future__ import annotations

import base64
import datetime
import ipaddress
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from flask import current_app, request, session

from .. import _protocol
from .._integrations import flask_login
from .._protocol import Json
from .._store.base import fingerprint

#: Where apps without Flask-Login keep their user. The first of these that has a value counts.
_SESSION_KEYS = ("user_id", "user", "username")
#: Such a value may be a whole profile, with tokens that change. Then one of these names the user.
_PROFILE_KEYS = ("id", "user_id", "sub", "username", "login", "email", "name")
#: Other keys under which a session may name its user, or say that it has one.
_PERSONAL_KEY = re.compile(
    r"""(current_?|auth_?|is_?|logged_?in_?)?
    (id|uid|user|account|member|customer|admin|staff|profile|email|login|logged_?in|authenticated)
    (_?(id|name|email))?""",
    re.IGNORECASE | re.VERBOSE,
)
#: Cookies that hold a login of their own, as Flask-JWT-Extended's does.
_LOGIN_COOKIE = re.compile(
    r"(__host-|__secure-)?(auth|jwt|(access|auth|id|jwt)?[_-]?token(_cookie)?)", re.IGNORECASE
)
#: Cookies that change by themselves and name nobody: those of CSRF, analytics and load balancers.
_IMPERSONAL_COOKIE = re.compile(r"[cx]srf|^(_ga$|_ga_|_gat|_gid$|_pk_|__cf_bm$|awsalb)", re.I)
#: The claims by which a JWT names its user. An "id" comes last, as it may be the token's own.
_CLAIMS = ("sub", "user_id", "username", "email", "id")
#: Begins a tag that was made from such a token.
_FROM_TOKEN = "token-"


def user_id(stored: Mapping[str, Any] = session) -> Any:
    """The id of the user who is signed in, or ``None`` if we know of none.

    :param stored: The session's content.
    """
    if _has_own_means():
        return _stated_id()
    for key in _SESSION_KEYS:
        value = stored.get(key)
        for found in map(value.get, _PROFILE_KEYS) if isinstance(value, Mapping) else [value]:
            if type(found) in (str, int, UUID) and found != "":
                return found
    return None


def user_tag() -> str:
    """Tells one user from another without giving their id away. It is empty for a visitor."""
    try:
        found = user_id()
    except (AttributeError, NotImplementedError):
        found = None  # A user from Flask-Login's request_loader need not have an id.
    return "" if found is None else _tag("webmcp user", found)


def page_tag() -> str:
    """The tag for a page. Reading a session that is not there would make caches vary by cookie."""
    has_session = current_app.config["SESSION_COOKIE_NAME"] in request.cookies
    try:
        return user_tag() if has_session or _has_own_means() else ""
    except Exception as error:
        # A view that has caught a database error must still be able to show its page.
        current_app.logger.warning("The page does not know its user, whose id raised %r.", error)
        return ""


def token_tag() -> str:
    """Tells apart the holders of JWTs in a login's own cookie. It is empty if there is none.

    No signature is checked, so this may refuse a write and must never grant anything.
    """
    cookies = () if _has_own_means() else request.cookies.items()
    renamed = current_app.config.get("JWT_ACCESS_COOKIE_NAME")
    tokens = (value for name, value in cookies if name == renamed or _LOGIN_COOKIE.fullmatch(name))
    subjects = sorted(set(filter(None, map(_subject_of, tokens))))
    return _FROM_TOKEN + _tag("webmcp token", subjects) if subjects else ""


def is_pages_user(shown: str, tag: str) -> bool:
    """Whether a page with the tag ``shown`` may write as this request's user, who has ``tag``."""
    if shown.startswith(_FROM_TOKEN):
        # The cookie's path may keep it from this request. Then the app's own guard decides.
        return token_tag() in ("", shown)
    return shown in ("", tag)


def occupant() -> str:
    """Whose chat and call log a tab holds. It is empty for nobody.

    A false change of user only costs a chat. So where we know of no user, any entry of the session
    that may name one counts, and so do a login's own cookie and HTTP authentication.
    """
    if (tag := page_tag()) or _has_own_means():
        return tag
    has_session = current_app.config["SESSION_COOKIE_NAME"] in request.cookies
    entries = dict(session) if has_session else {}
    names = {key: value for key, value in entries.items() if value and _PERSONAL_KEY.fullmatch(key)}
    if names and all(value is True for value in names.values()):
        # A flag is the same for everyone, so any other plain entry may be the name.
        plain = _lasting_entries(entries).items()
        names |= {key: value for key, value in plain if type(value) in (str, int, UUID)}
    account = request.authorization.username if request.authorization else request.remote_user
    cookies = request.cookies.items()
    tokens = {name: value for name, value in cookies if value and _LOGIN_COOKIE.fullmatch(name)}
    facts = [names, tokens, account]
    return _tag("webmcp occupant", facts) if any(facts) else ""


def visitor() -> str:
    """Whose allowance in the store this request spends. Anyone can drop a cookie."""
    return user_tag() or _tag("webmcp address", _network(request.remote_addr or ""))


def approver(stored: Json) -> list[Any]:
    """Whom an approval is for. Stored fingerprints depend on this list's form.

    Unless the app states its user, any entry of the session may name them. So all of those count,
    except the kinds that change by themselves.
    """
    if (found := _stated_id()) is not None:
        return [found]
    return [_lasting_entries(stored), request.headers.get("Authorization")]


def owner(stored: Json) -> list[Any]:
    """Whom a recorded result is for. If we know of no user, a cookie may name one too."""
    if user_id(stored) is not None:
        return approver(stored)
    known = (current_app.config["SESSION_COOKIE_NAME"], _protocol.LANDING_COOKIE)
    cookies = {
        name: value
        for name, value in request.cookies.items()
        if name not in known and not _IMPERSONAL_COOKIE.search(name)
    }
    return [*approver(stored), cookies]


def _lasting_entries(stored: Json) -> Json:
    return {
        key: value
        for key, value in stored.items()
        if not key.startswith("_")
        and "csrf" not in key.lower()
        and not isinstance(value, float | datetime.date)
    }


def _subject_of(token: str) -> str | None:
    with suppress(ValueError, IndexError, AttributeError, RecursionError):
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return next((repr(claims[key]) for key in _CLAIMS if claims.get(key) is not None), None)
    return None


def _has_own_means() -> bool:
    return current_app.config["WEBMCP_USER"] is not None or flask_login.is_used()


def _stated_id() -> Any:
    if (function := current_app.config["WEBMCP_USER"]) is None:
        return flask_login.user_id()
    try:
        return current_app.ensure_sync(function)()
    except Exception as error:
        # Token libraries raise for a token that is missing or has expired.
        current_app.logger.info("'WEBMCP_USER' raised %r, so nobody counts as signed in.", error)
        return None


def _tag(kind: str, value: object) -> str:
    return fingerprint(repr(current_app.secret_key), kind, value)[:16]


def _network(address: str) -> str:
    """The address, or for IPv6 the network, since one machine may have all of it."""
    with suppress(ValueError):
        if ipaddress.IPv6Address(address).ipv4_mapped is None:
            return str(ipaddress.IPv6Network((address, 64), strict=False))
    return address
