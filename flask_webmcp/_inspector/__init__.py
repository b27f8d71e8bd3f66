"""The server's side of the inspector, the panel that shows a page's tools to its developer."""

from __future__ import annotations

from flask import Flask

from .._registry import registry_of
from .report import report


def set_up(app: Flask) -> None:
    """Add the inspector's report to each page's manifest."""
    registry_of(app).inspect = report
