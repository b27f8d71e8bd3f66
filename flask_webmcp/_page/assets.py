"""The browser code as it is served.

Each folder is joined into one module, so that it is one request and nobody runs a build. The files
share one content hash in their URL, so that they can be cached for a year.

A folder's modules are put one after another in the order that a browser would run them. They lose
their comments, and the core its indentation. That keeps their meaning if they follow these rules:

- Imports have the form ``import { a, b } from "./file.js";`` or ``import "./file.js";``.
- ``export`` stands before a declaration. Only the entry may have ``export { a, b };``.
- Each top-level declaration has one name, which no other module declares.
- In the core, the path of an ``import()`` begins with ``../``, and a template literal has one line.

A module that breaks one of them raises :exc:`JoinError`.
"""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from .._protocol import PREFIX

_COMMENT = re.compile(r"^ *(?://.*|/\*(?:[^*]|\*(?!/))*\*/)\n|/\*\* @type .*? \*/ ", re.MULTILINE)
_IMPORT = re.compile(
    r'^import (?:\{((?:\s*\w+,)*\s*\w*)\s*\} from )?"(\.[\w./-]+)";\n', re.MULTILINE
)
_EXPORT_LIST = re.compile(r"export \{[\w, ]+\};")
_DECLARATION = re.compile(r"(export )?(?:const|let|var|class|function|async function)\b\*? ?(\w*)")
_IMPORT_FROM_PARENT = re.compile(r"\bimport\(([\"`])\.\./")
_OTHER_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b|\bimport[.(]")

_FOLDER = Path(__file__).parent.parent / "static"
_RUNTIME = "runtime.js"
_MODULES = ("assistant", "confirm", "forms", "inspector", "views", "writes")
_ENTRIES = [_RUNTIME, "assistant/launcher.js", *(f"{name}/{name}.js" for name in _MODULES)]


class JoinError(Exception):
    """A module would not mean the same once it is joined."""


def join_modules(entry: str, sources: Mapping[str, str]) -> str:
    """Return the module ``entry`` with all that it imports. ``sources`` has each file by path."""
    declared_in: dict[str, str] = {}
    from_runtime: set[str] = set()
    lines = []
    for path in _running_order(entry, sources, {entry, _RUNTIME}, from_runtime):
        for line in _IMPORT.sub("", _COMMENT.sub("", sources[path])).splitlines():
            if declaration := _DECLARATION.match(line):
                _declare(declaration[2], path, declared_in)
            if path == entry and (_EXPORT_LIST.fullmatch(line) or declaration):
                lines.append(line)
            elif line:
                line = _joined_line(line.removeprefix("export ") if declaration else line, path)
                lines.append(_in_core(line, path) if entry == _RUNTIME else line)
    if entry != _RUNTIME:
        lines.insert(0, f'import {{ {", ".join(sorted(from_runtime))} }} from "../{_RUNTIME}";')
        for name in from_runtime:
            _declare(name, _RUNTIME, declared_in)
    return "\n".join(lines) + "\n"


def _running_order(
    path: str, sources: Mapping[str, str], seen: set[str], from_runtime: set[str]
) -> list[str]:
    """Return the modules that ``path`` needs, each after those that it imports, and then itself."""
    seen.add(path)
    order = []
    for names, relative in _IMPORT.findall(sources[path]):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        if target not in sources:
            raise JoinError(f"{path} imports {target}, which does not exist.")
        if target == _RUNTIME:
            from_runtime.update(re.findall(r"\w+", names))
        if target not in seen:
            order += _running_order(target, sources, seen, from_runtime)
    return [*order, path]


def _declare(name: str, path: str, declared_in: dict[str, str]) -> None:
    if not name:
        raise JoinError(f"{path} has a top-level declaration without a plain name.")
    if name in declared_in:
        raise JoinError(f"{declared_in[name]} and {path} both declare {name!r}. Rename one.")
    declared_in[name] = path


def _joined_line(line: str, path: str) -> str:
    if _OTHER_MODULE_SYNTAX.search(_IMPORT_FROM_PARENT.sub("", line)):
        raise JoinError(f"{path} has an import or export that cannot be joined: {line}")
    return line


def _in_core(line: str, path: str) -> str:
    if line.count("`") % 2:
        raise JoinError(f"{path} has a template literal of several lines: {line}")
    # The joined module is served from the entry's folder, which is one level up.
    return _IMPORT_FROM_PARENT.sub(r"import(\1./", line.lstrip())


def _read_sources() -> dict[str, bytes]:
    files = {
        path.relative_to(_FOLDER).as_posix(): path.read_text("utf-8")
        for path in sorted(_FOLDER.rglob("*.js"))
    }
    return {entry: join_modules(entry, files).encode() for entry in _ENTRIES}


SOURCES = _read_sources()
VERSION = hashlib.sha256(b"\0".join(SOURCES.values())).hexdigest()[:12]


def asset_url(root: str, name: str) -> str:
    """Return the URL of a file of ``SOURCES``, for an app that is mounted at ``root``."""
    return f"{root}{PREFIX}/static/{VERSION}/{name}"
