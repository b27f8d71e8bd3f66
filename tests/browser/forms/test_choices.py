"""How choices are listed and matched, in the browser and by ``ToolClient``."""

import pytest

from flask_webmcp.testing import ToolClient
from tests.browser.forms.test_values import both  # noqa: F401

# ruff: noqa: F811

PLACES = {f"X{number}": f"Place {number}" for number in range(60)}
PLACES |= {"CI": "Côte d'Ivoire", "CG": "Congo", "CD": "Congo", "US": "United States"}
LONG = "".join(f'<option value="{value}">{label}' for value, label in PLACES.items())


def test_each_option_is_listed_once(app, show, agent):
    show(f"""<select name=plain><option>s<option>m<option>m<option disabled>l</select>
        <select name=labelled required><option value="">Choose<option value=1> Dark  red</select>
        <select name=many multiple><option value=a>A</select>
        <label>Place <select name=long>{LONG}</select></label>""")
    listed = agent.tools()["order"]["inputSchema"]
    assert listed["properties"] == {
        "plain": {"type": "string", "enum": ["s", "m"]},
        "labelled": {"type": "string", "anyOf": [{"const": "1", "title": "Dark red"}]},
        "many": {"type": "array", "items": {"type": "string", "enum": ["a"]}, "uniqueItems": True},
        "long": {"type": "string", "description": "Place (Give a choice's label or its value.)"},
    }
    assert ToolClient(app.test_client()).tools("/order")[0]["inputSchema"] == listed


def test_a_long_list_is_matched_at_the_call(show, both):
    show(f"<select name=place>{LONG}</select><select name=places multiple>{LONG}</select>")
    for given in ("US", "us", " united  STATES "):
        assert both({"place": given})["data"] == {"place": ["US"]}
    assert both({"places": ["CI", "Place 7", "X7"]})["data"]["places"] == ["X7", "CI"]
    assert both({"place": "Congo"})["fields"] == {
        "place": "Several choices fit. Give one of: 'CG' (Congo), 'CD' (Congo)."
    }


@pytest.mark.parametrize(
    ("given", "first"),
    [
        ("Cote d Ivoire", "'CI' (Côte d'Ivoire)"),
        ("Untied States", "'US' (United States)"),
    ],
)
def test_a_miss_is_answered_with_the_nearest_first(app, show, both, given, first):
    show(f"<select name=place>{LONG}</select>")
    assert both({"place": given})["fields"]["place"].startswith(f"Give one of: {first}, ")
    assert app.received == []
