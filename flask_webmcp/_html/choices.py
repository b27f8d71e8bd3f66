"""Find the choice that an agent means, by its value or its label.

``static/forms/choices.js`` has the same rules.
"""

import re
import unicodedata
from collections.abc import Iterable

from .controls import Control, attribute

#: The label of each choice, by its value.
Options = dict[str, str]

_MAX_COMPARED_LENGTH = 100


def options_of(controls: list[Control]) -> Options | None:
    """The choices that can be made in a field, or ``None`` if it takes any text."""
    if controls and controls[0].kind == "select":
        pairs: Iterable[tuple[str, str]] = (
            (option.value, attribute(option.element, "label") or option.text)
            for option in controls[0].options
            if not option.disabled
        )
    elif controls and controls[0].kind in ("checkbox", "radio"):
        pairs = ((box.value, box.label or box.value) for box in controls if not box.disabled)
    else:
        return None
    return {value: " ".join(label.split()) for value, label in pairs}


def folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def adds_to_value(value: str, label: str) -> bool:
    """Whether a label says something that its value does not."""
    return bool(label) and folded(label) != folded(value)


def matching(text: str, options: Options, spellings: Iterable[str] = ()) -> list[str]:
    """The values of the choices that have this text as their value or label.

    :param spellings: Other values that mean the same as the text.
    """
    if text in options:
        return [text]
    wanted = folded(text)
    by_label = [value for value, label in options.items() if folded(label) == wanted]
    return by_label or [value for value in options if folded(value) in (wanted, *spellings)]


def by_likeness(text: str, options: Options) -> list[str]:
    """The values of the choices, with those most like the text first."""
    wanted = _triples(text)
    return sorted(options, key=lambda value: -len(_triples(f"{options[value]} {value}") & wanted))


def _triples(text: str) -> set[str]:
    """Each run of three characters, without accents, case or punctuation."""
    apart = unicodedata.normalize("NFKD", text[:_MAX_COMPARED_LENGTH])
    plain = "".join(each for each in apart if not unicodedata.category(each).startswith("M"))
    words = "  " + re.sub(r"[\W_]+", " ", plain.lower()) + " "
    return {words[index : index + 3] for index in range(len(words) - 2)}
