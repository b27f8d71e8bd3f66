"""Read whether a reply is one page of several."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from flask import Response

from ..._envelope import Json
from ..._integrations import apiflask, flask_admin, flask_smorest, flask_sqlalchemy
from . import json_body


def next_page_of_json(response: Response) -> int | None:
    return flask_smorest.next_page(response) or apiflask.next_page(json_body.read(response))


def next_page_of_template(variables: Json, names: Collection[str] | None) -> int | None:
    """The next page's number, if there is one.

    :param names: The variables that the agent gets, or ``None`` if it gets the page's text.
    """
    paginations = [value for value in variables.values() if flask_sqlalchemy.is_pagination(value)]
    if names is not None:
        given = [variables.get(name) for name in names]
        paginations = [found for found in paginations if any(_shows(v, found) for v in given)]
    pages = map(flask_sqlalchemy.next_page, paginations)
    return next(filter(None, pages), None) or flask_admin.next_page(variables, names)


def _shows(value: object, pagination: Any) -> bool:
    """Whether a variable is the pagination, or a list with one entry for each of its items."""
    return value is pagination or (type(value) is list and len(value) == len(pagination.items))
