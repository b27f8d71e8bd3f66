"""Turn a reply's Markdown into a tree for the page to build, so that no HTML is ever parsed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from .._protocol import Rendered, ReplyElement

_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True})
_WORD = re.compile(r"[^\W\d_]+")
#: What is nested deeper than this is shown as it was written. The parser would drop its words.
_MAX_DEPTH = 30


def render(reply: str, question: str) -> Rendered:
    """:param question: What the person asked, which shows the direction in which they write."""
    tokens = _MARKDOWN.parse(reply)
    levels = (each.level for token in tokens for each in (token, *(token.children or ())))
    is_too_deep = max(levels, default=0) > _MAX_DEPTH
    content: list[str | ReplyElement] = [reply]
    if not is_too_deep:
        content = list(_children(SyntaxTreeNode(tokens)))
        for block in content:
            if not isinstance(block, str) and _most(_are_right_to_left(_text_of(block))):
                block["direction"] = "rtl"
    return {"content": content, "direction": _direction(reply, question)}


def _children(parent: SyntaxTreeNode) -> Iterator[str | ReplyElement]:
    for node in parent.children:
        if node.type == "text":
            yield node.content
        elif node.type in ("inline", "image") or node.hidden:
            # An image gives its description. Loading it could carry the conversation elsewhere.
            yield from _children(node)
        elif node.type in ("fence", "code_block"):
            yield {"tag": "pre", "children": [node.content]}
        else:
            yield _element(node)


def _element(node: SyntaxTreeNode) -> ReplyElement:
    element: ReplyElement = {"tag": node.tag, "children": list(_children(node))}
    if node.type == "code_inline":
        element["children"] = [node.content]
    elif node.type == "heading":
        # A reply's headings have no place in the outline of the page around it.
        element = {"tag": "p", "children": [{**element, "tag": "strong"}]}
    elif node.type == "link":
        element["href"] = str(node.attrs["href"])
    elif "start" in node.attrs:
        element["start"] = int(node.attrs["start"])
    return element


def _text_of(part: str | ReplyElement) -> str:
    return part if isinstance(part, str) else " ".join(map(_text_of, part["children"]))


def _direction(reply: str, question: str) -> str:
    """One direction for the whole reply, as each line of an Arabic list may begin with Latin."""
    words, asked = _are_right_to_left(reply), _are_right_to_left(question)
    is_right_to_left = any(words) and any(
        each[:1] == [True] or _most(each) for each in (words, asked)
    )
    return "rtl" if is_right_to_left else "ltr"


def _are_right_to_left(text: str) -> list[bool]:
    return [unicodedata.bidirectional(word[0]) in ("R", "AL") for word in _WORD.findall(text)]


def _most(flags: list[bool]) -> bool:
    return 2 * sum(flags) > len(flags)
