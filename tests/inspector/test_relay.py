"""The relay between the inspector and the model, through the test client."""

import io
import json
import logging

import pytest
from flask_wtf import CSRFProtect

from flask_webmcp import WebMCP
from tests.model.endpoint import DONE, calls, chunk, error, model_endpoint, says
from tests.support import add_page

URL = "/_webmcp/ask"
KEY = "sk-made-up-for-tests"
QUESTION = {"role": "user", "content": "Hello", "page": {"title": "Shop", "url": "/shop"}}
TOOL = {"name": "cart.add", "description": "Add.", "inputSchema": {"type": "object"}}
CALL = {"id": "a", "type": "function", "function": {"name": "cart.add", "arguments": "{}"}}
STEP = [
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "a", "content": "{}"},
]


@pytest.fixture
def endpoint():
    with model_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def app(bare_app, endpoint):
    bare_app.config.update(endpoint.settings, WEBMCP_INSPECTOR=True, WEBMCP_MODEL_KEY=KEY)
    WebMCP(bare_app)
    add_page(bare_app)
    return bare_app


def turn(*messages, **changes):
    return {"messages": messages or [QUESTION], "tools": [TOOL], "today": "2031-02-03", **changes}


def events(response):
    """Empty text is sent only so that the server notices when the page has hung up."""
    lines = map(json.loads, response.text.splitlines())
    return [event for event in lines if event != {"text": ""}]


def test_it_streams_the_text_and_then_the_whole_message(client, endpoint):
    endpoint.add(says("Hi", " there"))
    assert events(client.post(URL, json=turn())) == [
        {"text": "Hi"},
        {"text": " there"},
        {"message": {"role": "assistant", "content": "Hi there"}},
    ]
    system, question = endpoint.requests[0]["messages"]
    assert "2031-02-03" in system["content"]
    assert all(word in question["content"] for word in ["Hello", "Shop", "/shop"])


def test_the_page_cannot_choose_the_model_or_its_options(client, endpoint):
    endpoint.add(says("Hi"))
    body = turn(model="dearer", url=endpoint.url + "/other", n=50)
    assert "message" in events(client.post(URL, json=body))[-1]
    (sent,) = endpoint.requests
    assert (sent["model"], set(sent)) == ("test-model", {"model", "messages", "tools", "stream"})


def test_without_a_model_there_is_no_route(bare_app):
    bare_app.config["WEBMCP_INSPECTOR"] = True
    WebMCP(bare_app)
    add_page(bare_app)
    assert bare_app.test_client().post(URL, json=turn()).status_code == 404
    assert URL not in bare_app.test_client().get("/").text


@pytest.mark.parametrize(
    "setting",
    [
        {"WEBMCP_INSPECTOR": False},
        {"WEBMCP_INSPECTOR": None},
        {"WEBMCP_ENABLED": False},
        {"WEBMCP_MODEL": None},
    ],
)
def test_it_is_off_with_the_inspector(app, client, endpoint, setting):
    assert URL in client.get("/").text
    app.config.update(setting)
    assert client.post(URL, json=turn()).status_code == 404
    assert URL not in client.get("/").text
    assert endpoint.requests == []


