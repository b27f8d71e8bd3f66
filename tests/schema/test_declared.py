"""What a ``WithJsonSchema`` says and what the tool accepts are the same."""

import datetime
from typing import Annotated

import pytest
from pydantic import BeforeValidator, Field, WithJsonSchema

Words = Annotated[list[str], BeforeValidator(lambda text: text.split())]


@pytest.mark.parametrize(
    ("kind", "declared", "valid", "invalid"),
    [
        (str, {"type": "string", "enum": ["a"]}, "a", "b"),
        (str, {"type": "string", "pattern": "^a+$"}, "aa", "ab"),
        (str | None, {"type": ["string", "null"], "maxLength": 1}, "a", "ab"),
        (int, {"type": "integer", "exclusiveMinimum": 0}, "1", 0),
        (int, {"type": "string"}, "5", True),
        (int, {"type": "string"}, "5", "1.000"),
        (datetime.date, {"type": "string"}, "2030-04-12", "1900022400"),
        (Words, {"type": "string", "minLength": 3}, "a b", "a"),
        (list, {"type": "array", "items": {"type": "integer", "maximum": 1}}, [1], [2]),
        (dict, {"type": "object", "properties": {"a": {}}, "required": ["a"]}, {"a": 1}, {}),
    ],
)
def test_declared_rules_are_enforced(offer, tools, kind, declared, valid, invalid):
    offer(Annotated[kind, WithJsonSchema(declared)])
    assert "x-webmcp" not in str(tools.tools())
    statuses = [tools.call("f", {"value": value})["status"] for value in (valid, invalid)]
    assert statuses == ["ok", "invalid_input"]


@pytest.mark.parametrize(
    ("kind", "declared", "shown"),
    [
        (Annotated[int, Field(le=9)], "integer", {"type": "integer", "maximum": 9}),
        (datetime.date, "string", {"type": "string", "format": "date"}),
        (int, "string", {"type": "string", "pattern": "^[+-]?[0-9]+$"}),
        (str, "integer", {"type": "string"}),
        (Words, "string", {"type": "string"}),
    ],
)
def test_the_rules_of_the_type_are_shown_too(offer, tools, kind, declared, shown):
    offer(Annotated[kind, WithJsonSchema({"type": declared})])
    assert tools.tools()[0]["inputSchema"]["properties"]["value"] == shown
