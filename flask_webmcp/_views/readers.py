"""Read a view's data and outcome from its reply, its template's variables and its flashes."""

from __future__ import annotations

import html
import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from flask import current_app
from pydantic import AliasChoices, AliasPath
from werkzeug.local import LocalProxy
from werkzeug.wrappers import Response

from .._calls.call import Flash
from .._envelope import SUCCESSES, failure
from .._integrations import apiflask, flask_admin, flask_smorest, flask_sqlalchemy
from .._integrations.marshmallow import ERROR_LOCATIONS
from .._protocol import Envelope, Json
from .._schema import MASK, Output

#: Unless the app says what they mean, these categories put a success in doubt.
_ERROR_CATEGORIES = ("error", "danger", "warning")
#: When flashes disagree, the status that comes last here wins. All other failures come between.
_RANKS = {"ok": 0, "empty": 1, "partial": 2, "submitted": 3, "unknown_outcome": 5}

_TAG = re.compile(r"<[^<>]*>")

#: JSON-LD that describes the site, and so says nothing about a request.
_SITE_WIDE = ("WebSite", "Organization", "BreadcrumbList", "SiteNavigationElement")
#: JSON-LD that a page carries for search engines, whether or not it took a form.
_CONTENT = re.compile(r"Product|Article|Posting|Page|Recipe|Event|Person|Business|ItemList")


def json_of(response: Response) -> Any:
    if not response.is_json or response.content_encoding:
        return None
    response.direct_passthrough = False
    return response.get_json(silent=True)


def field_errors(body: Any, parameters: Collection[str]) -> dict[str, str]:
    """A refusal's messages by dotted path. They are under one of the usual keys, or at the top."""
    if not isinstance(body, dict):
        return {}
    grouped = (body.get(key) for key in ("errors", "fields", "detail", "message", "messages"))
    found = next((value for value in grouped if isinstance(value, dict)), None)
    if found is None:
        found = {k: v for k, v in body.items() if k in parameters and isinstance(v, list | dict)}
    fields: dict[str, str] = {}
    for name, messages in found.items():
        is_location = (
            name in ERROR_LOCATIONS and name not in parameters and isinstance(messages, dict)
        )
        fields |= dict(_flatten(messages, () if is_location else (name,)))
    return fields


def reports_failure(data: Any) -> bool:
    """Whether a write's JSON says that it did not work, although it came with a 200.

    This can only withhold ``ok``. A read is never judged so, since its data may be about anything.
    """
    if not isinstance(data, dict):
        return False
    return (
        bool(data.get("error") or data.get("errors"))
        or any(str(data.get(key)).lower() in ("false", "0") for key in ("ok", "success"))
        or any(
            str(data.get(key)).lower().startswith(("error", "fail")) for key in ("status", "result")
        )
    )


