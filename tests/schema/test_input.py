import dataclasses
import datetime
import decimal
import enum
import json
from collections.abc import Iterable
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from flask import Flask
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, WithJsonSchema

from flask_webmcp import tool
from flask_webmcp._schema import Input
from flask_webmcp._schema.annotations import typed_dict

AMBIGUOUS = (
    "{} is ambiguous: its point may mark decimals or thousands. Give a whole number with no"
    " separators."
)


class Cabin(enum.Enum):
    ECONOMY = "economy"
    FIRST = "first"


class Person(BaseModel):
    name: str = Field(description="In full.")
    age: int | None = None


@dataclasses.dataclass
class Point:
    x: int


class Filter(TypedDict):
    word: str
    limit: NotRequired[int]


class Tree(BaseModel):
    children: list["Tree"] = []


def closed(properties, required):
    shape = {"type": "object", "properties": properties, "additionalProperties": False}
    return shape | {"required": required}


@pytest.mark.parametrize(
    ("kind", "schema"),
    [
        (int | None, {"type": "integer"}),
        (datetime.date, {"type": "string", "format": "date"}),
        (Cabin, {"type": "string", "enum": ["economy", "first"]}),
        (Literal[1, 3], {"type": "integer", "enum": [1, 3]}),
        (decimal.Decimal, {"type": "number"}),
        (Annotated[int, Field(ge=1)], {"type": "integer", "minimum": 1}),
        (list[Point], {"type": "array", "items": closed({"x": {"type": "integer"}}, ["x"])}),
        (Filter, closed({"word": {"type": "string"}, "limit": {"type": "integer"}}, ["word"])),
        (
            Person | None,
            closed(
                {"name": {"type": "string", "description": "In full."}, "age": {"type": "integer"}},
                ["name"],
            ),
        ),
    ],
)
def test_schemas_are_plain(offer, tools, kind, schema):
    offer(kind)
    other = {"type": "integer", "default": 7}
    assert tools.tools()[0]["inputSchema"] == closed({"value": schema, "other": other}, ["value"])


def test_only_a_recursive_model_keeps_a_reference(offer, tools):
    offer(Tree)
    schema = tools.tools()[0]["inputSchema"]
    assert list(schema["$defs"]) == ["Tree"]
    assert schema["properties"]["value"]["properties"]["children"]["items"]["$ref"]
    assert tools.call("f", {"value": {"children": [{"children": []}]}})["status"] == "ok"


def test_a_lone_model_is_spread(app, tools):
    @tool(app, effect="read_only")
    def greet(person: Person) -> str:
        """Greet."""
        return person.name

    assert list(tools.tools()[0]["inputSchema"]["properties"]) == ["name", "age"]
    assert tools.call("greet", {"name": "A"})["data"] == "A"


@pytest.mark.parametrize(
    "docstring",
    [
        "Find.\n\nArgs:\n    day: The day\n        to search.",
        "Find.\n\nParameters\n----------\nday : str\n    The day to search.",
        "Find.\n\n:param day: The day to search.",
    ],
)
def test_docstrings_describe_parameters(app, tools, docstring):
    def find(day: str): ...

    find.__doc__ = docstring
    tool(app, effect="read_only")(find)
    (listed,) = tools.tools()
    assert listed["description"] == "Find. Read-only."
    assert listed["inputSchema"]["properties"]["day"]["description"] == "The day to search."


