"""Offer a Flask app's functions, views and forms to browser agents as WebMCP tools."""

from ._calls.call import tool_called
from ._extension import WebMCP
from ._function import tool
from ._result import Fragment, InvalidInput, Result, Unavailable
from ._views import expose
from ._views.call import set_result

__all__ = [
    "Fragment",
    "InvalidInput",
    "Result",
    "Unavailable",
    "WebMCP",
    "expose",
    "set_result",
    "tool",
    "tool_called",
]
