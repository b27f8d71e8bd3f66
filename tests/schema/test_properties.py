import datetime
import decimal
import enum
import inspect
import json
import re
import uuid
from typing import Annotated, Any, Literal

import jsonschema
import pytest
from flask import Flask
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from pydantic import (
    AliasChoices,
    AliasPath,
    AwareDatetime,
    Field,
    NaiveDatetime,
    WithJsonSchema,
    create_model,
)

from flask_webmcp import WebMCP, tool
from flask_webmcp._schema import Input, Rejected
from flask_webmcp._schema.annotations import NaiveTime
from flask_webmcp.testing import ToolClient
from tests.support import add_page, post

Colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"})
SCALARS = [
    *(int, float, bool, str, decimal.Decimal, datetime.date, AwareDatetime, uuid.UUID, Colour),
    *(Literal["a", "b"], Literal[1, 2], int | str, bool | float, datetime.date | int),
    Annotated[int, Field(ge=-3, le=9, multiple_of=3)],
    Annotated[str, Field(min_length=2, max_length=4)],
]
#: These are tried alone, since input for them is slow to generate when they are nested.
SPECIAL = [
    *(datetime.time, NaiveTime, datetime.datetime, NaiveDatetime, Literal[1, 5, "a"], set[int]),
    *(dict[int, bool], dict[Colour, bool], Any),
    Annotated[int, Field(gt=0, lt=3)],
    Annotated[float, Field(gt=0, lt=1)],
    Annotated[int | float, Field(gt=0)],
    Annotated[str, Field(pattern="^a|b[0-9]")],
    Annotated[int, WithJsonSchema({"type": "string", "maxLength": 9})],
    Annotated[str, WithJsonSchema({"type": "integer"})],
    Annotated[int, Field(le=9), WithJsonSchema({"type": "integer", "minimum": 1})],
    Annotated[str, WithJsonSchema({"type": "string", "enum": ["a", "b"]})],
    Annotated[datetime.date, WithJsonSchema({"type": "string"})],
]
ALIASES = [
    {},
    {"alias": "from"},
    {"validation_alias": "in", "serialization_alias": "out"},
    {"validation_alias": AliasChoices("one", "other")},
    {"validation_alias": AliasPath("outer", "inner")},
    {"validation_alias": AliasPath("items", 0)},
]


def model_of(first, second, alias):
    return create_model("M", a=(first, Field(**alias)), b=(second, None))


KINDS = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: st.one_of(
        inner.map(lambda kind: list[kind]),
        inner.map(lambda kind: dict[str, kind]),
        inner.map(lambda kind: kind | None),
        st.tuples(inner, inner).map(lambda kinds: tuple[kinds]),
        st.builds(model_of, inner, inner, st.sampled_from(ALIASES)),
    ),
    max_leaves=4,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "b", "p0", "p1"]), inner),
    max_leaves=8,
)
PARAMETERS = st.lists(st.tuples(KINDS, st.booleans()), min_size=1, max_size=3)


def client_for(parameters):
    """An app whose one tool has these kinds of parameter, each optional or not."""

    def function(**arguments): ...

    function.__annotations__ = {f"p{n}": kind for n, (kind, _) in enumerate(parameters)}
    function.__signature__ = inspect.Signature(
        inspect.Parameter(
            f"p{n}", inspect.Parameter.KEYWORD_ONLY, **{"default": None} if optional else {}
        )
        for n, (_, optional) in enumerate(parameters)
    )
    app = Flask(__name__)
    WebMCP(app)
    add_page(app)
    tool(app, effect="read_only", name="f", description="Take input.")(function)
    return app.test_client()


def allowed_by(schema, data):
    """Draw input that satisfies the schema."""
    jsonschema.Draft202012Validator.check_schema(schema)
    formats = {"uuid": st.uuids().map(str)}
    input = data.draw(from_schema(as_draft_7(schema), custom_formats=formats))
    jsonschema.validate(input, schema, jsonschema.Draft202012Validator)
    # In Python, unlike JSON Schema, "$" also matches before a final line break.
    assume('\\n"' not in json.dumps(input))
    # A pattern cannot know the calendar.
    for day in re.findall(r'"(\d{4}-\d\d-\d\d)T', json.dumps(input)):
        try:
            datetime.date.fromisoformat(day)
        except ValueError:
            assume(False)
    return input


