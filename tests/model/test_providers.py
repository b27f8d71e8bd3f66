"""One request to a model, against imitations of the providers' APIs on loopback."""

import json
import re
import socket
import subprocess
import sys
import threading
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from flask_webmcp._assistant.conversation import Question, Reply
from flask_webmcp._assistant.model import Arrival, Model
from flask_webmcp._assistant.problems import ContextFull, ModelError
from flask_webmcp._assistant.prompt import Prompt, api_name, definitions_of
from tests.model.endpoint import DONE, calls, chunk, endless, error, says

KEY = "sk-very-secret"
HELLO = Question(text="Hello")


def tool(name, **properties):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": "Does it.", "inputSchema": schema}


def ask(app, *messages, tools=(), arrival=None):
    prompt = Prompt("Help.", messages or [HELLO], definitions_of(tools))
    return Model.from_app(app).ask(prompt, arrival or Arrival()).result()


def answered(reply):
    """The reply as it comes back from the store, with a result for each call."""
    for call in reply.calls:
        call.result = '{"status":"ok"}'
    return Reply.model_validate_json(reply.model_dump_json())


def made(reply):
    return [(call.name, call.input) for call in reply.calls]


def test_a_name_with_a_url_sends_little_that_a_server_could_refuse(app, endpoint):
    app.config["WEBMCP_MODEL"] = "mistral:7b"
    endpoint.add(says("Hi", " there"))
    assert ask(app).text == "Hi there"
    (sent,) = endpoint.requests
    assert set(sent) == {"model", "messages", "stream", "stream_options", "max_tokens"}
    assert sent["model"] == "mistral:7b"


def test_names_that_apis_refuse_are_mapped_there_and_back(app, endpoint):
    names = ["3d", "cart.add", "cart_add", "x" * 128]
    endpoint.add(calls(*((api_name(name), {"n": 1}) for name in names)), says("Done"))
    reply = ask(app, tools=[tool(name) for name in names])
    assert made(reply) == [(name, {"n": 1}) for name in names]

    ask(app, HELLO, answered(reply))
    offered = [entry["function"]["name"] for entry in endpoint.requests[0]["tools"]]
    assert (len(set(offered)), offered[2]) == (4, "cart_add")
    sent_back = endpoint.requests[1]["messages"][2]["tool_calls"]
    assert [call["function"]["name"] for call in sent_back] == offered


@given(st.text())
def test_every_name_becomes_one_that_openai_and_gemini_accept(name):
    assert re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", api_name(name))


def test_keywords_that_a_server_refuses_are_left_out(app, endpoint):
    endpoint.add(says("Hi"))
    text, short = {"type": "string"}, {"type": "string", "maxLength": 80}
    fields = {"a": text | {"maxLength": 2000}, "b": text | {"enum": ["", "x"]}, "enum": short}
    ask(app, tools=[tool("add", **fields)])
    sent = endpoint.requests[0]["tools"][0]["function"]["parameters"]["properties"]
    assert sent == {"a": text, "b": text | {"enum": ["x"]}, "enum": short}


@pytest.mark.parametrize("marks", [{}, {"index": 0}, {"id": ""}])
def test_whole_calls_stay_apart_and_thought_signatures_go_back(app, endpoint, marks):
    signature = {"extra_content": {"google": {"thought_signature": "EjQK"}}}
    first = {"id": "a", "function": {"name": "add", "arguments": '{"n":1}'}, **signature, **marks}
    second = {"id": "b", "function": {"name": "add", "arguments": '{"n":2}'}, **marks}
    thoughts = [chunk(reasoning_content="Let me "), chunk(reasoning_content="see.")]
    endpoint.add([*thoughts, chunk(tool_calls=[first]), chunk("stop", tool_calls=[second]), DONE])
    reply = ask(app, tools=[tool("add")])
    assert made(reply) == [("add", {"n": 1}), ("add", {"n": 2})]
    assert len({call.id for call in reply.calls}) == 2

    endpoint.add(says("Done"))
    ask(app, HELLO, answered(reply))
    sent = endpoint.requests[1]["messages"][2]
    assert sent["tool_calls"][0]["extra_content"] == signature["extra_content"]
    assert sent["reasoning_content"] == "Let me see."


