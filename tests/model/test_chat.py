import json
import re
import socket
import subprocess
import sys
import threading
import traceback
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from flask_webmcp._assistant import Model
from flask_webmcp._assistant.prompt import api_name
from flask_webmcp._assistant.reply import ContextFull, ModelError, ReplyCutOff, arguments_of
from tests.model.endpoint import DONE, calls, chunk, error, says

KEY = "sk-very-secret"
HELLO = {"role": "user", "content": "Hello"}


def tool(name):
    return {"name": name, "description": "Does it.", "inputSchema": {"type": "object"}}


def ask(app, *conversation, tools=(), **options):
    stream = Model.from_app(app).stream(conversation or [HELLO], tools, **options)
    return [piece for piece in stream if piece]


def made(message):
    return [(call["function"]["name"], arguments_of(call)) for call in message["tool_calls"]]


def test_text_is_streamed_and_then_given_whole(app, endpoint):
    endpoint.add(says("Hi", " there"))
    assert ask(app) == ["Hi", " there", {"role": "assistant", "content": "Hi there"}]
    assert set(endpoint.requests[0]) == {"model", "messages", "stream"}
    assert endpoint.requests[0]["model"] == "test-model"


def test_the_model_is_told_the_date_and_the_page_and_earlier_text_never_changes(app, endpoint):
    endpoint.add(says("Hi"), says("Yes"))
    first = {**HELLO, "page": {"title": "商店", "url": "http://localhost/"}}
    second = {**HELLO, "page": {"title": "Cart", "url": "http://localhost/cart"}}
    *_, reply = ask(app, first, today=date(2027, 1, 4))
    ask(app, first, reply, second, today=date(2027, 1, 4))

    before, after = (request["messages"] for request in endpoint.requests)
    assert "Today is Monday 2027-01-04. Tomorrow is Tuesday 2027-01-05" in before[0]["content"]
    assert before[1] == {
        "role": "user",
        "content": 'Hello\n(Open page: "商店" at http://localhost/. Today is 2027-01-04.)',
    }
    assert after[:2] == before
    assert "http://localhost/cart" in after[3]["content"]


def test_names_that_apis_refuse_are_mapped_there_and_back(app, endpoint):
    names = ["cart.add", "cart_add", "3d", "x" * 128]
    endpoint.add(calls(*((api_name(name), {"n": 1}) for name in names)), says("Done"))
    [message] = ask(app, tools=[tool(name) for name in names])
    assert made(message) == [(name, {"n": 1}) for name in names]

    ask(app, HELLO, message)
    offered = [entry["function"]["name"] for entry in endpoint.requests[0]["tools"]]
    assert len(set(offered)) == 4
    assert offered[1] == "cart_add"
    assert [name for name, _ in made(endpoint.requests[1]["messages"][2])] == offered


@given(st.text())
def test_every_name_becomes_one_that_openai_and_gemini_accept(name):
    assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", api_name(name))


@pytest.mark.parametrize("marks", [{}, {"index": 0}, {"id": ""}])
def test_whole_calls_stay_apart_and_thought_signatures_go_back(app, endpoint, marks):
    signature = {"extra_content": {"google": {"thought_signature": "EjQK"}}}
    first = {"id": "a", "function": {"name": "add", "arguments": '{"n":1}'}, **signature, **marks}
    second = {"id": "b", "function": {"name": "add", "arguments": '{"n":2}'}, **marks}
    thoughts = [chunk(reasoning_content="Let me "), chunk(reasoning_content="see.")]
    endpoint.add([*thoughts, chunk(tool_calls=[first]), chunk("stop", tool_calls=[second]), DONE])
    [message] = ask(app, tools=[tool("add")])
    assert made(message) == [("add", {"n": 1}), ("add", {"n": 2})]
    assert len({call["id"] for call in message["tool_calls"]}) == 2

    endpoint.add(says("Done"))
    ask(app, HELLO, message)
    sent = endpoint.requests[1]["messages"][2]
    assert sent["tool_calls"][0]["extra_content"] == signature["extra_content"]
    assert sent["reasoning_content"] == "Let me see."


@pytest.mark.parametrize("text", ['{"n": ', "[1]", '{"n": NaN}', "null"])
def test_malformed_arguments_and_interrupted_calls_leave_a_valid_conversation(app, endpoint, text):
    endpoint.add(calls(("add", text), ("add", "")), says("Sorry"))
    [message] = ask(app)
    assert made(message) == [("add", None), ("add", {})]

    result = {"role": "tool", "tool_call_id": "call_0", "content": "Not JSON."}
    ask(app, HELLO, message, result, {"role": "assistant", "content": ""}, HELLO)
    _, _, sent, answered, interrupted, last = endpoint.requests[1]["messages"]
    assert [call["function"]["arguments"] for call in sent["tool_calls"]] == ["{}", "{}"]
    assert (answered, last) == (result, HELLO)
    assert interrupted["tool_call_id"] == "call_1"
    assert "not known whether it ran" in interrupted["content"]


