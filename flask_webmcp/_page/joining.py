"""Join the runtime's modules into one, so that a page needs one request and nobody runs a build.

The modules are put one after another in the order that a browser would run them, without their
imports, comments and indentation. That keeps their meaning as long as they follow these rules:

- Imports have the form ``import { a, b } from "./file.js";``, with no ``as``.
- ``export`` stands before a declaration. Only the entry may have ``export { a, b };``.
- Each top-level declaration has one name, which no other module declares.
- The path of an ``import()`` begins with ``../``, in a module one folder below the entry.
- A template literal stays on one line.

A module that breaks one of them raises :exc:`JoinError`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

_COMMENT = re.compile(r"^ *(?://.*|/\*(?:[^*]|\*(?!/))*\*/)\n", re.MULTILINE)
_IMPORT = re.compile(r'^import \{(?:\s*\w+,)*\s*\w*\s*\} from "(\.[\w./-]+)";\n', re.MULTILINE)
_EXPORT_LIST = re.compile(r"export \{[\w, ]+\};")
_DECLARATION = re.compile(r"(export )?(?:const|let|var|class|function|async function)\b ?(\w*)")
_IMPORT_FROM_PARENT = re.compile(r"\bimport\(([\"`])\.\./")
_OTHER_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b|\bimport[.(]")


class JoinError(Exception):
    """A module would not mean the same once it is joined."""


def join_modules(entry: str, sources: Mapping[str, str]) -> str:
    """Return the module ``entry`` with all that it imports. ``sources`` has each file by path."""
    declared_in: dict[str, str] = {}
    lines = []
    for path in _running_order(entry, sources, seen=set()):
        for line in _IMPORT.sub("", _COMMENT.sub("", sources[path])).splitlines():
            if declaration := _DECLARATION.match(line):
                _declare(declaration[2], path, declared_in)
            if path == entry and _EXPORT_LIST.fullmatch(line):
                lines.append(line)
            elif line:
                lines.append(_joined_line(line, path, is_declaration=bool(declaration)))
    return "\n".join(lines) + "\n"


def _running_order(path: str, sources: Mapping[str, str], seen: set[str]) -> list[str]:
    """Return the modules that ``path`` needs, each after those that it imports, and then itself."""
    seen.add(path)
    order = []
    for relative in _IMPORT.findall(sources[path]):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        if target not in sources:
            raise JoinError(f"{path} imports {target}, which is not part of the core.")
        if target not in seen:
            order += _running_order(target, sources, seen)
    return [*order, path]


def _declare(name: str, path: str, declared_in: dict[str, str]) -> None:
    if not name:
        raise JoinError(f"{path} has a top-level declaration without a plain name.")
    if name in declared_in:
        raise JoinError(f"{declared_in[name]} and {path} both declare {name!r}. Rename one.")
    declared_in[name] = path


def _joined_line(line: str, path: str, *, is_declaration: bool) -> str:
    line = line.removeprefix("export ") if is_declaration else line.lstrip()
    if _OTHER_MODULE_SYNTAX.search(_IMPORT_FROM_PARENT.sub("", line)):
        raise JoinError(f"{path} has an import or export that cannot be joined: {line}")
    if line.count("`") % 2:
        raise JoinError(f"{path} has a template literal of several lines: {line}")
    # The joined module is served from the entry's folder, which is one level up.
    return _IMPORT_FROM_PARENT.sub(r"import(\1./", line)