@pytest.mark.parametrize(
    ("kind", "sent", "value"),
    [
        (int, "2", 2),
        (int, " 2 ", 2),
        (int, 2.0, 2),
        (int, "9007199254740993", 9007199254740993),
        (int, "2.00", 2),
        (int, "1000.000", 1000),
        (int, "\uff12", 2),
        (int, "\u061c-\u0662", -2),
        (int, "\u2212\u0967\u0968", -12),
        (float, "1.5", 1.5),
        (float, "1.000", 1.0),
        (decimal.Decimal, "1" + "0" * 308, decimal.Decimal(10**308)),
        (float, "\u0661\u066b\u0665", 1.5),
        (decimal.Decimal, "\uff11\uff0e\uff15\uff10", decimal.Decimal("1.50")),
        (Literal[1, 2], "\u06f2", 2),
        (datetime.date, "\u0662\u0660\u0663\u0660-\u0660\u0664-12", datetime.date(2030, 4, 12)),
        (datetime.time, "\uff11\uff10\uff1a\uff13\uff10", datetime.time(10, 30)),
        (datetime.datetime, "\uff12030-04-12T10:30", datetime.datetime(2030, 4, 12, 10, 30)),
        (str, "\uff12", "\uff12"),
        (bool, "True", True),
        (Literal[1, 2], "2", 2),
        (list[int], "[1, 2]", [1, 2]),
        (Point, '{"x": "3"}', Point(3)),
        (decimal.Decimal, "0.10", decimal.Decimal("0.10")),
        (str, "[1]", "[1]"),
        (str, " null ", " null "),
        (str | int, "2", "2"),
        (str | list[str], '["a"]', '["a"]'),
        (int | None, None, None),
    ],
)
def test_input_is_read_as_agents_send_it(offer, tools, kind, sent, value):
    offer(kind)
    answer = tools.call("f", {"value": sent, "other": None})
    assert (answer["data"], answer["input"]["other"]) == (repr(value), 7)


@pytest.mark.parametrize(
    ("kind", "sent", "message"),
    [
        (int, True, "Give a whole number, in digits."),
        (int, 1.9, "Give a whole number, in digits."),
        (int, "1,000", "Give a whole number, in digits."),
        (int, "2\u00b2", "Give a whole number, in digits."),
        (int, "1.000", AMBIGUOUS.format("1.000")),
        (int, "-12.500", AMBIGUOUS.format("-12.500")),
        (int | None, "\uff11\uff0e000", AMBIGUOUS.format("1.000")),
        (int, None, "Give a whole number, in digits."),
        (float, "NaN", "Give a number, in digits with a point for decimals."),
        (float, 10**400, "Give a finite number."),
        (str, 12, "Give a string."),
        (bool, "perhaps", "Give true or false."),
        (datetime.date, "03/04/2030", "Give a date as YYYY-MM-DD."),
        (datetime.date, 1900000000, "Give a date as YYYY-MM-DD."),
        (datetime.date, "2030-02-30", "Give a date that exists, as YYYY-MM-DD."),
        (datetime.datetime, "2030-02-03", "Give a date and time as YYYY-MM-DDTHH:MM:SS."),
        (Cabin, "coach", "Give 'economy' or 'first'."),
        (list[str], "a", "Give a list."),
        (Annotated[int, Field(le=9)], 10, "Give a value less than or equal to 9."),
    ],
)
def test_nothing_is_guessed(offer, tools, kind, sent, message):
    offer(kind)
    answer = tools.call("f", {"value": sent})
    assert (answer["status"], answer["fields"]) == ("invalid_input", {"value": message})
    assert "input" not in answer


def test_every_field_at_fault_is_named_by_its_path(offer, tools):
    offer(list[Person])
    answer = tools.call("f", {"value": [{"name": "A"}, {"age": "x", "nmae": "B"}], "othr": 1})
    assert answer["fields"] == {
        "value.1.age": "Give a whole number, in digits.",
        "value.1.name": "Give a value: it is required.",
        "value.1.nmae": "There is no such parameter. Did you mean name?",
        "othr": "There is no such parameter. Did you mean other?",
    }
    assert all(path in answer["error"] for path in answer["fields"])


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"value": ', "not valid JSON"),
        (b"\xff\xfe", "not valid JSON"),
        (b"[1]", "JSON object"),
        (b'{"value":' + b"[" * 100_000, "nested at most 32"),
        (b'{"value":' + b"[" * 40 + b"]" * 40 + b"}", "nested at most 32"),
        (b'{"value": ["' + b"x" * 1_000_000 + b'"]}', "larger than 1000000 bytes"),
        (json.dumps(dict.fromkeys(map(str, range(20_000)))).encode(), "first 50 faults"),
    ],
    ids=["cut", "binary", "list", "very deep", "deep", "large", "many faults"],
)
def test_unusable_bodies_get_a_short_refusal(offer, client, body, words):
    offer(list)
    reply = client.post("/_webmcp/tools/f", data=body, content_type="application/json")
    assert (reply.status_code, reply.json["status"]) == (400, "invalid_input")
    assert words in reply.json["error"]
    assert len(reply.data) < 10_000


