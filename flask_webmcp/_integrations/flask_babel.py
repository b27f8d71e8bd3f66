"""Flask-Babel, where the app has it."""

from __future__ import annotations

from flask import current_app


def locale() -> str | None:
    """The request's locale as a BCP 47 tag, such as ``zh-Hans-CN``."""
    if "babel" not in current_app.extensions:
        return None
    from flask_babel import get_locale

    found = get_locale()
    return None if found is None else str(found).replace("_", "-")
