"""Names as the sample spells them."""

import re
import runpy
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from opencc import OpenCC

SAMPLE = Path(__file__).parents[2] / "sample_app"

# Importing the module would import the app, which needs the files that are being made.
_spelling = runpy.run_path(str(SAMPLE / "spelling.py"))
key: Callable[[str], str] = cache(_spelling["key"])
words: Callable[[str], tuple[str, ...]] = _spelling["words"]

CHINESE_SCRIPTS = [OpenCC("t2s"), OpenCC("s2t")]


def keys(names: Iterable[str]) -> set[str]:
    """The keys of the names. A Chinese one counts in both scripts, and without "city"."""
    names = [name for name in names if any(map(str.isalnum, name))]
    chinese = [name.removesuffix("市") for name in names if re.search("[\u3400-\u9fff]", name)]
    names += [script.convert(name) for name in chinese for script in CHINESE_SCRIPTS]
    return set(map(key, names + chinese))


def parts(name: str) -> list[str]:
    """The pieces of a name such as "Cincinnati / Covington" or "Shanghai (Pudong)"."""
    return [part.strip() for part in re.split(r"[/,()]| - ", name) if part.strip()]


def is_latin(name: str) -> bool:
    return bool(re.search("[a-z]", key(name)))
