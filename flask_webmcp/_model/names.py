"""Give tools names that every model API accepts."""

from __future__ import annotations

import hashlib
import re

# WebMCP allows dots and 128 characters. OpenAI refuses dots and more than 64 characters, and
# Gemini wants a letter or an underscore first.
_ACCEPTED = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def api_name(name: str) -> str:
    """Return the name to tell the model.

    It depends on nothing but the tool's own name, so it stays the same when a conversation moves
    to a page with other tools. The hash keeps ``cart.add`` apart from ``cart_add``.
    """
    if _ACCEPTED.fullmatch(name):
        return name
    readable = re.sub(r"[^A-Za-z0-9_-]|^(?![A-Za-z_])", "_", name)
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{readable[:55]}_{digest[:8]}"
