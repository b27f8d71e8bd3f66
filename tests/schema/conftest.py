import pytest

from flask_webmcp import tool


@pytest.fixture
def offer(app):
    """``offer(kind)`` adds the tool ``f(value: kind, other: int = 7)``."""

    def offer(kind):
        def f(value, other: int = 7) -> str:
            """Take a value."""
            return repr(value)

        f.__annotations__["value"] = kind
        tool(app, effect="read_only")(f)

    return offer