def _flatten(messages: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            yield from _flatten(inner, (*path, name))
        return
    listed = messages if isinstance(messages, list) else [messages]
    for index, item in enumerate(listed):
        if isinstance(item, dict | list):
            yield from _flatten(item, (*path, str(index)))
    if texts := [str(item) for item in listed if not isinstance(item, dict | list)]:
        # Marshmallow files what concerns a whole object under "_schema".
        yield ".".join(part for part in path if part != "_schema"), " ".join(texts)


class ModelReader:
    def __init__(self, model: Any, tool_name: str) -> None:
        self._output = Output(model, tool_name)
        #: The template variables that the model reads.
        self.names = frozenset(_names(model))

    def keep_iterators(self, variables: Json) -> None:
        """Make lists of results such as ``session.scalars(...)`` before they are used up."""
        for name in self.names & variables.keys():
            kind = type(variables[name])
            if hasattr(kind, "__next__") and kind is not LocalProxy:
                variables[name] = list(variables[name])

    def read(self, source: Any) -> Any:
        if isinstance(source, dict) and self.names:
            # The variables also hold ``config``, ``request`` and ``session``, which a model that
            # allows extra fields would pass on.
            source = {name: _without_rows(source[name]) for name in self.names & source.keys()}
        return self._output.dump(source)


def _names(model: Any) -> Iterator[str]:
    if not hasattr(model, "model_fields"):
        yield from getattr(model, "__annotations__", ())
        return
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        for choice in (name, *(alias.choices if isinstance(alias, AliasChoices) else [alias])):
            if choice is not None:
                yield str(choice.path[0]) if isinstance(choice, AliasPath) else choice


def _without_rows(value: Any) -> Any:
    """A ``sqlite3.Row`` has no attributes and is no mapping, so pydantic cannot read it."""
    if type(value) is list:
        return [_without_rows(item) for item in value]
    if type(value) is dict:
        return {key: _without_rows(item) for key, item in value.items()}
    return dict(value) if type(value) is sqlite3.Row else value


def next_page_of_json(response: Response) -> int | None:
    return flask_smorest.next_page(response) or apiflask.next_page(json_of(response))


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


def has_error(flashes: list[Flash]) -> bool:
    statuses = current_app.config["WEBMCP_FLASH_STATUSES"] or {}
    return any(f.category in _ERROR_CATEGORIES and f.category not in statuses for f in flashes)


def stated_envelope(flashes: list[Flash]) -> Envelope | None:
    """The status that ``WEBMCP_FLASH_STATUSES`` gives these flashes, if it names any of them."""
    statuses = current_app.config["WEBMCP_FLASH_STATUSES"] or {}
    stated = [(statuses[category], text) for category, text in flashes if category in statuses]
    if not stated:
        return None
    status = max((status for status, _ in stated), key=lambda status: _RANKS.get(status, 4))
    if status in SUCCESSES:
        return {"status": status}
    return failure(status, " ".join(text for other, text in stated if other == status))


def decoded(response: Response) -> str:
    return response.get_data().decode(response.mimetype_params.get("charset", "utf-8"), "replace")


def buffer(response: Response) -> None:
    """Read a streamed page to its end, which also finishes its template."""
    if response.mimetype == "text/html":
        response.direct_passthrough = False
        response.make_sequence()


def html_of(response: Response) -> str:
    """The reply's HTML, or nothing if it is not HTML."""
    buffer(response)
    is_html = response.mimetype == "text/html" and not response.content_encoding
    return decoded(response) if is_html else ""


def plain_data(response: Response) -> str | None:
    """Text that is data, such as CSV, and not a page."""
    is_text = response.mimetype in ("text/csv", "text/plain", "text/markdown")
    return decoded(response) if is_text and _is_readable(response) else None


class Wording:
    """A page's words. ``in`` finds a text in them, with or without markup inside it."""

    def __init__(self, page: str) -> None:
        versions = (page, html.unescape(page), html.unescape(_TAG.sub("", page)))
        self._versions = [" ".join(version.split()) for version in versions]

    def __contains__(self, text: str) -> bool:
        words = " ".join(text.split())
        return any(words in version for version in self._versions)


def mask_removed(data: Any, first_page: str, final_page: str) -> Any:
    """A copy of the data, with a mask for each value that only the first page shows."""
    before, after = Wording(first_page), Wording(final_page)

    def mask(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: mask(item) for key, item in value.items()}
        if isinstance(value, list):
            return [mask(item) for item in value]
        is_removed = value is not None and str(value) in before and str(value) not in after
        return MASK if is_removed else value

    return mask(data)


def shows(response: Response, text: str) -> bool:
    """Whether the reply's body holds this text."""
    buffer(response)
    return _is_readable(response) and text in Wording(decoded(response))


def _is_readable(response: Response) -> bool:
    return not (response.is_streamed or response.direct_passthrough or response.content_encoding)


def linked_data(response: Response) -> Any:
    if response.mimetype != "text/html" or response.is_streamed or response.content_encoding:
        return None
    if b"ld+json" not in response.get_data().lower():
        return None
    from .._html.parse import linked_data_in

    blocks = []
    for text in linked_data_in(decoded(response)):
        with suppress(ValueError):
            blocks.append(json.loads(text))
    found = [
        block
        for block in blocks
        if isinstance(block, dict | list) and not _is_empty(block)
        if not (isinstance(block, dict) and block.get("@type") in _SITE_WIDE)
    ]
    return found[0] if len(found) == 1 else found or None


def describes_page(linked: Any) -> bool:
    blocks = linked if isinstance(linked, list) else [linked]
    return all(
        isinstance(block, dict) and ("@graph" in block or _CONTENT.search(str(block.get("@type"))))
        for block in blocks
    )


def _is_empty(value: Any) -> bool:
    """Whether this is a placeholder, which a script on the page may fill later."""
    if isinstance(value, list):
        return all(map(_is_empty, value))
    if not isinstance(value, dict):
        return value in (None, "")
    content = [item for key, item in value.items() if key not in ("@context", "@type")]
    return all(map(_is_empty, content)) if content else not value.get("@type")
