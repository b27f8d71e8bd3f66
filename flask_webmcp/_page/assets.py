"""The browser modules, under one content hash so that they import each other by relative URL."""

from __future__ import annotations

import hashlib
from pathlib import Path

from .._wire import PREFIX

_FOLDER = Path(__file__).parent.parent / "static"
SOURCES = {
    path.relative_to(_FOLDER).as_posix(): path.read_bytes()
    for path in sorted(_FOLDER.rglob("*.js"))
}
VERSION = hashlib.sha256(b"\0".join(SOURCES.values())).hexdigest()[:12]


def asset_url(root: str, name: str) -> str:
    return f"{root}{PREFIX}/static/{VERSION}/{name}"
