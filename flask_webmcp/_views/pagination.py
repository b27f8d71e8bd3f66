"""See that a view's reply is one page of a list, and which page follows it."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from werkzeug.wrappers import Response

from .._integrations import apiflask, flask_admin, flask_smorest, flask_sqlalchemy
from .._protocol import Json
from .._source import names_in
from .readers import json_of, text_of

#: What may be a URL: in an attribute, in a JSON string or in a ``Link`` header.
_QUOTED = re.compile(r"""["'<]([^\s"'<>]+)""")
#: A pager's last page often keeps its link to the next, and only greys it out.
_DISABLED_LINK = re.compile(r"<\w+\s[^<>]{0,200}\bdisabled\b[^<>]{0,500}>(\s*<a\s[^<>]*>)?")
#: What apps call the number of rows before a page, and the row or the token at which it begins.
_OFFSET_NAMES = ("offset", "skip", "start")
_CURSOR_NAMES = ("after", "before", "cursor")


class NextPage(NamedTuple):
    #: The page's number or its offset. A cursor has neither, and may as well lead back.
    number: int | None
    #: Whether only a link says that there is such a page.
    is_link: bool = False
    #: The link's parameter, if it is an offset or a cursor.
    parameter: str | None = None

    def is_not_after(self, page: int) -> bool:
        return self.parameter is None and self.number is not None and self.number <= page


def is_paginated(view: Callable[..., Any]) -> bool:
    """Whether a view shows that it has pages before it is ever called."""
    return flask_admin.is_list_view(view) or "paginate" in names_in(view)


def has_pagination(variables: Json) -> bool:
    is_admins = flask_admin.is_list_page(variables)
    return is_admins or any(map(flask_sqlalchemy.is_pagination, variables.values()))


def next_page_of_json(response: Response) -> int | None:
    return flask_smorest.next_page(response) or apiflask.next_page(json_of(response))


def next_page_of_template(variables: Json, names: Collection[str] | None) -> int | None:
    """The next page's number, if there is one.

    :param names: The variables that the agent gets, or ``None`` if it gets the page's text.
    """
    if flask_admin.is_list_page(variables):
        return flask_admin.next_page(variables, names)
    paginations = [value for value in variables.values() if flask_sqlalchemy.is_pagination(value)]
    if names is not None:
        given = [variables.get(name) for name in names]
        paginations = [found for found in paginations if any(_shows(v, found) for v in given)]
    return next(filter(None, map(flask_sqlalchemy.next_page, paginations)), None)


def _shows(value: object, pagination: Any) -> bool:
    """Whether a variable is the pagination, or a list with one entry for each of its items."""
    return value is pagination or (type(value) is list and len(value) == len(pagination.items))


class Links:
    """The links in the reply to ``url``."""

    def __init__(self, response: Response, url: str) -> None:
        self._url = url
        self._own_path, _, query = url.partition("?")
        self._own_query = parse_qs(query)
        body = _DISABLED_LINK.sub("", text_of(response))
        self._texts = set(_QUOTED.findall(f"{response.headers.get('Link', '')} {body}"))

    def has_path(self, path: str) -> bool:
        return any(True for _ in self._queries(path, ""))

    def values_of(self, name: str) -> set[str]:
        """What the links to the reply's own path give for a parameter."""
        queries = self._queries(self._own_path, f"{name}=")
        return {value for query in queries for value in query.get(name, ())}

    def by_offset_or_cursor(self) -> NextPage | None:
        for name in _OFFSET_NAMES:
            own = max(_numbers(self._own_query.get(name, ())), default=0)
            if later := [offset for offset in _numbers(self.values_of(name)) if offset > own]:
                return NextPage(min(later), is_link=True, parameter=name)
        for name in _CURSOR_NAMES:
            if self.values_of(name).difference(self._own_query.get(name, ())):
                return NextPage(None, is_link=True, parameter=name)
        return None

    def _queries(self, path: str, word: str) -> Iterator[dict[str, list[str]]]:
        """The query of each link to this path. Only a text that has ``word`` is worth parsing."""
        for text in (text for text in self._texts if word in text):
            with suppress(ValueError):
                link = urlsplit(urljoin(self._url, html.unescape(text)))
                if unquote(link.path) == unquote(path):
                    yield parse_qs(link.query)


def _numbers(texts: Collection[str]) -> list[int]:
    return [int(text) for text in texts if re.fullmatch(r"[0-9]{1,9}", text)]
