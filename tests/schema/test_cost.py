"""Input with very many faults costs no more than valid input of the same size."""

import json
import subprocess
import sys
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from tests.schema.costly import CASES, All, Positive, nested
from tests.servers import ROOT


def run(names):
    """Return the statuses of these cases, and the peak memory of the process that ran them."""
    command = [sys.executable, "-m", "tests.schema.costly", *names]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    return {name: status for name, status, *_ in lines}, lines[-1][-1]


@pytest.mark.slow
def test_faulty_input_takes_no_more_memory_than_valid_input():
    valid = [name for name in CASES if name.startswith("valid ")]
    faulty = [name for name in CASES if name not in valid]
    statuses, valid_peak = run(valid)
    assert statuses == dict.fromkeys(valid, "empty")
    statuses, faulty_peak = run(faulty)
    assert statuses == dict.fromkeys(faulty, "invalid_input")
    assert faulty_peak <= valid_peak


def test_the_answer_says_when_a_list_was_not_checked_to_its_end(offer, tools):
    offer(list[Positive])
    assert list(tools.call("f", {"value": [1, 0, 0]})["fields"]) == ["value.1", "value.2"]
    answer = tools.call("f", {"value": [1, 0, 0] * 5000})
    assert list(answer["fields"]) == ["value.1"]
    assert "may have faults too" in answer["error"]


class Every(BaseModel):
    op: Literal["all"]
    of: list[Annotated["Every | Neither", Field(discriminator="op")]]


class Neither(Every):
    op: Literal["not"]


@pytest.mark.parametrize(
    ("kind", "depth", "status"), [(All, 8, "ok"), (All, 15, "invalid_input"), (Every, 15, "ok")]
)
def test_only_unions_with_no_discriminator_are_limited(offer, tools, kind, depth, status):
    offer(list[kind])
    value = nested(depth, lambda inner: [{"op": "all", "of": inner}], [])
    assert tools.call("f", {"value": value})["status"] == status
