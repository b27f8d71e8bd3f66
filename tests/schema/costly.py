"""Make calls whose input has very many faults, in a process that may use only 1 GB.

Each line of output is a case, its status, its processor time and the process's peak memory so far.
"""

from __future__ import annotations

import dataclasses
import json
import resource
import sys
import time
from typing import Annotated, Literal

from flask import Flask
from pydantic import AfterValidator, BaseModel, Field, Json, create_model

from flask_webmcp import WebMCP, tool

Row = create_model("Row", **dict.fromkeys("abcdefghij", (int, ...)))
Other = create_model("Other", **dict.fromkeys("klmnopqrst", (int, ...)))
Empty = create_model("Empty")
Positive = Annotated[int, Field(gt=0)]


def refuse(value):
    raise ValueError("Never.")


class Sheet(BaseModel):
    rows: list[Row] = []
    cells: list[Positive] = []
    by_name: dict[str, Positive] = {}


@dataclasses.dataclass
class Column:
    cells: list[Positive]


class Pair(BaseModel):
    n: Positive
    a: Pair | None = None
    b: Pair | None = None


class All(BaseModel):
    op: Literal["all"]
    of: list[All | Not]


class Not(BaseModel):
    op: Literal["not"]
    of: list[All | Not]


class Left(BaseModel):
    n: Positive
    next: Left | Right | None = None


class Right(Left):
    pass


def nested(depth, wrap, value):
    for _ in range(depth):
        value = wrap(value)
    return value


ROWS, ZEROS = [{}] * 330_000, [0] * 490_000
KEYS = dict.fromkeys(map(str, range(95_000)), 0)
CASES = {
    "valid rows": (list[Empty], ROWS),
    "missing fields": (list[Row], ROWS),
    "a union of rows": (list[Row | Other], ROWS),
    "a union of lists": (list[Row] | list[Other], ROWS),
    "rows in a model": (list[Sheet], [{"rows": ROWS}]),
    "rows as text": (list[Row], json.dumps(ROWS, separators=",:")),
    "rows in a Json field": (Json[list[Row]], json.dumps(ROWS, separators=",:")),
    "rows in a dict": (dict[str, Row], dict.fromkeys(list(KEYS)[:85_000], ROWS[0])),
    "unknown keys": (Row | None, KEYS),
    "wrong types": (list[str], ZEROS),
    "wrong types in a union": (list[str | bool | Row], [2] * 490_000),
    "constraints": (list[Positive], ZEROS),
    "constraints in a set": (set[Positive], ZEROS),
    "constraints in a tuple": (tuple[Positive, ...], ZEROS),
    "constraints in a model": (list[Sheet], [{"cells": ZEROS}]),
    "constraints in a dataclass": (list[Column], [{"cells": ZEROS}]),
    "constraints in a dict": (list[Sheet], [{"by_name": KEYS}]),
    "constraints in a tree": (
        Pair | None,
        nested(15, lambda v: {"n": 0, "a": v, "b": v}, {"n": 0}),
    ),
    "validators": (list[Annotated[int, AfterValidator(refuse)]], ZEROS),
    "nested unions": (Left | None, nested(30, lambda v: {"n": 0, "next": v}, None)),
    "nested unions of lists": (list[All], nested(15, lambda v: [{"op": "all", "of": v}], [0])),
    "valid for the second list": (list[Row] | list[Empty], ROWS),
}


def call(kind, value):
    def f(value):
        """Take a value."""

    f.__annotations__["value"] = kind
    app = Flask(__name__)
    WebMCP(app)
    tool(app, effect="read_only")(f)
    body = json.dumps({"value": value}, separators=",:")
    assert len(body) <= app.config["WEBMCP_MAX_INPUT_BYTES"]
    return app.test_client().post("/_webmcp/tools/f", data=body, content_type="application/json")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    for name in sys.argv[1:]:
        start = time.process_time()
        status = call(*CASES[name]).json["status"]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(json.dumps([name, status, round(time.process_time() - start, 2), peak]), flush=True)
