"""See that a view's reply is one page of a list, and which page follows it."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from werkzeug.wrappers import Response

from .._integrations import apiflask, flask_admin, flask_smorest, flask_sqlalchemy
from .._protocol import Json
from .._source import names_in
from .readers import json_of, text_of

#: What may be a URL: in an attribute, in a JSON string or in a ``Link`` header.
_QUOTED = re.compile(r"""["'<]([^\s"'<>]+)""")
#: A pager's last page often keeps its link to the next, and only greys it out.
_DISABLED_LINK = re.compile(r"<\w+\s[^<>]{0,200}\bdisabled\b[^<>]{0,500}>(\s*<a\s[^<>]*>)?")


class NextPage(NamedTuple):
    number: int
    #: Whether only a link says that there is such a page.
    is_link: bool = False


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


def links_to(response: Response, url: str, path: str, query: dict[str, int]) -> bool:
    """Whether the reply to ``url`` has a link to this path, with at least this query."""
    pairs = {f"{name}={value}" for name, value in query.items()}
    body = _DISABLED_LINK.sub("", text_of(response))
    for text in set(_QUOTED.findall(f"{response.headers.get('Link', '')} {body}")):
        if all(pair in text for pair in pairs):
            with suppress(ValueError):
                link = urlsplit(urljoin(url, html.unescape(text)))
                if unquote(link.path) == unquote(path) and pairs <= set(link.query.split("&")):
                    return True
    return False
