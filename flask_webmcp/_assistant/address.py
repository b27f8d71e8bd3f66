"""The open page's address, as the model is told it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from flask import Flask
from werkzeug.exceptions import HTTPException

from .._schema import MASK, masked

_MAX_CHARS = 1000


def without_secrets(url: str, app: Flask, request: Any) -> str:
    """Mask each value that has a secret's name, such as the token that resets a password.

    :param request: Any request to the same site, for its host and its prefix.
    """
    address, mark, query = url[:_MAX_CHARS].partition("?")
    values = dict(_url_values(address, app, request))
    for name, shown in masked(values).items():
        if shown == MASK:
            address = unquote(address).replace(str(values[name]), MASK)
    pairs = [pair for name, value in parse_qsl(query) for pair in masked({name: value}).items()]
    return address + mark + urlencode(pairs, safe="*")


def _url_values(address: str, app: Flask, request: Any) -> Mapping[str, Any]:
    adapter = app.create_url_adapter(request)
    try:
        path = unquote(urlsplit(address).path).removeprefix(request.script_root)
        return adapter.match(path, "GET")[1] if adapter else {}
    except (HTTPException, ValueError):
        return {}
