"""Work out which controls each form owns, and which labels each control has.

The page is walked once, and its ``form`` and ``for`` attributes are looked up afterwards, so the
time grows only with the page's size. Tags are keyed by ``id()``, because BeautifulSoup hashes and
compares them by their markup.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

from .._definition import NAME
from .controls import (
    LABELABLE,
    SHADOW_ROOT,
    VALUELESS_KINDS,
    Control,
    attribute,
    descendants,
    keyword,
)
from .outline import FORM_NUMBER, OPEN_FORM
from .parse import CONTROLS


@dataclass(eq=False)
class Form:
    """A ``<form>`` element and the controls that it owns."""

    element: Tag
    #: Every control it owns, in tree order, disabled and hidden ones too.
    controls: list[Control] = field(default_factory=list)

    @property
    def name(self) -> str:
        return attribute(self.element, "toolname")

    @property
    def autosubmit(self) -> bool:
        return "toolautosubmit" in self.element.attrs

    @property
    def submit_buttons(self) -> list[Control]:
        """In tree order, disabled ones too."""
        return [control for control in self.controls if control.kind in ("submit", "image")]

    @cached_property
    def groups(self) -> dict[str, list[Control]]:
        """The controls that are neither disabled nor read-only, by name."""
        groups: dict[str, list[Control]] = {}
        for control in self.controls:
            if not (control.disabled or control.is_readonly):
                groups.setdefault(control.name, []).append(control)
        return groups

    @cached_property
    def parameters(self) -> dict[str, list[Control]]:
        """The groups that an agent can set."""
        return {name: group for name, group in self.groups.items() if _is_parameter(group)}


def is_fillable(control: Control) -> bool:
    """Tell whether a control would be a parameter if no other had its name."""
    if control.kind == "hidden":
        return bool(control.get("toolparamdescription"))
    return control.kind not in VALUELESS_KINDS


def _is_parameter(group: list[Control]) -> bool:
    if len(group) == 1:
        return is_fillable(group[0])
    return {control.kind for control in group} in ({"radio"}, {"checkbox"})


def tool_forms(forms: Iterable[Form]) -> dict[str, Form]:
    """Return the forms that become tools, by name."""
    tools: dict[str, Form] = {}
    for form in forms:
        if NAME.fullmatch(form.name) and "tooldescription" in form.element.attrs:
            tools.setdefault(form.name, form)
    return tools


def read_forms(soup: BeautifulSoup) -> list[Form]:
    """Return every form on the page, in tree order."""
    forms = []
    scopes = [_Scope()]
    pending = [(tag, _Context(scopes[0])) for tag in _child_tags(soup)]
    while pending:
        tag, context = pending.pop()
        if tag.name == SHADOW_ROOT:
            scopes.append(_Scope())
            context = _Context(scopes[-1])
        elif tag.name == "form":
            forms.append(Form(tag))
            context = context._replace(form=forms[-1])
        context = context.scope.add(tag, context)

        children = _child_tags(tag)
        inner, legend = context, None
        if tag.name == "fieldset" and "disabled" in tag.attrs:
            inner = context._replace(disabled=True)
            legend = next((child for child in children if child.name == "legend"), None)
        pending += [(child, context if child is legend else inner) for child in reversed(children)]

    for scope in scopes:
        scope.assign_controls()
        scope.assign_labels()
    return forms


def _child_tags(tag: Tag) -> list[Tag]:
    return [child for child in tag.children if isinstance(child, Tag)]


@dataclass(eq=False)
class _Label:
    element: Tag
    outer: "_Label | None"
    first_labelable: Tag | None = None


class _Context(NamedTuple):
    """What an element inherits from its ancestors."""

    scope: "_Scope"
    form: Form | None = None
    label: _Label | None = None
    disabled: bool = False


class _Scope:
    """The document or one shadow root. An id can be referred to only within its own scope."""

    def __init__(self) -> None:
        self.ids: dict[str, Tag] = {}
        self.forms: dict[int, Form] = {}
        self.controls: list[tuple[Control, Form | None]] = []
        self.labels: list[_Label] = []

    def add(self, tag: Tag, context: _Context) -> _Context:
        """Record an element, and return the context for its children."""
        if tag_id := attribute(tag, "id"):
            self.ids.setdefault(tag_id, tag)
        if tag.name == "form" and context.form:
            self.forms[id(tag)] = context.form
        if tag.name in CONTROLS:
            disabled = context.disabled or "disabled" in tag.attrs
            # Chromium never counts these two as disabled, so they can clash with a field's name.
            control = Control(tag, disabled=disabled and tag.name not in ("fieldset", "output"))
            self.controls.append((control, context.form))
        if _is_labelable(tag):
            label = context.label
            while label and label.first_labelable is None:
                label.first_labelable, label = tag, label.outer
        if tag.name == "label":
            self.labels.append(_Label(tag, context.label))
            return context._replace(label=self.labels[-1])
        return context

    def assign_controls(self) -> None:
        numbered = {attribute(form.element, FORM_NUMBER): form for form in self.forms.values()}
        for control, owner in self.controls:
            if control.has("form"):
                owner = self.forms.get(id(self.ids.get(control.get("form"))))
            elif control.has(OPEN_FORM):
                owner = numbered.get(control.get(OPEN_FORM), owner)
            if owner:
                owner.controls.append(control)

    def assign_labels(self) -> None:
        texts: dict[int, str] = {}
        # Inner labels are read first, so that an outer label can reuse their text.
        for label in reversed(self.labels):
            texts[id(label.element)] = "".join(
                node if isinstance(node, NavigableString) else texts.get(id(node), "")
                for node in descendants(label.element, _has_own_text)
            )

        controls = {id(control.element): control for control, _ in self.controls}
        for label in self.labels:
            target = label.first_labelable
            if "for" in label.element.attrs:
                target = self.ids.get(attribute(label.element, "for"))
            if target is not None and _is_labelable(target) and id(target) in controls:
                controls[id(target)].labels.append(texts[id(label.element)])


def _is_labelable(tag: Tag) -> bool:
    return tag.name in LABELABLE and not (tag.name == "input" and keyword(tag, "type") == "hidden")


def _has_own_text(tag: Tag) -> bool:
    return tag.name in LABELABLE or tag.name == "label"
