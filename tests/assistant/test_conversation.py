"""The history that the server keeps, and what it makes of the model's replies."""

import json
import threading

import pytest
from flask import session

from flask_webmcp import WebMCP
from flask_webmcp._page.manifest import manifests_in
from tests.assistant.support import OK, URL, Tab, events, plain, said_to_model
from tests.model.endpoint import DONE, calls, chunk, error, held, says
from tests.support import add_page, stored_bytes

FIND = ("find_tea", {"kind": "green"})
WRITTEN = 'Sure. {"name": "find_tea", "arguments": {"kind": "green"}}'


def full():
    return error(400, "The request exceeds the available context size.")


def results_in(sent):
    return [json.loads(text) for role, text in said_to_model(sent) if role == "tool"]


def test_the_history_is_the_servers_and_its_start_never_changes(app, tab, endpoint, store_url):
    app.config["WEBMCP_STORE_URL"] = store_url
    endpoint.add(calls(FIND), says("Found."), says("Welcome."))
    (call,) = tab.ask("Find tea")["calls"]
    assert (call["name"], json.loads(call["arguments"])) == FIND
    assert plain(tab.answer(OK)["text"]) == "Found."
    tab.ask("Thanks")
    assert said_to_model(endpoint.requests[2]) == [
        ("user", "Find tea"),
        ("assistant", ""),
        ("tool", '{"data":"found","status":"ok"}'),
        ("assistant", "Found."),
        ("user", "Thanks"),
    ]
    assert endpoint.requests[2]["messages"][:4] == endpoint.requests[1]["messages"]


def test_the_store_cannot_be_read_without_the_ticket(app, tab, endpoint):
    endpoint.add(says("Hi"))
    tab.ask("A private matter")
    stored = stored_bytes(app.instance_path)
    assert b"conversation:" in stored
    assert b"private" not in stored
    assert tab.ticket.encode() not in stored


def test_no_ticket_resets_the_count_of_steps(tab, endpoint):
    endpoint.add(*[calls(FIND)] * 10, says("Going on."))
    first = tab.ask("Loop")["ticket"]
    outcomes = [tab.ask(ticket=first, results=[OK]) for _ in range(11)]
    assert (outcomes[9:], len(endpoint.requests)) == (["tooManySteps"] * 2, 10)
    assert plain(tab.ask("Go on", results=[OK])["text"]) == "Going on."


@pytest.mark.parametrize("results", [[], [OK, OK]])
def test_each_call_needs_one_result(tab, endpoint, results):
    endpoint.add(calls(FIND))
    tab.ask("Find tea")
    assert tab.ask("And more", results=results) == "unreadable"


def test_signing_in_keeps_the_conversation_and_nobody_else_can_have_it(client, tab, endpoint):
    endpoint.add(says("One."), says("Two."))
    tab.ask("First")
    client.get("/login?as=ada")
    tab.ask("Second")
    assert len(said_to_model(endpoint.requests[1])) == 3

    adas = tab.body("Third")
    for path in ("/logout", "/login?as=bob"):
        client.get(path)
        assert events(client.post(URL, json=adas)) == [{"problem": "otherUser"}]
        assert tab.ask("Third") == "expired"
    assert len(endpoint.requests) == 2


@pytest.mark.parametrize("key", ["user_id", "uid", "account", "logged_in", "current_user_email"])
def test_a_home_made_login_changes_the_owner_and_a_cart_does_not(bare_app, key):
    bare_app.config["WEBMCP_INSPECTOR"] = True
    WebMCP(bare_app)
    add_page(bare_app)
    bare_app.add_url_rule("/<key>/<v>", "set", lambda key, v: session.update({key: v}) or "")
    client = bare_app.test_client()

    def owner_after(path, **options):
        client.get(path)
        return manifests_in(client.get("/", **options).text)[0]["owner"]

    assert {owner_after(f"/{other}/1") for other in ("cart", "user_lang", "login_next")} == {""}
    assert owner_after("/cart/1", auth=("ada", "a")) != owner_after("/cart/1", auth=("bob", "a"))
    first = owner_after(f"/{key}/1")
    assert first == owner_after("/cart/2") != ""
    assert owner_after(f"/{key}/2") not in ("", first)


def test_a_login_that_is_a_flag_tells_users_apart_by_the_rest_of_the_session(bare_app):
    bare_app.config["WEBMCP_INSPECTOR"] = True
    WebMCP(bare_app)
    add_page(bare_app)
    client, owners = bare_app.test_client(), []
    for who, cart in (("ada", [1]), ("ada", [1, 2]), ("bob", [1, 2])):
        with client.session_transaction() as stored:
            stored.update(logged_in=True, who=who, cart=cart)
        owners.append(manifests_in(client.get("/").text)[0]["owner"])
    assert "" != owners[0] == owners[1] != owners[2]


@pytest.mark.parametrize("cookie", ["access_token_cookie", "token", "__Host-jwt", "authToken"])
def test_a_login_in_a_cookie_of_its_own_changes_the_owner(bare_app, cookie):
    bare_app.config["WEBMCP_INSPECTOR"] = True
    WebMCP(bare_app)
    add_page(bare_app)
    client = bare_app.test_client()

    def owner_with(name, value):
        client.set_cookie(name, value)
        return manifests_in(client.get("/").text)[0]["owner"]

    assert [owner_with(name, "a") for name in ("theme", "csrf_token")] == ["", ""]
    adas = owner_with(cookie, "ada")
    assert adas == owner_with("theme", "dark") != ""
    assert owner_with(cookie, "bob") not in ("", adas)
    assert owner_with(cookie, "") == ""


