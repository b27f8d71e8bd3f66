"""Read whether a reply is one page of several."""

from __future__ import annotations

from collections.abc import Collection

from flask import Response

from ..._envelope import Json
from ..._integrations import apiflask, flask_admin, flask_smorest, flask_sqlalchemy
from . import json_body


def next_page(response: Response, variables: Json | None, read: Collection[str]) -> int | None:
    """The next page's number, if there is one.

    :param variables: The template's variables, if the agent's data comes from the page.
    :param read: The names of those that the agent gets.
    """
    if response.is_json:
        return flask_smorest.next_page(response) or apiflask.next_page(json_body.read(response))
    if variables is None:
        return None
    paginations = [value for value in variables.values() if flask_sqlalchemy.is_pagination(value)]
    # A page may have a second list beside the one that the agent asked for.
    given = {id(variables.get(name)) for name in read}
    wanted = [found for found in paginations if not given.isdisjoint((id(found), id(found.items)))]
    pages = map(flask_sqlalchemy.next_page, wanted or paginations)
    return next(filter(None, pages), None) or flask_admin.next_page(variables)
