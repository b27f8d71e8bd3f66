"""Report the fields whose schema tells an agent something other than what the form accepts.

A field is not reported if its description already says what the schema leaves out.
"""

import re
from collections.abc import Iterator
from itertools import chain

from bs4 import BeautifulSoup, Tag

from .._finding import Finding, Severity
from .._html.controls import TEXT_TYPES, Control, attribute, keyword
from .._html.forms import Form, is_fillable
from . import _patterns
from ._scan import description, shared_description

#: A problem, its remedy and its severity.
_Problems = Iterator[tuple[str, str, Severity]]

#: For each type: an example, and how to recognise that a description shows the format.
_FORMATS = {
    "color": ("#ff8800", r"#(?:[0-9a-f]{6}|rrggbb)"),
    "datetime-local": ("2030-04-12T14:30", r"(?:dd|\d\d)T(?:hh|\d\d)"),
    "month": ("2030-04", r"(?:yyyy|\d{4})-(?:mm|\d\d)"),
    "time": ("14:30", r"(?:hh|\d\d):(?:mm|\d\d)"),
    "week": ("2030-W15", r"(?:yyyy|\d{4})-W"),
}
_ON_VALUES = frozenset({"", "1", "checked", "on", "t", "true", "y", "yes"})

#: A list this long may still be arriving when the browser reads the form.
_LONG_LIST = 50

#: The classes with which common CSS frameworks hide an element.
_HIDING_CLASSES = frozenset(
    {"d-none", "hidden", "honeypot", "is-hidden", "sr-only", "visually-hidden"}
)
_HIDING_STYLE = re.compile(
    r"display:none|visibility:hidden|(?:left|top):-\d{3}|opacity:0(?![.\d])", re.IGNORECASE
)


def check_fields(form: Form, hidden: set[int]) -> Iterator[Finding]:
    """Check each field of a form that is a tool.

    :param hidden: The result of :func:`hidden_elements` for the page.
    """
    for name, group in form.groups.items():
        problems = _check_group(form, name, group)
        if name and name in form.parameters:
            problems = chain(problems, _check_parameter(form, group))
            if id(group[0].element) in hidden:
                problems = chain(problems, _check_hidden(group[0]))
        for problem in problems:
            yield Finding(form.name, name, *problem)


def _check_group(form: Form, name: str, group: list[Control]) -> _Problems:
    fillable = [control for control in group if is_fillable(control)]
    if not name and any(control.has("required") for control in fillable):
        yield "A required field has no name.", "Give it a name attribute.", "error"
    elif not name and name in form.parameters:
        yield (
            'A field has no name, so it is offered as a parameter called "" and never submitted.',
            "Give it a name attribute, or move it out of the form.",
            "error",
        )
    elif name and fillable and name not in form.parameters:
        kinds = ", ".join(dict.fromkeys(control.kind for control in group))
        yield (
            f"It is left out of the tool, because {len(group)} controls share its name ({kinds}).",
            "Give each control its own name. Only radio buttons, or checkboxes, can share one.",
            "error",
        )

    if any(control.kind == "file" and control.has("required") for control in group):
        yield (
            "It is a required file input, which an agent can neither see nor fill.",
            "Make the file optional, or offer a form without it.",
            "error" if form.autosubmit else "warning",
        )


def _check_parameter(form: Form, group: list[Control]) -> _Problems:
    control = group[0]
    text = description(form, group) or shared_description(group)
    if not text.strip("; \t\n"):
        yield (
            "It has no description.",
            "Give it a <label> or a toolparamdescription."
            if len(group) == 1
            else "Put the group in a <fieldset> that has a toolparamdescription. Its legend is not"
            " read.",
            "warning",
        )

    if control.kind == "password" and not form.autosubmit:
        yield (
            "The password is offered as a plain string, which invites an agent to ask for it.",
            "Ask for the password in a form that is not a tool.",
            "warning",
        )

    match control.kind:
        case "select":
            yield from _check_select(form, control)
        case "checkbox":
            yield from _check_checkboxes(group, text)
        case "hidden":
            yield (
                "It is a hidden input with a description, so an agent can overwrite its value.",
                "Remove its toolparamdescription, or make it a visible field.",
                "warning",
            )
        case "range" if keyword(control.element, "step") == "any":
            yield (
                'With step="any", the schema of a range allows only whole numbers.',
                'Give it a real step, such as step="0.01".',
                "warning",
            )
        case kind if kind in _FORMATS and not re.search(_FORMATS[kind][1], text, re.IGNORECASE):
            yield (
                f"The schema of a {kind} input gives its format where most clients do not look.",
                f"Show the format in its description, as in 'such as {_FORMATS[kind][0]}'.",
                "warning",
            )
        case kind if kind in TEXT_TYPES or kind == "textarea":
            yield from _check_lengths(control, text)
            yield from _check_pattern(control)


