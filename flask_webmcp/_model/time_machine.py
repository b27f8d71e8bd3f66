"""Show the app another date, for ``--today``. Only this file knows the time-machine package."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from importlib.util import find_spec

from .cases import CaseError


@contextmanager
def clock_set_to(day: date | None) -> Iterator[None]:
    """Make it noon on that day, or leave the clock alone if there is none.

    Otherwise a validator that refuses past dates would fail every case once its dates had gone by.
    """
    if day is None:
        yield
        return
    if find_spec("time_machine") is None:
        raise CaseError("--today needs the time-machine package. Run: pip install time-machine")
    import time_machine

    with time_machine.travel(datetime.combine(day, time(12)).timestamp()):
        yield
