"""Carry the agent's input from a call's first request to the later ones."""

from __future__ import annotations

import secrets
from typing import NamedTuple

from pydantic import TypeAdapter
from pydantic_core import to_json

from .. import _protocol
from .._calls import gate
from .._calls.call import Answered, Call
from .._calls.user import visitor
from .._envelope import failure
from .._protocol import Json
from .._registry import registry_of
from .._schema import masked
from .._store import StoreError
from .._store.base import cipher, key_for

#: Servers commonly refuse 8 KB of headers, of which cookies may take half.
_MAX_HEADER = 2000
#: This outlasts a choice of files and three confirmations.
_SECONDS_KEPT = 10 * 60
_IN_STORE = "stored "


class Carried(NamedTuple):
    """What the first request of a call was given."""

    sent: Json
    #: The URL variables that come from the person's page.
    from_page: Json
    #: The parameters that we have added to a read. They are not in ``sent``.
    paging: Json = {}  # noqa: RUF012


_CARRIED = TypeAdapter(Carried, config={"defer_build": True})


def pack_input(call: Call, carried: Carried) -> str:
    """The ``INPUT`` header. Input that is long, or that logs must not see, waits in the store."""
    content = to_json(carried)
    header = _protocol.pack(content)
    if len(header) <= _MAX_HEADER and masked(carried.sent) == carried.sent:
        return header
    key, store = secrets.token_urlsafe(), registry_of(call.app).store
    try:
        store.put(key_for("input", key), cipher(content, key), _SECONDS_KEPT, visitor())
    except StoreError as error:
        raise gate.store_refused(call, error) from None
    return _IN_STORE + key


def unpack_input(call: Call) -> Carried:
    header = call.request.headers.get(_protocol.INPUT, "")
    if header.startswith(_IN_STORE):
        key = header.removeprefix(_IN_STORE)
        try:
            content = cipher(registry_of(call.app).store.get(key_for("input", key)) or b"", key)
        except StoreError as error:
            raise gate.store_refused(call, error) from None
    else:
        content = _protocol.unpack(header, 2 * call.app.config["WEBMCP_MAX_INPUT_BYTES"])
    try:
        return _CARRIED.validate_json(content)
    except ValueError:
        raise Answered(failure("unavailable", "The call took too long. Make it again.")) from None
