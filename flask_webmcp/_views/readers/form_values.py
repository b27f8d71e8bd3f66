"""Read what a page's form would send if nobody touched it, for ``edit``.

The page is parsed with ``html.parser``, which keeps line breaks as they are written. A browser's
parser would rewrite them, and so change a text that the agent left alone.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

from ..._integrations import htmx
from ..slots import Pairs


class FormValues(NamedTuple):
    values: Pairs
    #: The submit button's pair, if the form has exactly one such button and it has a name.
    only_button: Pairs
    #: What each checkbox sends when it is ticked.
    checkboxes: dict[str, str]
    names: set[str]


def find_form(html: str, url: str, is_field: Callable[[str], bool]) -> FormValues | None:
    """Of the forms that are sent to ``url``, the one that has most of the tool's fields.

    It is ``None`` if no such form has any of them, or if two fit equally well.
    """
    soup = BeautifulSoup(html, "html.parser")
    by_id = {str(form.get("id")): form for form in reversed(soup.find_all("form"))}
    owned: dict[int, list[Tag]] = {id(f): [] for f in soup.find_all("form") if _is_sent_to(f, url)}
    for control in soup.find_all(("button", "input", "select", "textarea")):
        owner = by_id.get(str(control["form"])) if control.has_attr("form") else None
        owner = owner or control.find_parent("form")
        if id(owner) in owned and control.find_parent("template") is None:
            owned[id(owner)].append(control)

    counts = {form: sum(map(is_field, set(map(_name, owned[form])))) for form in owned}
    best = [form for form in owned if 0 < counts[form] == max(counts.values())]
    return _values_of(owned[best[0]]) if len(best) == 1 else None


def _values_of(controls: list[Tag]) -> FormValues:
    enabled = [control for control in controls if not _is_disabled(control)]
    named = [control for control in enabled if _name(control)]
    buttons = [control for control in enabled if _kind(control) == "submit"]
    return FormValues(
        [(_name(control), text) for control in named for text in _texts(control)],
        [(_name(b), str(b.get("value", ""))) for b in buttons if len(buttons) == 1 and _name(b)],
        {_name(box): str(box.get("value", "on")) for box in named if _kind(box) == "checkbox"},
        set(map(_name, controls)),
    )


def _is_sent_to(form: Tag, url: str) -> bool:
    """Whether the form writes to this URL. Its query, if any, must not name another record."""
    targets = [form[name] for name in htmx.WRITING_ATTRIBUTES if form.has_attr(name)]
    if not targets and str(form.get("method", "")).lower() != "post":
        return False
    target = urlsplit(urljoin(url, str(targets[0] if targets else form.get("action", ""))))
    own = urlsplit(url)
    query = parse_qs(target.query)
    is_same_record = all(
        query.get(key, value) == value for key, value in parse_qs(own.query).items()
    )
    return unquote(target.path) == unquote(own.path) and is_same_record


def _name(control: Tag) -> str:
    return str(control.get("name", ""))


def _kind(control: Tag) -> str:
    default = {"button": "submit", "input": "text"}.get(control.name)
    return control.name if default is None else str(control.get("type", default)).lower()


def _is_disabled(control: Tag) -> bool:
    return control.has_attr("disabled") or bool(control.find_parent("fieldset", disabled=True))


def _texts(control: Tag) -> list[str]:
    match _kind(control):
        case "button" | "file" | "image" | "reset" | "submit":
            return []
        case "checkbox" | "radio":
            return [str(control.get("value", "on"))] if control.has_attr("checked") else []
        case "textarea":
            # Browsers drop one line break after the start tag, and WTForms writes one there.
            return [re.sub(r"\A\r?\n", "", control.get_text())]
        case "select":
            options = control.find_all("option")
            chosen = [option for option in options if option.has_attr("selected")]
            if not control.has_attr("multiple"):
                chosen = chosen[-1:] or [o for o in options if not o.has_attr("disabled")][:1]
            return [_option_value(option) for option in chosen if not option.has_attr("disabled")]
        case _:
            return [str(control.get("value", ""))]


def _option_value(option: Tag) -> str:
    # Without its end tag, an option holds the later ones, so only its own text counts.
    text = "".join(map(str, option.find_all(string=True, recursive=False)))
    return str(option.get("value", " ".join(text.split())))
