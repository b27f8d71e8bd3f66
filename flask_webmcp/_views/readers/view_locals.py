"""Read the local variables of the running view.

A view that flashes its form's errors, or that gives its template ``pagination.items``, shows the
form or the pagination nowhere else. WTForms and Flask-SQLAlchemy send no signal for them.
"""

from __future__ import annotations

import inspect
import traceback
from itertools import islice

#: From a signal's receiver, this reaches the view and a helper or two of the app's.
_MAX_FRAMES = 12


def callers_locals() -> list[object]:
    frames = islice(traceback.walk_stack(inspect.currentframe()), _MAX_FRAMES)
    return [value for frame, _ in frames for value in frame.f_locals.values()]
