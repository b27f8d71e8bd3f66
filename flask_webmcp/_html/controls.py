"""One form control, as a browser understands its markup."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bs4 import Tag
from bs4.element import NavigableString, PageElement

#: The tag name that stands for a shadow root. No page can write it, since it holds a space.
SHADOW_ROOT = "shadow root"

TEXT_TYPES = frozenset({"email", "password", "search", "tel", "text", "url"})
VALUELESS_KINDS = frozenset({"button", "fieldset", "file", "image", "output", "reset", "submit"})
LABELABLE = frozenset({"button", "input", "meter", "output", "progress", "select", "textarea"})

_NEVER_READONLY = VALUELESS_KINDS | {"checkbox", "color", "hidden", "radio", "range", "select"}
_INPUT_TYPES = TEXT_TYPES | (
    {"button", "checkbox", "color", "date", "datetime-local", "file", "hidden", "image", "month"}
    | {"number", "radio", "range", "reset", "submit", "time", "week"}
)

# Chromium's idea of white space, which is narrower than that of str.strip().
_WHITESPACE = " \t\n\v\f\r\u1680\u2028\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ASCII_WORD = re.compile(r"[^ \t\n\f\r]+")
_ENDS_OPTIONS = frozenset({"datalist", "optgroup", "option", "select"})


def attribute(element: Tag, name: str, default: str = "") -> str:
    """Return an attribute's text, or the default if the element does not have it."""
    return str(element.attrs.get(name, default))


def keyword(element: Tag, name: str) -> str:
    """Return an attribute whose case does not matter, in lower case."""
    value = attribute(element, name)
    return value.lower() if value.isascii() else value


def descendants(element: Tag, stop_at: Callable[[Tag], bool]) -> Iterator[PageElement]:
    """Yield the nodes inside an element, in document order.

    A shadow root, or a tag for which ``stop_at`` is true, is yielded without its contents.
    """
    pending = element.contents[::-1]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Tag) and node.name != SHADOW_ROOT and not stop_at(node):
            pending += reversed(node.contents)


def _text(element: Tag, without: tuple[str, ...] = ()) -> str:
    nodes = descendants(element, lambda tag: tag.name in without)
    return "".join(node for node in nodes if isinstance(node, NavigableString))


@dataclass(frozen=True)
class Option:
    """One option of a select. It is disabled by its own attribute or by its group's."""

    element: Tag
    value: str
    text: str
    disabled: bool


@dataclass(eq=False)
class Control:
    """An element that a form can own."""

    element: Tag
    #: Whether it is disabled, by its own attribute or by a fieldset around it.
    disabled: bool
    #: The text of each of its labels, untrimmed.
    labels: list[str] = field(default_factory=list)

    @cached_property
    def kind(self) -> str:
        """The type of an input or a button, and the tag name of anything else."""
        declared = keyword(self.element, "type")
        if self.element.name == "input":
            return declared if declared in _INPUT_TYPES else "text"
        if self.element.name == "button":
            return declared if declared in ("button", "reset") else "submit"
        return self.element.name

    @property
    def name(self) -> str:
        """The name of its parameter. A submission uses the attribute untrimmed."""
        return self.get("name").strip(_WHITESPACE)

    @property
    def label(self) -> str:
        """The text of all its labels, joined as Chromium joins them."""
        return "; ".join(text.strip(_WHITESPACE) for text in self.labels)

    @property
    def is_readonly(self) -> bool:
        return self.has("readonly") and self.kind not in _NEVER_READONLY

    @property
    def caption(self) -> str:
        """The words on a button."""
        text = _text(self.element) if self.element.name == "button" else self.get("value")
        return " ".join(text.split())

    @property
    def value(self) -> str:
        """The value that the markup gives it. For a select, see :attr:`options`."""
        if self.kind == "textarea":
            return _text(self.element)
        return self.get("value", "on" if self.kind in ("checkbox", "radio") else "")

    @property
    def submitted_values(self) -> list[str]:
        """The values that it submits if nobody changes it. Buttons and files have none."""
        if self.disabled or not self.get("name") or self.kind in VALUELESS_KINDS:
            return []
        if self.kind == "select":
            return [option.value for option in self._selection() if not option.disabled]
        if self.kind in ("checkbox", "radio") and not self.has("checked"):
            return []
        return [self.value]

    @cached_property
    def options(self) -> list[Option]:
        return [_option(tag, group) for tag, group in _options_in(self.element)]

    def get(self, name: str, default: str = "") -> str:
        return attribute(self.element, name, default)

    def has(self, name: str) -> bool:
        return name in self.element.attrs

    def _selection(self) -> list[Option]:
        selected = [option for option in self.options if "selected" in option.element.attrs]
        if self.has("multiple"):
            return selected
        size = re.match(r"\s*\+?([0-9]{1,9})", self.get("size"))
        if selected or (size and int(size[1]) > 1):
            return selected[-1:]
        return [option for option in self.options if not option.disabled][:1]


def _options_in(parent: Tag, group: Tag | None = None) -> Iterator[tuple[Tag, Tag | None]]:
    for node in descendants(parent, lambda tag: tag.name in _ENDS_OPTIONS):
        if isinstance(node, Tag) and node.name == "option":
            yield node, group
        elif isinstance(node, Tag) and node.name == "optgroup" and group is None:
            yield from _options_in(node, node)


def _option(element: Tag, group: Tag | None) -> Option:
    if "value" in element.attrs:
        value = attribute(element, "value")
    else:
        value = " ".join(_ASCII_WORD.findall(_text(element, ("script", "foreign:script"))))
    disabled = "disabled" in element.attrs or (group is not None and "disabled" in group.attrs)
    return Option(element, value, _text(element), disabled)
