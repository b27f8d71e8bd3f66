"""Report attributes that look like misspelt annotations, which a browser ignores in silence."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from bs4 import Tag

from .._finding import Finding
from ._scanner.controls import attribute
from ._scanner.forms import Form

FORM_ATTRIBUTES = ("toolname", "tooldescription", "tooltitle", "toolautosubmit")
_FIELD_ATTRIBUTES = ("toolparamdescription",)
_SHORTEST_ABBREVIATION = len("tooldesc")


def check_spelling(form: Form, where: str) -> Iterator[Finding]:
    """Check a form and its controls.

    :param where: What the findings call the form.
    """
    for written, meant in _misspelt(form.element, FORM_ATTRIBUTES):
        yield _finding(where, None, written, meant)
    if "toolname" not in form.element.attrs:
        return
    for control in form.controls:
        for written, meant in _misspelt(control.element, _FIELD_ATTRIBUTES):
            yield _finding(where, attribute(control.element, "name") or None, written, meant)


def _finding(form: str, field: str | None, written: str, meant: str) -> Finding:
    # An app may have data attributes of its own, such as data-tool-name in a shop that sells tools.
    is_data = written.startswith("data-")
    return Finding(
        form,
        field,
        f"Browsers ignore its attribute {written}.",
        f"If you meant {meant}, spell it that way.",
        "warning" if is_data or meant in ("tooltitle", *_FIELD_ATTRIBUTES) else "error",
    )


def _misspelt(element: Tag, annotations: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield each attribute that resembles an annotation which the element lacks, and that one."""
    for written in element.attrs:
        letters = re.sub("[^a-z]", "", written.removeprefix("data-"))
        if written in annotations or not re.search("tool(?!tip)|^autosubmit$", letters):
            continue
        is_long = len(letters) >= _SHORTEST_ABBREVIATION
        shortened = [name for name in annotations if is_long and name.startswith(letters)]
        candidates = shortened or get_close_matches(letters, annotations, cutoff=0.8)
        if candidates and candidates[0] not in element.attrs:
            yield written, candidates[0]
