"""Tell from the markup alone whether a person can see an element. No stylesheet is read."""

import re

from bs4 import BeautifulSoup, Tag

from ._scanner.controls import attribute, keyword

#: The classes with which common CSS frameworks hide an element.
_HIDING_CLASSES = frozenset(
    {"d-none", "hidden", "honeypot", "is-hidden", "sr-only", "visually-hidden"}
)
_HIDING_STYLE = re.compile(
    r"display:none|visibility:hidden|(?:left|top):-\d{3}|opacity:0(?![.\d])", re.IGNORECASE
)


def hidden_elements(soup: BeautifulSoup) -> set[int]:
    """Return the ``id()`` of each element that is hidden, by itself or by an ancestor.

    An element in a form counts only if it would still be hidden once its form is shown.
    """
    hidden = set[int]()
    for tag in soup.find_all(True):
        parent = tag.parent
        inherits = parent is not None and parent.name != "form" and id(parent) in hidden
        if inherits or _hides(tag):
            hidden.add(id(tag))
    return hidden


def _hides(tag: Tag) -> bool:
    return (
        "hidden" in tag.attrs
        or (tag.name == "dialog" and "open" not in tag.attrs)
        or keyword(tag, "aria-hidden") == "true"
        or not _HIDING_CLASSES.isdisjoint(attribute(tag, "class").split())
        or _HIDING_STYLE.search("".join(attribute(tag, "style").split())) is not None
    )