def _check_select(form: Form, select: Control) -> _Problems:
    options = select.options
    if not any(option.value for option in options):
        yield (
            "The select has nothing to choose until a script adds its options.",
            "Render its options on the server, or disable it while it has none.",
            "error",
        )
        return
    if disabled := [option.value for option in options if option.disabled and option.value]:
        yield (
            f"Disabled options, such as {disabled[0]!r}, are offered, but a call with one is"
            " refused.",
            "Leave out the options that cannot be chosen.",
            "warning",
        )
    if select.has("required") and not select.has("multiple") and not options[0].value:
        yield (
            'The placeholder "" is offered, but the required select refuses it.',
            "Remove the placeholder option, or use radio buttons.",
            "warning",
        )
    if select is form.controls[-1] and len(options) >= _LONG_LIST:
        yield (
            "The long select is the form's last control, so the schema lacks any options that"
            " arrive after a pause in loading.",
            "Put the submit button after it.",
            "warning",
        )


def _check_checkboxes(group: list[Control], text: str) -> _Problems:
    box = group[0]
    if len(group) > 1:
        if any(member.has("required") for member in group):
            yield (
                "The schema allows any selection, but each required checkbox must be checked.",
                "Remove required from the checkboxes, and check the selection on the server.",
                "warning",
            )
        return
    if box.has("required") and not re.search(r"\b(?:true|must)\b", text, re.IGNORECASE):
        yield (
            "The schema allows false, but the required checkbox refuses it.",
            "Say in its description that it must be true.",
            "warning",
        )
    if _is_list_entry(box):
        yield (
            "It looks like a checkbox list with one entry, which is a boolean now and becomes an"
            " array with a second entry.",
            "Use <select multiple> for a list, or remove the value from a yes-or-no checkbox.",
            "warning",
        )


def _is_list_entry(box: Control) -> bool:
    name, value = box.name.lower(), box.value.lower()
    # WTForms numbers the ids of a list's entries from zero.
    if name.endswith("[]") or box.get("id") == f"{box.name}-0":
        return True
    return value not in _ON_VALUES and name not in value and value not in name


def _check_lengths(control: Control, text: str) -> _Problems:
    stated = re.findall(r"\d+", text) + re.findall(r"\d+", re.sub(r"[,.\s](?=\d{3})", "", text))
    for name, bound in (("minlength", "at least"), ("maxlength", "at most")):
        limit = control.get(name).strip().lstrip("0")
        says_nothing = (name, limit) == ("minlength", "1")
        if limit.isdecimal() and limit not in stated and not says_nothing:
            yield (
                f"Its {name} of {limit} is not in the schema, so an agent learns of it only when"
                " a call is refused.",
                f"Say '{bound} {limit} characters' in its description.",
                "warning",
            )


def _check_pattern(control: Control) -> _Problems:
    pattern = control.get("pattern")
    if control.kind == "textarea" or not control.has("pattern"):
        return
    if not _patterns.is_valid(pattern):
        yield (
            "Its pattern is not a valid JavaScript regular expression, so browsers ignore it.",
            r"Write it for the v flag: in a character class, escape each of ( ) [ ] { } / - |.",
            "warning",
        )
    elif not _patterns.is_anchored(pattern):
        yield (
            "Its pattern is not anchored, so the schema allows values that the form refuses.",
            f"Write it as ^(?:{pattern})$.",
            "warning",
        )


def _check_hidden(control: Control) -> _Problems:
    is_text = control.kind in TEXT_TYPES or control.kind == "textarea"
    warned = re.search(r"\b(?:empty|blank)\b", control.get("toolparamdescription"), re.IGNORECASE)
    if is_text and not warned:
        yield (
            "It is hidden from people but offered to an agent, which may fill in a spam trap.",
            "Make it readonly or disabled while it is hidden, or say 'Leave empty' in its"
            " toolparamdescription.",
            "warning",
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
