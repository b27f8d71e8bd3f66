"""Offer a Flask app's functions, views and forms to browser agents as WebMCP tools."""

from ._assistant.budget import assistant_replied
from ._calls.respond import tool_called
from ._extension import WebMCP
from ._function import tool
from ._result import Fragment, InvalidInput, Result, Unavailable
from ._views import Unshown, expose, expose_endpoint, set_result

__all__ = [
    "Fragment",
    "InvalidInput",
    "Result",
    "Unavailable",
    "Unshown",
    "WebMCP",
    "assistant_replied",
    "expose",
    "expose_endpoint",
    "set_result",
    "tool",
    "tool_called",
]