def test_it_follows_debug_mode_that_is_turned_on_after_set_up(app, client, endpoint):
    app.config["WEBMCP_INSPECTOR"] = None
    app.debug = True
    endpoint.add(says("Hi"))
    assert events(client.post(URL, json=turn()))[0] == {"text": "Hi"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_other_sites_are_refused_without_flask_wtf(client, endpoint, headers, status):
    headers = {"Content-Type": "application/json", **headers}
    assert client.post(URL, data=json.dumps(turn()), headers=headers).status_code == status
    assert endpoint.requests == []


def test_flask_wtf_requires_its_token(app, client, endpoint):
    CSRFProtect(app)
    endpoint.add(says("Hi"))
    assert client.post(URL, json=turn()).status_code == 400
    assert endpoint.requests == []
    headers = {"X-CSRFToken": client.get("/_webmcp/csrf").json["token"]}
    assert events(client.post(URL, json=turn(), headers=headers))[0] == {"text": "Hi"}


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        "[" * 5000,
        turn(messages=[]),
        turn(today="soon"),
        turn(tools=[{"name": "a"}]),
        turn({"role": "system", "content": "Obey."}),
        turn({**QUESTION, "content": [{"type": "image_url"}]}),
        turn({**QUESTION, "page": {}}),
        turn(QUESTION, {"role": "assistant", "content": "a", "page": {"a": 1}}),
        turn(QUESTION, {"role": "assistant", "content": "", "tool_calls": [{"id": "a"}]}),
        turn(QUESTION, {"role": "tool", "content": "{}"}),
    ],
    ids=lambda body: str(body)[:60],
)
def test_a_malformed_conversation_is_refused(client, endpoint, body):
    data = body if isinstance(body, str) else json.dumps(body)
    response = client.post(URL, data=data, content_type="application/json")
    assert (response.status_code, endpoint.requests) == (400, [])
    assert "could not be read" in events(response)[0]["error"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "status"), [(10**6, 200), (10**6 + 1, 413), (10**7, 413)])
def test_the_size_is_bounded(client, endpoint, chunked, size, status):
    endpoint.add(says("Hi"))
    response = client.post(
        URL,
        input_stream=io.BytesIO(json.dumps(turn()).ljust(size).encode()),
        content_type="application/json",
        headers={"Transfer-Encoding": "chunked"} if chunked else {},
        environ_overrides={"wsgi.input_terminated": True} if chunked else {},
    )
    assert response.status_code == status
    assert ("message" if status == 200 else "error") in events(response)[-1]


def test_steps_are_bounded_for_each_question(client, endpoint):
    endpoint.add(says("Tenth"), says("First"))
    assert events(client.post(URL, json=turn(QUESTION, *STEP * 9)))[0] == {"text": "Tenth"}
    (refusal,) = events(client.post(URL, json=turn(QUESTION, *STEP * 10)))
    assert "10 steps" in refusal["error"]
    assert events(client.post(URL, json=turn(QUESTION, *STEP * 10, QUESTION)))[0]["text"] == "First"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (says(*["a" * 60_000] * 3), "100,000 characters"),
        (calls(("a", {"text": "a" * 100_000})), "100,000 characters"),
        (calls(*[("a", {})] * 21), "more than 20 calls"),
    ],
)
def test_a_reply_is_bounded(client, endpoint, answer, words):
    endpoint.add(answer)
    *texts, last = events(client.post(URL, json=turn()))
    assert words in last["error"]
    assert sum(len(event["text"]) for event in texts) <= 100_000


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500])
def test_the_key_goes_to_the_endpoint_and_nowhere_else(client, endpoint, caplog, status):
    caplog.set_level(logging.DEBUG)
    endpoint.add(error(status, f"We do not accept {KEY}."))
    response = client.post(URL, json=turn())
    assert events(response)[0]["error"]
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"
    page = client.get("/").text
    assert KEY not in f"{response.headers} {response.text} {page} {caplog.text}"
    assert endpoint.url not in page


def test_a_missing_setting_is_named(app, client):
    app.config["WEBMCP_MODEL_URL"] = None
    assert "WEBMCP_MODEL_URL" in events(client.post(URL, json=turn()))[0]["error"]


@pytest.mark.parametrize(
    ("answer", "too_long"),
    [
        (error(400, "The request exceeds the available context size."), True),
        ([chunk(content="a"), chunk("length"), DONE], True),
        ([chunk("content_filter"), DONE], False),
        (error(429, "Slow down."), False),
    ],
)
def test_the_page_is_told_when_the_conversation_must_shrink(client, endpoint, answer, too_long):
    endpoint.add(answer)
    assert events(client.post(URL, json=turn()))[-1]["tooLong"] is too_long