def test_an_infinite_default_leaves_a_manifest_that_a_browser_can_parse(app, client, tools):
    @tool(app, effect="read_only")
    def f(most: float = float("inf"), span: tuple[float, ...] = (float("inf"),)) -> bool:
        """Take a bound."""
        return most > 1e308

    block = client.get("/").text.partition("data-webmcp>")[2].partition("</script>")[0]
    (listed,) = json.loads(block, parse_constant=pytest.fail)["tools"]
    assert listed["inputSchema"]["properties"]["most"] == {"type": "number"}
    assert tools.call("f")["data"] is True


def test_an_iterator_is_refused_at_set_up(offer):
    with pytest.raises(TypeError, match="Annotate it as a list"):
        offer(Iterable[int])


def test_a_lone_model_keeps_a_default_that_has_values(app, tools):
    usual = Person(name="Anyone")

    @tool(app, effect="read_only")
    def f(person: Person = usual) -> str:
        """Take a person."""
        return person.name

    assert tools.call("f")["data"] == "Anyone"


def test_a_refused_value_is_named_even_if_a_validator_trips_over_it(offer, tools):
    offer(Annotated[datetime.date, BeforeValidator(lambda text: text.strip())])
    assert list(tools.call("f", {"value": "03/04/2030"})["fields"]) == ["value"]


@pytest.mark.parametrize(
    "section",
    ["Args:\n    a: One.", "Parameters\n----------\na : int\n    One.", ":param a: One."],
    ids=["Google", "NumPy", "reST"],
)
def test_prose_after_the_parameters_is_kept(app, tools, section):
    def f(a: int): ...

    f.__doc__ = f"Pay.\n\nAt once.\n\n{section}\n\nAsk for a quote first."
    tool(app, effect="read_only")(f)
    assert (
        tools.tools()[0]["description"] == "Pay.\n\nAt once.\n\nAsk for a quote first. Read-only."
    )


def test_a_tool_with_plain_types_builds_no_validator_until_it_is_used(app, tools, monkeypatch):
    built, build = [], TypeAdapter.__init__
    monkeypatch.setattr(TypeAdapter, "__init__", lambda *a, **k: built.append(build(*a, **k)))

    @tool(app, effect="read_only")
    def f(day: datetime.date, tags: list[Literal["a"]] | None = None) -> list[Person]:
        """Find people."""
        return [Person(name=str(day))]

    assert built == []
    assert tools.call("f", {"day": "2030-04-12"})["data"] == [{"name": "2030-04-12", "age": None}]
    assert built


@pytest.mark.parametrize("place", ["value", "return"])
@pytest.mark.parametrize("kind", [Flask, list[Flask], dict[str, Flask | None]])
def test_a_type_that_is_not_plain_is_checked_at_set_up(app, place, kind):
    def f(value: int):
        """Take a value."""

    f.__annotations__[place] = kind
    with pytest.raises(TypeError, match="as JSON"):
        tool(app, effect="read_only")(f)


@pytest.mark.parametrize(
    ("kind", "sent", "given"),
    [
        (int, " 2.0 ", 2),
        (float, "2.0", 2),
        (float, 2.0, 2.0),
        (decimal.Decimal, " 0.10", "0.10"),
        (datetime.datetime, " 2030-04-12 10:00", "2030-04-12 10:00"),
        (Literal[1, 2], "2", 2),
        (Person, '{"age": null, "name": " A"}', {"age": None, "name": " A"}),
        (Tree, {"children": None}, {}),
        (list[int] | list[bool], ["1", "2"], [1, 2]),
        (Annotated[int, WithJsonSchema({"type": "string"})], "5", "5"),
        (Annotated[decimal.Decimal, WithJsonSchema({"type": "number"})], "1.50", 1.5),
    ],
)
def test_the_input_that_stored_fingerprints_are_made_from_does_not_change(kind, sent, given):
    reading = Input(typed_dict("Input", {"value": kind})).read({"value": sent})
    assert json.dumps(reading.given) == json.dumps({"value": given})
