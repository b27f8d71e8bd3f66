"""The ``outputSchema`` of a tool describes its envelope."""

import datetime
import json
from typing import Any

import jsonschema
import pytest
from flask import abort
from pydantic import BaseModel, Field, computed_field, create_model

from flask_webmcp import Result, expose, set_result, tool
from tests.support import by_name, html


class Book(BaseModel):
    """A note for developers."""

    title: str = Field(description="As on the cover.", min_length=1, serialization_alias="name")
    published: datetime.date | None = None
    sequels: list["Book"] = []
    cost_price: int = Field(3, exclude=True)

    @computed_field
    def letters(self) -> int:
        return len(self.title)


def schema_of(app, name):
    listed = app.test_cli_runner().invoke(args=["webmcp", "list", "--json"]).output
    return by_name(json.loads(listed))[name].get("outputSchema")


def test_every_answer_fits_it(app, tools):
    @tool(app, effect="read_only")
    def find(count: int) -> Result[list[Book]]:
        """Find."""
        if count < 0:
            abort(403)
        return Result([{"title": "Emma", "sequels": [{"title": "B"}]}] * count)

    schema = schema_of(app, "find")
    assert schema["properties"]["data"]["items"] == {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "As on the cover."},
            "published": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
            "sequels": {"type": "array"},
            "letters": {"type": "integer"},
        },
    }
    answers = [tools.call("find", {"count": count}) for count in (1, 0, 1000, -1, "x")]
    statuses = ["ok", "empty", "partial", "forbidden", "invalid_input"]
    assert [answer["status"] for answer in answers] == statuses
    for answer in answers:
        jsonschema.validate(answer, schema)


Huge = create_model("Huge", **{f"field_{number}": (int, 0) for number in range(400)})


@pytest.mark.parametrize("annotation", [Any, None, Result, Result[None], Huge])
def test_a_type_that_says_nothing_or_too_much_gives_none(app, annotation):
    def do():
        """Do."""

    do.__annotations__["return"] = annotation
    tool(app, effect="write")(do)
    assert schema_of(app, "do") is None


class Shelf(BaseModel):
    count: int


def test_an_exposed_view_has_that_of_returns_unless_it_sets_a_result(app):
    @app.get("/shelf")
    @expose(effect="read_only", returns=Shelf, description="Count.")
    def shelf():
        return html("{{ count }}", count=2)

    @app.get("/own")
    @expose(effect="read_only", returns=Shelf, description="Count.")
    def own():
        set_result("Two.")
        return html("{{ count }}", count=2)

    data = schema_of(app, "shelf")["properties"]["data"]
    assert (data["properties"], schema_of(app, "own")) == ({"count": {"type": "integer"}}, None)
