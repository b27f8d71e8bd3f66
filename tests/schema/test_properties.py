import datetime
import decimal
import enum
import inspect
import uuid
from typing import Annotated, Any, Literal

import jsonschema
from flask import Flask
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema
from pydantic import Field, create_model

from flask_webmcp import WebMCP, tool
from flask_webmcp.testing import ToolClient
from tests.support import add_page, post

Colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"})
SCALARS = [
    *(int, float, bool, str, decimal.Decimal, datetime.date, datetime.datetime, uuid.UUID, Colour),
    *(Literal["a", "b"], Literal[1, 2], int | str, bool | float, datetime.date | int),
    Annotated[int, Field(ge=-3, le=9, multiple_of=3)],
    Annotated[str, Field(min_length=2, max_length=4)],
]
KINDS = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: st.one_of(
        inner.map(lambda kind: list[kind]),
        inner.map(lambda kind: dict[str, kind]),
        inner.map(lambda kind: kind | None),
        st.tuples(inner, inner).map(lambda kinds: tuple[kinds]),
        st.tuples(inner, inner).map(lambda k: create_model("M", a=(k[0], ...), b=(k[1], None))),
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


@settings(max_examples=150)
@given(PARAMETERS, st.data())
def test_input_that_satisfies_the_schema_is_accepted(parameters, data):
    client = client_for(parameters)
    schema = ToolClient(client).tools()[0]["inputSchema"]
    jsonschema.Draft202012Validator.check_schema(schema)
    formats = {"uuid": st.uuids().map(str)}
    input = data.draw(from_schema(as_draft_7(schema), custom_formats=formats))
    jsonschema.validate(input, schema, jsonschema.Draft202012Validator)
    assert post(client, "f", input).json.get("fields") is None
    assert post(client, "f", input).json["status"] == "empty"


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
