"""Jinja. Flask's signals tell of a template's variables, but not of what it wrote."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flask import Flask


def on_output(app: Flask, receiver: Callable[[str], None]) -> None:
    """Have ``receiver`` called with each text that a template renders, unless that is streamed."""

    class Template(app.jinja_env.template_class):  # type: ignore[name-defined,misc]
        def render(self, *args: Any, **kwargs: Any) -> Any:
            receiver(output := super().render(*args, **kwargs))
            return output

    app.jinja_env.template_class = Template
