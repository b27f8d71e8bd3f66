"""Offer a Flask app's functions, views and forms to browser agents as WebMCP tools."""

from ._call import tool_called
from ._expose import expose
from ._extension import WebMCP
from ._replies import set_result
from ._result import Fragment, InvalidInput, Result, Unavailable
from ._tool import tool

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
