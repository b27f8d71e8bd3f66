"""The options by which a command signs in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click
from flask import Flask

from ..testing._visitor import CannotSignIn, Visitor

F = TypeVar("F", bound=Callable[..., Any])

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
        return Visitor(app, user, cookies)
    except CannotSignIn as error:
        raise click.UsageError(str(error)) from error
