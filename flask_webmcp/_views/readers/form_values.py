"""Read what a page's form would send if nobody touched it, for ``edit``.

The page is parsed with ``html.parser``, which keeps line breaks as they are written. A browser's
parser would rewrite them, and so change a text that the agent left alone.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

from ..slots import Pairs


class FormValues(NamedTuple):
    values: Pairs
    #: The submit button's pair, if the form has exactly one such button and it has a name.
    only_button: Pairs


def find_form(html: str, path: str, is_field: Callable[[str], bool]) -> FormValues | None:
    """The form that is sent to ``path``, or else the one that has most of the tool's fields.

    It is ``None`` if no form has any of them, or if two fit equally well.
    """
    soup = BeautifulSoup(html, "html.parser")
    forms = {str(form.get("id")): form for form in reversed(soup.find_all("form"))}
    owned: dict[int, tuple[Tag, list[Tag]]] = {}
    for control in soup.find_all(("button", "input", "select", "textarea")):
        owner = forms.get(str(control["form"])) if control.has_attr("form") else None
        owner = owner or control.find_parent("form")
        if owner is not None and control.find_parent("template") is None:
            owned.setdefault(id(owner), (owner, []))[1].append(control)

    def fit(form: Tag, controls: list[Tag]) -> tuple[bool, int]:
        count = sum(map(is_field, {str(control.get("name", "")) for control in controls}))
        return count > 0 and _is_sent_to(form, path), count

    ranked = sorted(((fit(*pair), pair[1]) for pair in owned.values()), key=lambda item: item[0])
    if not ranked or not ranked[-1][0][1] or (len(ranked) > 1 and ranked[-2][0] == ranked[-1][0]):
        return None
    controls = [control for control in ranked[-1][1] if not _is_disabled(control)]
    buttons = [control for control in controls if _kind(control) == "submit"]
    return FormValues(
        [
            (_name(control), text)
            for control in controls
            if _name(control)
            for text in _texts(control)
        ],
        [(_name(b), str(b.get("value", ""))) for b in buttons if len(buttons) == 1 and _name(b)],
    )


def _is_sent_to(form: Tag, path: str) -> bool:
    """A GET form with no action is a search box or a filter, and not the view's form."""
    if str(form.get("method", "")).lower() != "post":
        return any(key.startswith("hx-p") for key in form.attrs)
    return unquote(urlsplit(urljoin(path, str(form.get("action", "")))).path) == unquote(path)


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