def gemini_error(message):
    body = [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]
    return Response(json.dumps(body), 400, mimetype="application/json")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (gemini_error("API key not valid. Please pass a valid API key."), "refused the key"),
        (error(429, "Slow down."), "rate limit"),
        (error(400, "Too long.", code="context_length_exceeded"), "no longer fits"),
        (error(400, "request (9000 tokens) exceeds the available context size"), "no longer fits"),
        (gemini_error("The input token count exceeds the maximum number of tokens"), "no longer"),
        (error(404, 'model "x" not found'), "Check 'WEBMCP_MODEL'.*model \"x\" not found"),
        (error(500, f"Could not handle {KEY}."), r"HTTP 500.*Could not handle \[key\]"),
        (Response(status=307, headers={"Location": "/v1/chat/completions"}), "HTTP 307"),
        (Response("<h1>Welcome</h1>", mimetype="text/html"), "did not send a whole reply"),
        ([chunk(content="Hal")], "did not send a whole reply"),
        ([f"data: {KEY}\n\n"], "could not be read"),
        (['data: {"error": {"message": "Out of memory."}}\n\n'], "It said: Out of memory."),
    ],
)
def test_a_fault_gets_a_plain_message_without_the_key(app, endpoint, caplog, answer, words):
    caplog.set_level("INFO")
    app.config["WEBMCP_MODEL_KEY"] = KEY
    endpoint.add(answer)
    with pytest.raises(ModelError, match=words) as caught:
        ask(app)
    assert isinstance(caught.value, ContextFull) == ("no longer" in words)
    assert len(endpoint.requests) == 1
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert KEY not in repr(Model.from_app(app))


@pytest.mark.parametrize(
    ("reason", "kind"), [("length", ReplyCutOff), ("content_filter", ModelError)]
)
def test_a_reply_that_was_cut_off_gives_no_calls(app, endpoint, reason, kind):
    endpoint.add([*calls(("add", {"n": 1}))[:-2], chunk(reason), DONE])
    with pytest.raises(kind):
        ask(app)


def test_a_dead_endpoint(app):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        app.config.update(WEBMCP_MODEL="any", WEBMCP_MODEL_URL=url)
        with pytest.raises(ModelError, match="cannot be reached"):
            ask(app)


def endless(event, ended):
    try:
        while not ended.wait(0.01):
            yield event
    finally:
        ended.set()


@pytest.mark.parametrize("event", [": keep-alive\n\n", chunk(content="and ")])
def test_an_endless_reply_is_given_up(app, endpoint, monkeypatch, event):
    monkeypatch.setattr("flask_webmcp._assistant.openai.MAX_SECONDS", 0.3)
    endpoint.add(endless(event, threading.Event()))
    with pytest.raises(ModelError, match=r"did not finish within 0\.3 seconds"):
        ask(app)


def test_closing_the_stream_hangs_up_even_while_the_model_only_thinks(app, endpoint):
    ended = threading.Event()
    endpoint.add(endless(chunk(reasoning_content="and "), ended))
    stream = Model.from_app(app).stream([HELLO], [])
    assert next(stream) == ""
    stream.close()
    assert ended.wait(30)


@pytest.mark.parametrize(("key", "sent"), [(None, None), (" k\n", "Bearer k"), (12, "Bearer 12")])
def test_openai_variables_are_ignored(app, endpoint, monkeypatch, key, sent):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nauthorization: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/ambient")
    app.config["WEBMCP_MODEL_KEY"] = key
    endpoint.add(says("Hi"))
    ask(app)
    assert endpoint.headers[0].get("Authorization") == sent
    assert "ambient" not in str(endpoint.headers[0])


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("WEBMCP_MODEL", None),
        ("WEBMCP_MODEL_URL", None),
        ("WEBMCP_MODEL_URL", "localhost:11434"),
        ("WEBMCP_MODEL_KEY", "sk-…"),
    ],
)
def test_a_missing_or_wrong_setting_is_named(app, endpoint, setting, value):
    app.config[setting] = value
    with pytest.raises(ModelError, match=f"'{setting}'"):
        Model.from_app(app)


def test_a_missing_package_is_named(app, endpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ModelError, match="pip install openai"):
        Model.from_app(app)


@pytest.mark.slow
def test_openai_is_imported_only_when_a_model_is_asked():
    code = "import sys, flask_webmcp._assistant; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
