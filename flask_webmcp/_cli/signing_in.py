"""The options by which a command signs in."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import click
from flask import Flask

from .._calls.user import user_id
from .._registry import registry_of
from ..testing._visitor import CannotSignIn, Visitor

F = TypeVar("F", bound=Callable[..., Any])

_NO_USER = (
    "No user is known by this cookie. If it has not expired, set 'WEBMCP_USER' to a function that"
    " gives the user's id, so that a page which is left open cannot write as the next user."
)

_USER = click.option("--user", metavar="ID", help="Sign this user in through Flask-Login.")
_COOKIE = click.option(
    "--cookie",
    "cookies",
    multiple=True,
    metavar="NAME=VALUE",
    help="Send this cookie, such as the session of a browser that is signed in.",
)


def sign_in_options(command: F) -> F:
    """Give a command the parameters ``user`` and ``cookies``."""
    return _USER(_COOKIE(command))


def visitor_of(app: Flask, user: str | None, cookies: tuple[str, ...]) -> Visitor:
    try:
        visitor = Visitor(app, user, cookies)
    except CannotSignIn as error:
        raise click.UsageError(str(error)) from error
    if cookies and registry_of(app).initialised:
        # An app's own loader may raise for a cookie, and its pages will then say so.
        with suppress(Exception), visitor.on_page():
            if user_id() is None:
                click.secho(_NO_USER, fg="yellow", err=True)
    return visitor
