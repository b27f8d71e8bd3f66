"""The browser modules, under one content hash so that they import each other by relative URL."""

from __future__ import annotations

import hashlib
from importlib.resources import files

from ._wire import PREFIX

SOURCES = {
    file.name: file.read_bytes()
    for file in sorted(files(__package__).joinpath("static").iterdir(), key=lambda file: file.name)
    if file.name.endswith(".js")
}
VERSION = hashlib.sha256(b"\0".join(SOURCES.values())).hexdigest()[:12]


def asset_url(root: str, name: str) -> str:
    return f"{root}{PREFIX}/static/{VERSION}/{name}"
