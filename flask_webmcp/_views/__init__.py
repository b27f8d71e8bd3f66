"""Offer existing views as tools.

``expose`` only marks a view. At first use the app's views are searched for marks. A call then
takes two requests: our own route validates the input and says what to send, and the browser sends
that to the view's real URL, where all of the app's guards apply.
"""

from .marks import expose
from .prepare import set_up

__all__ = ["expose", "set_up"]
