"""The person as whom a command opens pages. Whoever they are, they are only their cookies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flask import Flask, request, session
from flask.testing import FlaskClient
from werkzeug.http import dump_cookie, parse_cookie

from .._integrations import flask_login


class CannotSignIn(Exception):
    pass


class Visitor:
    """:param user_id: Is signed in through Flask-Login.
    :param cookies: Each is ``name=value``, or a whole ``Cookie`` header.
    """

    def __init__(self, app: Flask, user_id: str | None = None, cookies: Iterable[str] = ()) -> None:
        self.app = app
        self._cookies: dict[str, str] = {}
        for text in cookies:
            self._add_cookies(text)
        if user_id is not None:
            self._sign_in(user_id)

    @property
    def is_anonymous(self) -> bool:
        return not self._cookies

    def client(self) -> FlaskClient:
        """A new browser, so that nothing which one page does to the session reaches the next."""
        client = self.app.test_client()
        with self.request():
            host = request.host.partition(":")[0]
        for name, value in self._cookies.items():
            client.set_cookie(name, value, domain=host)
        return client

    @contextmanager
    def request(self, url: str = "/") -> Iterator[None]:
        """The context of their GET of a URL. None of the app's functions has run in it yet."""
        pairs = (dump_cookie(name, value, path=None) for name, value in self._cookies.items())
        headers = {"Cookie": "; ".join(pairs)} if self._cookies else {}
        # Flask-Login ties a session to the address and the user agent, so those are the client's.
        environ = self.app.test_client().environ_base
        context = self.app.test_request_context(url, headers=headers, environ_base=environ)
        # The command's own app context would carry ``g`` from one request to the next.
        with _pushed(self.app.app_context()), _pushed(context):
            yield

    @contextmanager
    def on_page(self, url: str = "/") -> Iterator[None]:
        """The same, once ``before_request`` has loaded the user, if there is one."""
        with self.request(url):
            if not self.is_anonymous:
                self.app.preprocess_request()
            yield

    def _add_cookies(self, text: str) -> None:
        label, _, rest = text.partition(":")
        cookies = parse_cookie(rest if label.strip().lower() == "cookie" else text)
        if "=" not in text or not cookies:
            raise CannotSignIn("--cookie needs the cookie's name and its value: 'session=VALUE'.")
        self._cookies |= cookies.to_dict()

    def _sign_in(self, user_id: str) -> None:
        other_way = "Sign in with a browser, and give its cookie with --cookie 'session=VALUE'."
        with self.request():
            if not flask_login.is_used():
                raise CannotSignIn(f"--user needs Flask-Login, which this app lacks. {other_way}")
            try:
                is_signed_in = flask_login.sign_in(user_id)
            except Exception as error:
                raise CannotSignIn(
                    f"Signing in {user_id!r} raised {error!r}. {other_way}"
                ) from None
            response = self.app.response_class()
            self.app.session_interface.save_session(self.app, session, response)
        for header in response.headers.getlist("Set-Cookie"):
            self._add_cookies(header.partition(";")[0])
        if not is_signed_in:
            raise CannotSignIn(
                f"The app's user_loader gives no active user for {user_id!r}. Give the id as"
                f" get_id() writes it. Or the loader needs more than an id: {other_way}"
            )


@contextmanager
def _pushed(context: Any) -> Iterator[None]:
    context.push()
    try:
        yield
    finally:
        # A teardown function may close what ``before_request`` has not opened here, as ``g.db``.
        with suppress(AttributeError):
            context.pop()