def test_after_untrusted_content_each_write_that_would_not_ask_is_marked(app, client, endpoint):
    forms = """<form {{ webmcp_form("auto", "A.", autosubmit=True) }}><input name=a></form>
    <form method=post {{ webmcp_form("manual", "M.") }}><input name=a><button>Go</button></form>"""
    add_page(app, "/forms", forms)
    tab, names = Tab(client, "/forms"), ["save", "auto", "manual", "pay", "find_tea"]
    everything = [(name, {}) for name in names]
    endpoint.add(calls(*everything, ("reviews", {}), ("save", {})), says("."), calls(*everything))

    planned = tab.ask("Go")["calls"]
    assert [call["writes"] for call in planned] == [True] * 4 + [False, False, True]
    assert [call["asks"] for call in planned] == [False] * 6 + [True]
    tab.answer(*[OK] * 7)
    assert [call["name"] for call in tab.ask("Again")["calls"] if call["asks"]] == ["save", "auto"]


def test_a_reply_at_the_output_limit_is_kept_without_its_calls(tab, endpoint):
    cut = [chunk(content="Well"), *calls(("save", {}))[:-2], chunk("length"), DONE]
    endpoint.add(says("One."), cut, says("More."))
    tab.ask("First")
    reply = tab.ask("Second")
    assert (plain(reply["text"]), reply["is_cut_off"], reply["calls"]) == ("Well", True, [])
    tab.ask("Go on")
    texts = [text for _, text in said_to_model(endpoint.requests[2])]
    assert texts == ["First", "One.", "Second", "Well", "Go on"]


def test_a_full_context_loses_old_results_before_any_words(tab, endpoint):
    for question in ("First", "Second"):
        endpoint.add(calls(FIND), says("Found."))
        tab.ask(question)
        tab.answer(OK)
    endpoint.add(full(), says("Fits."))
    assert not tab.ask("Third")["has_forgotten"]
    dropped, kept = results_in(endpoint.requests[-1])
    assert (dropped["status"], "data" in dropped, kept) == ("ok", False, OK)

    endpoint.add(full(), full(), says("Fits again."))
    assert tab.ask("Fourth")["has_forgotten"]
    asked = [text for role, text in said_to_model(endpoint.requests[-1]) if role == "user"]
    assert asked == ["Third", "Fourth"]


def test_what_cannot_fit_leaves_the_conversation_as_it_was(tab, endpoint):
    endpoint.add(says("One."), full(), full(), says("Two."))
    tab.ask("First")
    assert tab.ask("Far too long") == "tooLong"
    tab.ask("Short")
    assert [text for _, text in said_to_model(endpoint.requests[-1])] == ["First", "One.", "Short"]


def test_a_long_conversation_is_kept_within_its_bound(app, tab, endpoint):
    app.config["WEBMCP_ASSISTANT_BUDGET"] = {"person": 10**7, "site": 10**7}
    large = {"status": "ok", "data": "a" * 19_000}
    endpoint.add(*[calls(FIND)] * 9)
    tab.ask("Loop")
    for _ in range(8):
        tab.answer(large)
    results = results_in(endpoint.requests[-1])
    assert (len(results), results[-1]) == (8, large)
    assert len(json.dumps(results)) < 100_000


def test_a_call_written_as_text_is_tried_once_more_and_then_forgotten(tab, endpoint):
    endpoint.add(says(WRITTEN), calls(FIND), says("Found."))
    response = tab.post("Find tea")
    assert "arguments\\" not in response.text
    assert "as text" in said_to_model(endpoint.requests[1])[-1][1]
    tab.ask(ticket=events(response)[-1]["reply"]["ticket"], results=[OK])
    roles = [role for role, _ in said_to_model(endpoint.requests[2])]
    assert roles == ["user", "assistant", "tool"]

    endpoint.add(says(WRITTEN), says(WRITTEN))
    assert (tab.ask("Again"), len(endpoint.requests)) == ("confused", 5)


@pytest.mark.parametrize(
    ("first", "shown", "is_thinking"),
    [
        ([chunk(content=piece) for piece in WRITTEN[:30]], "Sure.", False),
        ([chunk(content="I use find_t")], "I use", False),
        ([chunk(reasoning_content="Hmm. ")], "", True),
        ([chunk(content="<thi"), chunk(content="nk>Hmm. ")], "", True),
    ],
)
def test_a_draft_has_no_thoughts_and_no_beginning_of_a_call(
    tab, endpoint, first, shown, is_thinking
):
    gate = threading.Event()
    endpoint.add(held(gate, first, says()))
    with tab.post("Find tea") as response:
        for line in response.response:
            draft = json.loads(line).get("draft", {})
            assert shown.startswith(plain(draft.get("text")))
            if (plain(draft.get("text")), draft.get("is_thinking")) == (shown, is_thinking):
                break
        else:
            pytest.fail("The draft did not come.")
    gate.set()


@pytest.mark.parametrize(
    "pieces",
    [
        ["<think>Hmm.</think>Green."],
        ["<thi", "nk>\nHmm.", "</th", "ink>\n\nGreen."],
        # Some chat templates open the tag themselves.
        ["Hmm.", "</think>", "Green."],
    ],
)
def test_thoughts_are_not_the_answer(tab, endpoint, pieces):
    endpoint.add(says(*pieces))
    assert plain(tab.ask("Which?")["text"]) == "Green."


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (calls(*[("save", {})] * 21), "failed"),
        (says(), "confused"),
        ([chunk(reasoning_content="Hmm."), chunk("length"), DONE], "confused"),
    ],
)
def test_a_reply_that_is_of_no_use(tab, endpoint, answer, problem):
    endpoint.add(answer)
    assert tab.ask("Hello") == problem
