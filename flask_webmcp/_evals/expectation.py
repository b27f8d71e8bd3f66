"""Compare a model's calls with the expected ones, by the rules of Google's webmcp-evals."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from .._protocol import Json

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
JSON_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    type(None): "null",
}


@dataclass(frozen=True, eq=False)
class ExpectedCall:
    name: str
    arguments: Json
    optional: bool
    #: The result to give the model, as JSON text, if the case has one.
    mock_output: str | None


@dataclass(frozen=True)
class AnyOrder:
    """Sequences that must each be completed, one after another in any order."""

    members: tuple[Steps, ...]


Steps: TypeAlias = tuple[ExpectedCall | AnyOrder, ...]


class Progress:
    """Follows a model's calls through the steps that a case expects.

    A call may fit several steps, and only later calls show which it was. So this keeps what would
    remain to be done under each reading.
    """

    def __init__(self, steps: Steps) -> None:
        self._remainders = [steps]

    @property
    def is_complete(self) -> bool:
        return any(map(_may_be_skipped, self._remainders))

    def advance(self, name: str, arguments: Json) -> ExpectedCall | None:
        """Return the step that this call fits, or ``None`` if no such call is expected now."""
        fits = [
            (step, remainder)
            for steps in self._remainders
            for step, remainder in _next_steps(steps)
            if step.name == name and matches(step.arguments, arguments)
        ]
        self._remainders = list(dict.fromkeys(remainder for _, remainder in fits))
        return fits[0][0] if fits else None


def calls_in(steps: Steps) -> Iterator[ExpectedCall]:
    for step in steps:
        if isinstance(step, ExpectedCall):
            yield step
        else:
            for member in step.members:
                yield from calls_in(member)


def _may_be_skipped(steps: Steps) -> bool:
    return all(call.optional for call in calls_in(steps))


def _next_steps(steps: Steps) -> Iterator[tuple[ExpectedCall, Steps]]:
    """Yield each call that may come first, with the steps that would remain after it."""
    for position, step in enumerate(steps):
        later = steps[position + 1 :]
        if isinstance(step, ExpectedCall):
            yield step, later
        else:
            for index, member in enumerate(step.members):
                others = AnyOrder(step.members[:index] + step.members[index + 1 :])
                for call, rest_of_member in _next_steps(member):
                    yield call, (*rest_of_member, others, *later)
        if not _may_be_skipped((step,)):
            return


def is_constraint(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(key.startswith("$") for key in value)


def matches(expected: Any, actual: Any) -> bool:
    """An object may have more keys than expected. A list must have exactly the expected items."""
    if is_constraint(expected):
        return all(_satisfies(actual, name, operand) for name, operand in expected.items())
    if JSON_TYPES[type(expected)] != JSON_TYPES[type(actual)]:
        return False
    if isinstance(expected, dict):
        return all(key in actual and matches(value, actual[key]) for key, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(matches, expected, actual))
    return bool(expected == actual)


def _satisfies(actual: Any, name: str, operand: Any) -> bool:
    kind = JSON_TYPES[type(actual)]
    if name == "$any":
        return True
    if name == "$type":
        return bool(kind == operand)
    if name == "$pattern":
        return kind == "string" and re.search(operand, actual) is not None
    if name == "$contains":
        return kind == "string" and operand in actual
    return kind == "number" and COMPARISONS[name](actual, operand)
