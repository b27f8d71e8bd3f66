"""The browser code as it is served.

All files share one content hash in their URL, so that they can import each other by relative URL
and still be cached for a year.
"""

from __future__ import annotations

import hashlib
from pathlib import Path

from .._wire import PREFIX
from .joining import join_modules

_FOLDER = Path(__file__).parent.parent / "static"
_ENTRY = "runtime.js"


def _read_sources() -> dict[str, bytes]:
    """Return each file by name. ``core/`` is served only as a part of ``runtime.js``."""
    files = {
        path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8")
        for path in sorted(_FOLDER.rglob("*.js"))
    }
    core = {name: files.pop(name) for name in list(files) if name.startswith("core/")}
    files[_ENTRY] = join_modules(_ENTRY, {_ENTRY: files[_ENTRY], **core})
    return {name: text.encode() for name, text in files.items()}


SOURCES = _read_sources()
VERSION = hashlib.sha256(b"\0".join(SOURCES.values())).hexdigest()[:12]


def asset_url(root: str, name: str) -> str:
    """Return the URL of a file of ``SOURCES``, for an app that is mounted at ``root``."""
    return f"{root}{PREFIX}/static/{VERSION}/{name}"
