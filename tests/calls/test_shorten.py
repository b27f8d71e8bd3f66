"""``WEBMCP_MAX_OUTPUT_CHARS`` bounds the whole envelope."""

import pytest
from flask import flash, redirect
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from flask_webmcp import expose, tool
from flask_webmcp._envelope import encode, shorten
from tests.support import post, replayed, stored_bytes


class Row(BaseModel):
    note: str = "x" * 1000


def test_long_defaults_are_not_echoed_past_the_limit_nor_stored(app, client, tmp_path):
    @tool(app, effect="write")
    def save(rows: list[Row]) -> int:
        """Save."""
        return len(rows)

    first, again = (post(client, "save", {"rows": [{}] * 2000}, id="1") for _ in "12")
    assert (first.json["status"], first.json["data"]) == ("ok", 2000)
    assert first.json["message"] == "Cut short for length: input."
    assert (len(first.text) <= 20_000, again.json) == (True, replayed(first.json))
    assert len(stored_bytes(tmp_path / "instance")) < 200_000


@pytest.mark.parametrize(
    "reply",
    [({"job": "x" * 30_000}, 202), redirect("/" + "x" * 30_000)],
    ids=["data", "location"],
)
def test_a_long_submitted_stays_submitted(app, tools, reply):
    app.config["SECRET_KEY"] = "for tests"
    view = expose(effect="write", name="it", description="Go.")(
        lambda: flash("y" * 30_000) or reply
    )
    app.post("/it")(view)
    answer = tools.call("it")
    assert (answer["status"], len(encode(answer)) <= 20_000) == ("submitted", True)


TEXT = st.builds(str.__mul__, st.sampled_from(["a", "字", '"\n']), st.integers(0, 600))
VALUES = st.recursive(
    TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6
)
PARTS = {"data": VALUES, "input": st.dictionaries(TEXT, VALUES, max_size=3), "message": TEXT}
PARTS |= {"messages": st.lists(TEXT, max_size=4), "error": TEXT, "location": TEXT}


@pytest.mark.slow
@given(st.fixed_dictionaries({"status": st.just("ok")}, optional=PARTS), st.integers(400, 2000))
def test_any_envelope_fits_and_cut_data_is_partial(envelope, limit):
    shortened = shorten(envelope, limit)
    assert len(encode(shortened).decode()) <= limit
    assert (shortened["status"] == "ok") == (shortened.get("data") == envelope.get("data"))


@pytest.mark.parametrize(("effect", "is_whole"), [("write", False), ("read_only", True)])
def test_a_write_echoes_long_values_cut_short(app, tools, effect, is_whole):
    @tool(app, effect=effect)
    def save(title: str, body: str) -> int:
        """Save."""
        return len(body)

    answer = tools.call("save", {"title": "Home", "body": "word " * 3000})
    brief = "word " * 40 + "… [all 15000 characters were received]"
    body = "word " * 3000 if is_whole else brief
    assert answer == {"status": "ok", "input": {"title": "Home", "body": body}, "data": 15_000}
