"""Schemas are put through google-genai's own validation, which is the strictest that we can run."""

import dataclasses
import datetime
import decimal
import enum
import ipaddress
import re
import uuid
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest
from google.genai.types import FunctionDeclaration
from hypothesis import given
from hypothesis import strategies as st
from pydantic import (
    AwareDatetime,
    BaseModel,
    Field,
    HttpUrl,
    NaiveDatetime,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    WithJsonSchema,
)

from flask_webmcp import tool
from flask_webmcp._schema.annotations import NaiveTime
from flask_webmcp._schema.json_schema import walk
from flask_webmcp._schema.portable import anchored

Cabin = enum.Enum("Cabin", {"ECONOMY": "economy", "FIRST": "first"})
Priority = enum.IntEnum("Priority", ["LOW", "NORMAL", "HIGH"])


class Card(BaseModel):
    kind: Literal["card"]
    digits: str = Field(pattern=r"\d{4}")


class Cash(BaseModel):
    kind: Literal["cash"]
    amount: decimal.Decimal = Field(gt=0, deprecated=True)


@dataclasses.dataclass
class Point:
    x: float
    y: float = 0


class Filter(TypedDict):
    word: str
    limit: NotRequired[int]


class Tree(BaseModel):
    children: list["Tree"] = []


ORDINARY = [
    *(str, int, float, bool, bytes, decimal.Decimal, uuid.UUID, ipaddress.IPv4Address, HttpUrl),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta),
    *(AwareDatetime, NaiveDatetime, SecretStr, PositiveInt, PositiveFloat),
    *(Cabin, Priority, Literal["a"], Literal["a", "b", None], Literal[1, 2, 3], Literal[0, "all"]),
    *(int | None, int | str, float | bool | None, str | list[str], datetime.date | Cabin, Any),
    *(list, list[str], list[Any], list[list[int]], list[int | str], Sequence[int], set[str]),
    *(tuple, tuple[int, ...], tuple[float, float], frozenset[Cabin]),
    *(dict, dict[str, int], dict[str, Any], dict[str, list[Point]], dict[Cabin, int]),
    *(Point, Filter, Card | None, list[Card], Card | Cash),
    Annotated[Card | Cash, Field(discriminator="kind")],
    Annotated[int | float, Field(gt=0, le=9)],
    Annotated[str, Field(min_length=1, max_length=9, pattern="[A-Z]")],
    Annotated[list[int], Field(min_length=1, max_length=3)],
    Annotated[str | None, WithJsonSchema({"type": ["string", "null"]})],
]
NOT_PORTABLE = [
    (Tree, "a model that contains itself"),
    (tuple[str, int], "a tuple of different types"),
    (dict[int, str], "a rule for a dict's keys"),
    (Literal[15, 30, 60], "choices that are not strings"),
    (Annotated[int, Field(multiple_of=5)], "'multiple_of'"),
    (Annotated[set[int], Field(min_length=2)], "a set with a minimum length"),
    (Annotated[int, Field(json_schema_extra={"x-unit": "kg"})], "the keyword 'x-unit'"),
]


def declare_to_gemini(tools):
    (listed,) = tools.tools()
    FunctionDeclaration(name=listed["name"], parameters=listed["inputSchema"])
    return listed["inputSchema"]


def refusals(app):
    """The lines of ``flask webmcp check`` that say what an API refuses."""
    output = app.test_cli_runner().invoke(args=["webmcp", "check"]).output
    return [line for line in output.splitlines() if "refuse" in line]


@pytest.mark.parametrize("kind", ORDINARY, ids=lambda kind: re.sub(r"\w+\.", "", str(kind))[:40])
def test_ordinary_signatures_are_portable(app, offer, tools, kind):
    offer(kind)
    for _, schema in walk(declare_to_gemini(tools)):
        # Gemini's servers and llama.cpp demand these, though the client library does not.
        assert ("type" in schema) != ("anyOf" in schema)
        assert ("items" in schema) == (schema.get("type") == "array")
        assert re.fullmatch(r"\^.*\$", schema.get("pattern", "^$"))
    assert refusals(app) == []


@pytest.mark.parametrize(("kind", "cause"), NOT_PORTABLE, ids=[cause for _, cause in NOT_PORTABLE])
def test_check_reports_what_gemini_refuses(app, offer, tools, kind, cause):
    offer(kind)
    with pytest.raises(ValidationError):
        declare_to_gemini(tools)
    (line,) = refusals(app)
    assert re.match(rf"warning: The parameter 'value.*' of 'f' has {cause}, which Gemini", line)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (Annotated[str, Field(pattern="(?i)abc")], "not anchored, which llama.cpp refuses"),
        (Annotated[str, Field(alias="tags[]")], "Anthropic's API refuses the name"),
    ],
)
def test_check_reports_what_others_refuse(app, offer, kind, words):
    offer(kind)
    (line,) = refusals(app)
    assert words in line


@pytest.mark.parametrize(
    ("name", "suggestion"),
    [("Posts.get", "posts_get"), ("UserList.post", "user_list_post"), ("a" * 65, "a" * 64)],
)
def test_check_suggests_a_name_that_model_apis_accept(app, name, suggestion):
    for each in (name, suggestion):
        tool(app, effect="read_only", name=each, description="Read.")(lambda: None)
    (line,) = refusals(app)
    assert line.startswith("warning: ")
    assert line.endswith(f"Name it {suggestion!r}.")


@pytest.mark.parametrize(
    ("kind", "without_offset", "with_offset"),
    [
        (datetime.time, True, True),
        (NaiveTime, True, False),
        (datetime.datetime, True, True),
        (NaiveDatetime, True, False),
        (AwareDatetime, False, True),
    ],
)
def test_the_schema_asks_for_an_offset_only_if_the_type_does(
    offer, tools, kind, without_offset, with_offset
):
    offer(kind)
    schema = tools.tools()[0]["inputSchema"]["properties"]["value"]
    start = "10:30:00" if kind in (datetime.time, NaiveTime) else "2030-04-12T10:30:00"
    for text, is_valid in [(start, without_offset), (start + "+01:00", with_offset)]:
        # The formats "time" and "date-time" demand an offset.
        allowed = "+" in text if "format" in schema else bool(re.search(schema["pattern"], text))
        accepted = tools.call("f", {"value": text})["status"] == "ok"
        assert (allowed, accepted) == (is_valid, is_valid)


@pytest.mark.parametrize(
    "pattern", ["a", "^a", "a$", "^ab?$", "a|b", "^a|b$", "^(a|b)$", r"a\$", "[|$]", r"\Aa\|b"]
)
@given(st.text("ab|$", max_size=4))
def test_anchoring_keeps_the_meaning_of_a_pattern(pattern, text):
    assert bool(re.fullmatch(anchored(pattern), text)) == bool(re.search(pattern, text))


def test_examples_are_kept_though_only_the_json_schema_option_of_gemini_takes_them(offer, tools):
    offer(Annotated[str, Field(examples=["A", "B"])])
    schema = tools.tools()[0]["inputSchema"]
    assert schema["properties"]["value"]["examples"] == ["A", "B"]
    FunctionDeclaration(name="f", parameters_json_schema=schema)
    with pytest.raises(ValidationError, match="examples"):
        declare_to_gemini(tools)
