"""A field is shown, read, echoed and sent on under the one name that its model reads."""

import dataclasses
import datetime
from typing import Annotated

import pytest
from flask import request
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    computed_field,
    create_model,
    field_serializer,
)
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema

from flask_webmcp import expose, tool

FLAT = [
    (Field(alias="from"), {}, "from"),
    (Field(validation_alias="in", serialization_alias="out"), {}, "in"),
    (Field(serialization_alias="out"), {}, "home_city"),
    (Field(validation_alias=AliasChoices(AliasPath("a", "b"), "town", "city")), {}, "town"),
    (Field(validation_alias=AliasPath("town")), {}, "town"),
    (Field(validation_alias=AliasPath("a", "b")), {"validate_by_name": True}, "home_city"),
    (Field(alias="from"), {"validate_by_alias": False}, "home_city"),
    (Field(), {"alias_generator": to_camel}, "homeCity"),
]


def expose_model(app, option, model):
    """Expose a view that reads its request with the model, and return the values that it read."""
    read = []

    @app.post("/trips")
    @expose(effect="write", **{option: model})
    def add_trip():
        """Add a trip.

        :param home_city: Where it starts.
        """
        sources = {"query": request.args.to_dict(), "form": request.form.to_dict()}
        read.append(model.model_validate(request.json if option == "json" else sources[option]))
        return {"id": 1}

    return read


@pytest.mark.parametrize("option", ["json", "query", "form"])
@pytest.mark.parametrize(("field", "config", "name"), FLAT)
def test_the_model_of_a_view_reads_what_is_sent(app, tools, option, field, config, name):
    model = create_model("Trip", __config__=ConfigDict(**config), home_city=(str, field))
    read = expose_model(app, option, model)
    properties = tools.tools()[0]["inputSchema"]["properties"]
    assert properties == {name: {"type": "string", "description": "Where it starts."}}
    answer = tools.call("add_trip", {name: "Oslo"})
    assert (answer["status"], answer["input"]) == ("ok", {name: "Oslo"})
    assert [trip.home_city for trip in read] == ["Oslo"]


def test_a_parameter_with_an_alias_keeps_its_description(app, tools):
    @tool(app, effect="read_only")
    def route(from_: Annotated[str, Field(alias="from")]) -> str:
        """Find a route.

        :param from_: Where it starts.
        """
        return from_

    assert (
        tools.tools()[0]["inputSchema"]["properties"]["from"]["description"] == "Where it starts."
    )
    assert tools.call("route", {"from": "Oslo"})["data"] == "Oslo"


@dataclasses.dataclass
class Stop:
    city: Annotated[str, Field(validation_alias="in", serialization_alias="out")]


class Traveller(BaseModel):
    first: str = Field(validation_alias=AliasPath("names", 0))
    last: str = Field("", validation_alias=AliasPath("names", 1))
    city: str = Field("", validation_alias=AliasPath("address", "city"))
    stops: list[Stop] = []


class Party(BaseModel):
    travellers: list[Traveller]
    leader: str = Field("", validation_alias=AliasPath("travellers", 0, "names", 0))


def test_an_alias_path_is_a_nested_value(app, tools):
    read = expose_model(app, "json", Party)
    properties = tools.tools()[0]["inputSchema"]["properties"]
    assert list(properties) == ["travellers"]
    assert list(properties["travellers"]["items"]["properties"]) == ["names", "address", "stops"]

    traveller = {"names": ["A", "B"], "address": {"city": "Oslo"}, "stops": [{"in": "Bergen"}]}
    answer = tools.call("add_trip", {"travellers": [traveller]})
    assert (answer["status"], answer["input"]) == ("ok", {"travellers": [traveller]})
    (party,) = read
    assert party.leader == "A"
    assert list(dict(party.travellers[0]).values()) == ["A", "B", "Oslo", [Stop("Bergen")]]


@pytest.mark.parametrize(
    ("value", "place"),
    [({"names": ["A"], "city": "Oslo"}, "value.city"), ({"names": list("ABC")}, "value.names")],
)
def test_a_value_that_no_alias_path_reads_is_refused(offer, tools, value, place):
    offer(Traveller)
    assert list(tools.call("f", {"value": value})["fields"]) == [place]


def test_an_alias_path_that_no_schema_can_describe_raises_at_set_up(offer):
    with pytest.raises(TypeError, match="negative index"):
        offer(Annotated[str, Field(validation_alias=AliasPath("names", -1))])


class Payment(BaseModel):
    day: datetime.date
    account: str
    note: str = Field(exclude=True)
    internal: SkipJsonSchema[int] = 0

    @field_serializer("day", "account")
    def last_four(self, value):
        return str(value)[-4:]

    @computed_field
    def year(self) -> int:
        return self.day.year


@pytest.mark.parametrize("option", ["json", "query", "form"])
def test_how_a_model_writes_itself_shapes_only_the_echo(app, tools, option):
    read = expose_model(app, option, Payment)
    sent = {"day": "2030-04-12", "account": "12345678", "note": "Rent"}
    answer = tools.call("add_trip", sent)
    assert (answer["status"], answer["input"]["account"]) == ("ok", "5678")
    assert answer["input"].keys().isdisjoint({"note", "year"})
    assert read == [Payment(**sent)]
