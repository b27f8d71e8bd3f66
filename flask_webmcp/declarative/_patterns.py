"""Questions about a ``pattern`` attribute, which is a JavaScript regex with the ``v`` flag."""

import re
from collections.abc import Iterator

import regress

#: A longer pattern is assumed to be valid, because compiling it can overflow the native stack.
_MAX_COMPILED_LENGTH = 2000

_PUNCTUATION = "&!#$%*+,.:;<=>?@^`~"
_TOKEN = re.compile(rf"\\[pP]\{{[\w=]*+\}}|\\.|\[\^|([{_PUNCTUATION}])\1+|.", re.DOTALL)


def is_valid(pattern: str) -> bool:
    """Tell whether a browser can compile the pattern."""
    if len(pattern) > _MAX_COMPILED_LENGTH:
        return True
    try:
        # In regress, "v" alone lacks the strict syntax that it has in a browser.
        regress.Regex("".join(_respelled(pattern)), "uv")
    except regress.RegressError:
        return False
    return True


def matches(pattern: str, text: str) -> bool:
    """Tell whether a browser accepts the text. It ignores a pattern that it cannot compile."""
    if len(pattern) > _MAX_COMPILED_LENGTH or not is_valid(pattern):
        return True
    return (
        regress.Regex(f"^(?:{''.join(_respelled(pattern, matching=True))})$", "uv").find(text)
        is not None
    )


def is_anchored(pattern: str) -> bool:
    """Tell whether each top-level alternative starts with ``^`` and ends with ``$``."""
    top_level = []
    depth = 0
    for character in re.sub(r"\\.", "x", pattern, flags=re.DOTALL):
        depth += character in "(["
        top_level.append("x" if depth else character)
        depth -= character in ")]"
    return all(part[:1] == "^" and part[-1:] == "$" for part in "".join(top_level).split("|"))


def _respelled(pattern: str, matching: bool = False) -> Iterator[str]:
    """Rewrite the two constructs on which the regress library and browsers disagree."""
    classes = 0
    for match in _TOKEN.finditer(pattern):
        token = match[0]
        classes += (token[0] == "[") - (token == "]")
        if classes and len(token) == 1 and token in _PUNCTUATION:
            # regress refuses any two of these in a row, as in [%+]. Browsers refuse only a pair.
            yield rf"\x{ord(token):02x}"
        elif not (classes or matching) and token in (r"\b", r"\B"):
            # regress accepts \b+, which browsers refuse. It refuses ^+, as they do.
            yield "^"
        else:
            yield token
