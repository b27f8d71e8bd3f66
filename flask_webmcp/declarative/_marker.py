"""The ``X-WebMCP-Form`` header, which marks a form's request as a call.

The server keeps no record of a page's forms, so the header names the tool and its fields. It is
JSON, compressed with zlib and then written in base64, so that a large form's fits in a header.
"""

from __future__ import annotations

import base64
import zlib
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, Field

from .._definition import NAME

Kind = Literal["string", "password", "number", "boolean", "array"]

#: Servers refuse a header of about 8,000 characters. ``static/forms/request.js`` has this too.
_MAX_LENGTH = 6000
_MAX_JSON_BYTES = 1_000_000


class Marker(BaseModel):
    name: str = Field(pattern=f"^{NAME.pattern}$")
    #: The kind of each parameter, by its name in the HTML. It is ``None`` if the names do not fit.
    fields: dict[str, Kind] | None = None


def read_marker(header: str) -> Marker | None:
    """Return what a header says, or ``None`` if it is malformed."""
    try:
        # A page that was opened before the header was compressed sends it percent-encoded.
        if (text := unquote(header)).startswith("{"):
            return Marker.model_validate_json(text)
        compressed = base64.b64decode(header, validate=True)
        return Marker.model_validate_json(
            zlib.decompressobj().decompress(compressed, _MAX_JSON_BYTES)
        )
    except (ValueError, zlib.error):
        return None


def write_marker(name: str, fields: dict[str, Kind]) -> str:
    """Return the header's value, as the runtime writes it."""
    header = _compress(Marker(name=name, fields=fields))
    return header if len(header) <= _MAX_LENGTH else _compress(Marker(name=name))


def _compress(marker: Marker) -> str:
    return base64.b64encode(zlib.compress(marker.model_dump_json().encode())).decode()
