"""Read one element of a page as Markdown, for ``text``."""

from __future__ import annotations

import re

import soupsieve
from bs4 import Tag
from markdownify import MarkdownConverter

from .controls import attribute
from .outline import full_outline, to_soup
from .parse import parse_text, source_of

#: What a person does not read on the page. Inputs go too, since hidden ones hold form secrets.
_UNSEEN_TAGS = {
    "script",
    "style",
    "template",
    "noscript",
    "foreign:svg",
    "input",
    "datalist",
    "title",
}
_HIDING_CLASSES = {"d-none", "hidden", "is-hidden"}
#: Frameworks show a hidden element again at some widths with classes such as "d-md-block".
_SHOWING_CLASS = re.compile(
    r"d-(sm|md|lg|x+l)-(?!none)|(sm|md|lg|2?xl):(block|flex|grid|inline|table)"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CODE_OR_BLANK_LINES = re.compile(r"(```.*?```)|\n\s*\n", re.DOTALL)

_CONVERTER = MarkdownConverter(
    heading_style="atx",
    bullets="-",
    escape_asterisks=False,
    escape_underscores=False,
    table_infer_header=True,
)


def check_selector(selector: str, tool_name: str) -> None:
    try:
        soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, TypeError, NotImplementedError) as error:
        raise ValueError(f"The tool {tool_name!r} needs a CSS selector for 'text'.") from error


def read(html: str, selector: str) -> str:
    matches = to_soup(full_outline(parse_text(source_of(html)))).select(selector)
    element = next((m for m in matches if not any(map(_is_unseen, (m, *m.parents)))), None)
    if element is None:
        raise ValueError(f"The page has no visible element that matches {selector!r}.")
    for tag in element.find_all(_is_unseen):
        tag.extract()
    for image in element.find_all("img", src=re.compile("^data:")):
        image.replace_with(str(image.get("alt", "")))
    for link in element.find_all("a", title=True):
        # An icon's title is all that says where its link leads.
        title = str(link.attrs.pop("title"))
        link.append("" if link.get_text(strip=True) else title)
    for select in element.find_all("select"):
        chosen = select.find_all("option", selected=True) or select.find_all("option", limit=1)
        select.replace_with(", ".join(option.get_text(strip=True) for option in chosen))
    markdown = _CONVERTER.convert_soup(element)
    return _CODE_OR_BLANK_LINES.sub(lambda found: found[1] or "\n\n", markdown).strip()


def _is_unseen(tag: Tag) -> bool:
    classes = attribute(tag, "class").split()
    has_hiding_class = not _HIDING_CLASSES.isdisjoint(classes)
    return (
        tag.name in _UNSEEN_TAGS
        or tag.has_attr("hidden")
        or tag.get("aria-hidden") == "true"
        or (tag.name == "dialog" and not tag.has_attr("open"))
        or (has_hiding_class and not any(map(_SHOWING_CLASS.match, classes)))
        or _HIDING_STYLE.search(str(tag.get("style", ""))) is not None
    )