def spoiled(value, schema):
    """Yield copies of a valid value that each break one rule of the schema."""
    if "anyOf" in schema:
        return
    if "enum" in schema:
        yield "no such choice"
    if "pattern" in schema or "format" in schema:
        yield "?"
    for keyword, step in [("minimum", -1), ("maximum", 1)]:
        if keyword in schema:
            yield schema[keyword] + step
    if "maxLength" in schema:
        yield "1" * (schema["maxLength"] + 1)
    if schema.get("minLength") or schema.get("minItems"):
        yield value[:0]
    if "maxItems" in schema:
        yield value + value
    yield {"object": [], "array": {}}.get(schema["type"], [])
    if isinstance(value, list) and value:
        first = schema.get("prefixItems", [schema["items"]])[0]
        yield from ([item, *value[1:]] for item in spoiled(value[0], first))
    if isinstance(value, dict):
        if schema["additionalProperties"] is False or "propertyNames" in schema:
            yield value | {"unknown": True}
        for name, item in value.items():
            if name in schema.get("required", ()):
                yield {key: value[key] for key in value if key != name}
            member = schema.get("properties", {}).get(name, schema["additionalProperties"])
            yield from (value | {name: other} for other in spoiled(item, member))


@settings(max_examples=100)
@given(PARAMETERS, st.data())
def test_a_tool_accepts_what_its_schema_allows_and_requires_what_it_requires(parameters, data):
    client = client_for(parameters)
    schema = ToolClient(client).tools()[0]["inputSchema"]
    input = allowed_by(schema, data)
    answer = post(client, "f", input).json
    assert (answer["status"], answer.get("fields")) == ("empty", None)
    for faulty in spoiled(input, schema):
        assert client.post("/_webmcp/tools/f", json=faulty).status_code == 400, faulty


@pytest.mark.parametrize("kind", SCALARS + SPECIAL, ids=range(len(SCALARS + SPECIAL)))
@settings(max_examples=12)
@given(st.sampled_from(ALIASES), st.data())
def test_each_type_agrees_with_its_schema_and_reads_its_own_dump(kind, alias, data):
    input = Input(create_model("M", a=(kind, Field(**alias))))
    sent = allowed_by(input.schema, data)
    reading = input.read(sent)
    assert reading.echo.keys() == sent.keys()
    assert input.read(input.dump(reading.value)).value == reading.value
    for faulty in spoiled(sent, input.schema):
        with pytest.raises(Rejected):
            input.read(faulty)


def as_draft_7(schema):
    """The generator knows tuples only by their older spelling."""
    if isinstance(schema, list):
        return [as_draft_7(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: as_draft_7(value) for key, value in schema.items()}
    return schema | {"items": schema.pop("prefixItems")} if "prefixItems" in schema else schema


@settings(max_examples=300)
@given(PARAMETERS, st.fixed_dictionaries({"p0": JSON}, optional={"p1": JSON}) | JSON)
def test_any_json_gets_an_envelope(parameters, input):
    reply = client_for(parameters).post("/_webmcp/tools/f", json=input)
    assert (reply.status_code, reply.json["status"]) in [(200, "empty"), (400, "invalid_input")]


ANYTHING = client_for([(Any, True), (list[decimal.Decimal], True)])
PIECES = [
    *(bytes([byte]) for byte in b'{}[]",:\\-.e019\0\xff'),
    b'"p0":',
    b'"p1":',
    b"\\ud800",
    b"9" * 400,
]


@settings(max_examples=500)
@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(lambda p: b'{"p0":%b}' % b"".join(p)))
def test_any_bytes_get_an_envelope(body):
    reply = ANYTHING.post("/_webmcp/tools/f", data=body, content_type="application/json")
    assert (reply.status_code, reply.json["status"]) in [(200, "empty"), (400, "invalid_input")]
