"""Make a page's source fit to parse: UTF-8, of bounded size and bounded depth."""

import re
from collections import Counter
from itertools import accumulate

from bs4 import UnicodeDammit

#: The longest page that is read: in characters for text, in bytes otherwise.
MAX_PAGE_SIZE = 5_000_000

#: Chromium nests elements no deeper than this.
_MAX_DEPTH = 512

#: A page that nests no deeper than this parses quickly, so it is not flattened.
_HARMLESS_DEPTH = 4096
_CHUNK = 4096

#: Tags that nest, leaving out void elements and those whose end tag is optional.
_NESTING_TAG = re.compile(
    rb"<(?!/?(?:area|br|col|d[dt]|embed|form|hr|img|input|li|link|meta|option|p|source|t[dhr]"
    rb"|track|wbr)[\s/>])(/?)([a-z][a-z0-9-]*+)[^<>]*+>",
    re.IGNORECASE,
)


def annotated_source(html: str | bytes, *attributes: bytes) -> bytes | None:
    """Return the page as UTF-8, or ``None`` if it mentions none of the attributes."""
    if len(html) > MAX_PAGE_SIZE:
        raise ValueError(
            f"The page's size is {len(html):,}, and forms are read only on pages of up to"
            f" {MAX_PAGE_SIZE:,}. Move the form to a smaller page."
        )
    if isinstance(html, bytes):
        html = _decode(html)
    source = html.removeprefix("\ufeff").encode(errors="replace")
    lowered = source.lower()
    if not any(attribute in lowered for attribute in attributes):
        return None
    return _flatten(source) if _may_be_deep(source) else source


def _decode(html: bytes) -> str:
    # Browsers read a page labelled Latin-1 as windows-1252. With Latin-1 excluded, so does this.
    decoded = UnicodeDammit(
        html, is_html=True, user_encodings=["utf-8"], exclude_encodings=["iso-8859-1"]
    )
    return decoded.unicode_markup or ""


def _may_be_deep(source: bytes) -> bool:
    """Estimate the nesting cheaply, by counting start and end tags in chunks of the source."""
    if source.count(b"<") <= _HARMLESS_DEPTH:
        return False
    opened = (
        source.count(b"<", at, at + _CHUNK) - 2 * source.count(b"</", at, at + _CHUNK + 1)
        for at in range(0, len(source), _CHUNK)
    )
    return max(accumulate(opened)) > _HARMLESS_DEPTH


def _flatten(source: bytes) -> bytes:
    """Close elements as soon as they open, once their kind is nested past Chromium's limit.

    An HTML parser searches the open elements at most tags, so its time grows with the square of
    the depth.
    """
    depths = Counter[bytes]()
    parts = []
    copied = 0
    for tag in _NESTING_TAG.finditer(source):
        name = tag[2].lower()
        depth = depths[name]
        if not tag[1]:
            depths[name] = depth + 1
            if depth >= _MAX_DEPTH:
                parts += [source[copied : tag.end()], b"</%b>" % name]
                copied = tag.end()
        elif depth:
            depths[name] = depth - 1
            if depth > _MAX_DEPTH:
                parts.append(source[copied : tag.start()])
                copied = tag.end()
    return b"".join([*parts, source[copied:]])
