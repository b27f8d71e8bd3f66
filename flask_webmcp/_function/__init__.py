"""Offer typed functions as tools.

Decorating checks the function and builds its schema. The route is added when the blueprint is
registered, and the checks that need the whole app wait for first use.
"""

from .decorator import tool
from .routes import find_call

__all__ = ["find_call", "tool"]
