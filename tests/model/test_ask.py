"""``ToolClient.ask``. A browser test holds it to the assistant's own answers."""

import json

import pytest
from flask import Blueprint
from flask_login import login_required

from flask_webmcp import Result, tool
from flask_webmcp.testing import ToolClient
from tests.apps.common import Post, db
from tests.apps.drafting import drafted_app
from tests.docs import blocks
from tests.model.endpoint import calls, error, says
from tests.servers import ROOT
from tests.support import add_login, add_page


@pytest.fixture(autouse=True)
def saved(app):
    saved = []
    add_login(app)
    shop = Blueprint("shop", __name__, url_prefix="/shop")
    add_page(shop)

    @tool(app, effect="consequential", description="Save a price.")
    def save(price: int) -> None:
        saved.append(price)

    @tool(app, effect="read_only", description="Open the shop.")
    def open_shop() -> Result[str]:
        return Result("Open.", navigate="/shop/?aisle=2")

    @tool(shop, effect="write", description="Buy.", decorators=[login_required])
    def buy() -> None:
        saved.append("bought")

    app.register_blueprint(shop)
    return saved


def test_the_calls_are_run_and_the_model_reads_their_answers(tools, endpoint, saved):
    endpoint.add(calls(("save", {"price": "much"})), calls(("save", {"price": 12})))
    endpoint.add(says("Saved.", tokens=(5000, 3)))
    talk = tools.ask("Make it twelve.", confirm=True)
    assert (saved, talk.text, talk.problem, talk.page) == ([12], "Saved.", None, "/")
    assert [call.envelope["status"] for call in talk.calls] == ["invalid_input", "ok"]
    assert json.loads(endpoint.requests[-1]["messages"][-1]["content"]) == talk.calls[1].envelope
    assert talk.tokens > 5003


def test_a_conversation_goes_on_and_its_repr_is_all_of_it(tools, endpoint, saved):
    endpoint.add(says("How much?", tokens=(900, 3)))
    first = tools.ask("Set the price.")
    endpoint.add(calls(("save", {"price": 12})), says("Not saved.", tokens=(1, 1)))
    second = first.ask("Twelve.")
    assert (saved, first.calls, "Set the price." in str(endpoint.requests[-1])) == ([], [], True)
    lines = repr(second).splitlines()
    assert lines[:5] == [
        "Person: Set the price.",
        "  (no call)",
        "Model: How much?",
        "(on /, after 903 tokens)",
        "Person: Twelve.",
    ]
    assert lines[5].startswith('  save {"price": 12} -> declined')

    endpoint.add(calls(("save", {"price": 12})), says("Saved."))
    second.ask("Do it after all.", confirm=True)
    assert saved == [12]


def test_it_follows_the_page_and_waits_for_a_sign_in(tools, client, endpoint, saved):
    endpoint.add(calls(("open_shop", {})), calls(("buy", {})))
    talk = tools.ask("Buy it.", confirm=True)
    offered = [[each["function"]["name"] for each in sent["tools"]] for sent in endpoint.requests]
    assert offered == [["open_shop", "save"], ["buy", "open_shop", "save"]]
    assert (talk.page, saved, "sign in" in talk.problem) == ("/shop/?aisle=2", [], True)

    client.get("/login?as=someone")
    endpoint.add(calls(("buy", {})), says("Bought."))
    assert (talk.ask("I have signed in.").text, saved) == ("Bought.", ["bought"])


def test_a_model_that_never_stops_is_stopped(tools, endpoint):
    endpoint.add(*(calls(("unknown", {})) for _ in range(30)))
    talk = tools.ask("Go.")
    assert "was stopped after" in talk.problem
    assert {call.envelope["status"] for call in talk.calls} == {"not_found"}


def test_a_rate_limit_is_waited_out_and_no_budget_is_spent(app, tools, endpoint):
    app.config["WEBMCP_ASSISTANT_BUDGET"] = {"person": 1, "site": 1}
    limited = error(429, "Slow down.")
    limited.headers["Retry-After"] = "0.01"
    endpoint.add(limited, says("Hello."))
    assert tools.ask("Hello.").text == "Hello."


def test_a_broken_endpoint_raises_with_what_has_happened(tools, endpoint):
    endpoint.add(calls(("save", {"price": 1})), error(400, "No such parameter"))
    with pytest.raises(RuntimeError, match=r'(?s)No such parameter.*save \{"price": 1\} -> ok'):
        tools.ask("Save.", confirm=True)


def test_it_needs_a_model_and_a_page_with_tools(app, tools):
    with pytest.raises(RuntimeError, match="No model is set"):
        tools.ask("Hello.")
    app.config.update(WEBMCP_MODEL="name", WEBMCP_MODEL_URL="http://127.0.0.1:1/v1")
    with pytest.raises(RuntimeError, match=r"has no tools.*404"):
        tools.ask("Hello.", page="/missing")


def test_the_example_in_the_docs(tmp_path, endpoint):
    client, _ = drafted_app("blog", tmp_path)
    client.application.config.update(endpoint.settings)
    example = next(text for _, text in blocks(ROOT / "docs/testing.md") if ".ask(" in text)
    exec(example, names := {"ToolClient": ToolClient, "db": db, "Post": Post})

    endpoint.add(calls(("update_post", {"id": 1, "title": "Green tea"})), says("Renamed."))
    with pytest.raises(AssertionError, match=r'update_post \{"id": 1, .* -> submitted'):
        names["test_renaming"](client.application, client)
    endpoint.add(calls(("update_post", {"id": 2, "title": "Green tea"})), says("Renamed."))
    names["test_renaming"](client.application, client)
