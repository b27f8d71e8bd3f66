"""The ``X-WebMCP-Form`` header, which marks a form's request as a call.

The server keeps no record of a page's forms, so the header names the tool and its fields.
"""

from __future__ import annotations

import json
from typing import Literal
from urllib.parse import quote

Kind = Literal["string", "password", "number", "boolean", "array"]


def write_marker(name: str, fields: dict[str, Kind]) -> str:
    """Return the header's value, as ``static/forms/request.js`` writes it."""
    return quote(json.dumps({"name": name, "fields": fields}))
