"""Small helpers for text that agents read."""

from __future__ import annotations

from markupsafe import Markup


def plain_text(text: object) -> str:
    """A string, a lazy string or ``Markup`` as plain text."""
    return text.striptags() if isinstance(text, Markup) else str(text or "")


def sentences(*parts: object) -> str:
    """Join labels and notes into one text, with a full stop after each."""
    texts = [text for part in parts if (text := plain_text(part).strip().rstrip(":*").strip())]
    return " ".join(
        text + "." if text[-1].isascii() and text[-1] not in ".?!" else text for text in texts
    )