@pytest.mark.parametrize("text", ['{"n": ', "[1]", '{"n": NaN}', "null"])
def test_malformed_arguments_leave_a_conversation_that_servers_accept(app, endpoint, text):
    endpoint.add(calls(("add", text), ("add", "")), says("Sorry"))
    reply = ask(app)
    assert made(reply) == [("add", None), ("add", {})]
    ask(app, HELLO, answered(reply))
    for call in endpoint.requests[1]["messages"][2]["tool_calls"]:
        assert isinstance(json.loads(call["function"]["arguments"], parse_constant=int), dict)


def test_content_as_a_list_of_parts(app, endpoint):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    endpoint.add(says([thought], [{"type": "text", "text": "Hi"}], " there"))
    assert ask(app).text == "Hi there"


def test_openais_current_models_get_tools_without_reasoning(app, endpoint):
    app.config["WEBMCP_MODEL"] = "gpt-6-luna"
    endpoint.add(says("Hi"))
    ask(app, tools=[tool("add")])
    (sent,) = endpoint.requests
    assert (sent["reasoning_effort"], "max_tokens" in sent) == ("none", False)

    app.config["WEBMCP_MODEL"], endpoint.paths = "gpt-6.1-sol", ["/v1/responses"]
    endpoint.add(from_openai())
    assert made(ask(app, tools=[tool("add")])) == [("add", {"n": 1})]


def events_of(*events):
    return [
        f"event: {each.get('type', 'message')}\ndata: {json.dumps(each)}\n\n" for each in events
    ]


def from_anthropic():
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    block = {"type": "tool_use", "id": "a", "name": "add", "input": {}}
    delta = {"type": "input_json_delta", "partial_json": '{"n": 1}'}
    return events_of(
        {"type": "message_start", "message": message | {"usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": USAGE},
        {"type": "message_stop"},
    )


def from_openai():
    item = {"type": "function_call", "id": "f", "call_id": "a", "name": "add"}
    item["arguments"] = '{"n": 1}'
    response = {"id": "r", "created_at": 1, "model": "m", "object": "response", "output": []}
    details = {"input_tokens_details": {}, "output_tokens_details": {}, "total_tokens": 37}
    done = response | {"status": "completed", "output": [item], "usage": USAGE | details}
    return events_of(
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.completed", "response": done},
    )


def from_google(finish_reason="STOP"):
    content = {"role": "model", "parts": [{"functionCall": {"name": "add", "args": {"n": 1}}}]}
    reply = {"candidates": [{"content": content, "finishReason": finish_reason}]}
    reply["usageMetadata"] = {"promptTokenCount": 30, "candidatesTokenCount": 7}
    return [f"data: {json.dumps(reply)}\n\n"]


USAGE = {"input_tokens": 30, "output_tokens": 7}
#: The variable that sends each provider's package to our endpoint, its path, and its reply.
PROVIDERS = {
    "anthropic:claude-haiku-5-5": ("ANTHROPIC_BASE_URL", "/v1/messages", from_anthropic),
    "openai:gpt-6.1-sol": ("OPENAI_BASE_URL", "/responses", from_openai),
    "google:gemini-3.8-flash": (
        "GOOGLE_GEMINI_BASE_URL",
        "/v1beta/models/gemini-3.8-flash:streamGenerateContent",
        from_google,
    ),
}


@pytest.fixture
def use_provider(app, endpoint, monkeypatch):
    def use_provider(name):
        variable, path, reply = PROVIDERS[name]
        monkeypatch.setenv(variable, endpoint.url.removesuffix("/v1"))
        app.config.update(WEBMCP_MODEL=name, WEBMCP_MODEL_URL=None, WEBMCP_MODEL_KEY=KEY)
        endpoint.paths = [path]
        return reply

    return use_provider


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_providers_name_needs_no_url(app, endpoint, use_provider, name):
    reply, arrival = use_provider(name), Arrival()
    endpoint.add(reply(), reply())
    first = ask(app, tools=[tool("add", n={"type": "integer"})], arrival=arrival)
    assert made(first) == [("add", {"n": 1})]
    assert (arrival.input_tokens, arrival.output_tokens) == (30, 7)
    assert KEY in str(endpoint.headers[0])
    ask(app, HELLO, answered(first), tools=[tool("add")])
    assert "status" in json.dumps(endpoint.requests[1])


def test_without_our_key_a_provider_reads_its_own_variable(
    app, endpoint, use_provider, monkeypatch
):
    endpoint.add(use_provider("anthropic:claude-haiku-5-5")())
    app.config["WEBMCP_MODEL_KEY"] = None
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    ask(app)
    assert "from-the-environment" in str(endpoint.headers[0])


@pytest.mark.parametrize("reason", ["PROHIBITED_CONTENT", "MALFORMED_FUNCTION_CALL"])
def test_googles_refusals_are_no_replies(app, endpoint, use_provider, reason):
    endpoint.add(use_provider("google:gemini-3.8-flash")(reason))
    with pytest.raises(ModelError, match="provider"):
        ask(app)


def gemini_error(message):
    body = [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]
    return Response(json.dumps(body), 400, mimetype="application/json")


FULL = "does not fit"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (error(403, "Not in your country."), "403.*Not in your country"),
        (gemini_error("API key not valid. Please pass a valid API key."), "API key not valid"),
        (error(429, "Slow down."), "rate limit"),
        (error(400, "Too long.", code="context_length_exceeded"), FULL),
        (error(400, "request (9000 tokens) exceeds the available context size"), FULL),
        (error(400, "prompt is too long: 201000 tokens > 200000 maximum"), FULL),
        (gemini_error("The input token count exceeds the maximum number of tokens allowed"), FULL),
        (error(404, "no such model"), "Check 'WEBMCP_MODEL'.*no such model"),
        (error(500, f"Could not handle {KEY}."), r"500.*Could not handle \[key\]"),
        (Response('{"error": "no memory"}', 500, mimetype="application/json"), "no memory"),
        (Response(status=307, headers={"Location": "/v1/chat/completions"}), "307"),
        (Response("<h1>Welcome</h1>", mimetype="text/html"), "endpoint"),
        ([chunk(content="Hal")], "broke off"),
        ([f"data: {KEY}\n\n"], "endpoint"),
        (['data: {"error": {"message": "Out of memory."}}\n\n'], "Out of memory."),
        ([chunk("content_filter"), DONE], "withheld"),
        ([chunk("content_filter: PROHIBITED_CONTENT", content="No."), DONE], "PROHIBITED"),
        ([chunk("function_call_filter: MALFORMED_FUNCTION_CALL"), DONE], "MALFORMED"),
    ],
)
def test_a_fault_is_explained_without_the_key(app, endpoint, caplog, answer, words):
    caplog.set_level("INFO")
    app.config["WEBMCP_MODEL_KEY"] = KEY
    endpoint.add(answer)
    with pytest.raises(ModelError, match=words) as caught:
        ask(app)
    assert isinstance(caught.value, ContextFull) == (words == FULL)
    assert len(endpoint.requests) == 1
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert KEY not in repr(Model.from_app(app))


def test_a_dead_endpoint_costs_nothing(app):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        app.config.update(WEBMCP_MODEL="any", WEBMCP_MODEL_URL=url)
        with pytest.raises(ModelError, match="cannot be reached"):
            ask(app, arrival=(arrival := Arrival()))
    assert arrival.is_refused


@pytest.mark.parametrize("event", [": keep-alive\n\n", chunk(content="and ")])
def test_an_endless_reply_is_given_up(app, endpoint, monkeypatch, event):
    monkeypatch.setattr("flask_webmcp._assistant.model.MAX_SECONDS", 0.3)
    endpoint.add(endless(event, threading.Event()))
    with pytest.raises(ModelError, match=r"did not finish within 0\.3 seconds"):
        ask(app)


@pytest.mark.parametrize(("key", "sent"), [(None, None), (" k\n", "Bearer k"), (12, "Bearer 12")])
def test_with_a_url_openai_variables_are_ignored(app, endpoint, monkeypatch, key, sent):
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


@pytest.mark.parametrize("key", [None, KEY])
@pytest.mark.parametrize(("name", "words"), [("nobody:a", "nobody"), ("groq:a", "pip install")])
def test_an_unknown_provider_or_its_missing_package_is_named(app, monkeypatch, name, words, key):
    monkeypatch.setitem(sys.modules, "groq", None)
    app.config.update(WEBMCP_MODEL=name, WEBMCP_MODEL_KEY=key)
    with pytest.raises(ModelError, match=f"'WEBMCP_MODEL' cannot be used.*{words}"):
        ask(app, arrival=(arrival := Arrival()))
    assert arrival.is_refused


@pytest.mark.slow
def test_the_libraries_are_imported_only_when_a_model_is_asked():
    code = """if True:
        import sys, flask, flask_webmcp
        app = flask.Flask("app")
        app.config.update(SECRET_KEY="a", WEBMCP_ASSISTANT=True, WEBMCP_MODEL="anthropic:a")
        flask_webmcp.WebMCP(app)
        app.test_client().get("/_webmcp/client.js")
        sys.exit(bool({"pydantic_ai", "openai", "markdown_it"} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
