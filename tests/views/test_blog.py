import pytest

from tests.support import by_name, replayed
from tests.views.blog import create_app


@pytest.fixture
def app(tmp_path):
    return create_app(tmp_path)


@pytest.fixture
def signed_in(client):
    client.get("/auth/login?as=author")


def test_the_input_is_the_urls_variables_and_the_models_fields(tools):
    schemas = {name: tool["inputSchema"] for name, tool in by_name(tools.tools()).items()}
    assert {name: list(schema["properties"]) for name, schema in schemas.items()} == {
        "comment": ["id", "text", "notify"],
        "create": ["title", "body"],
        "delete": ["id"],
        "edit_post": ["id", "title", "body"],
        "get_post": ["id", "continue_from"],
        "logout": [],
        "search": ["q", "tags", "exact", "continue_from"],
    }
    assert schemas["comment"]["required"] == ["id", "text"]


def test_listing_a_form_makes_no_token_and_no_cookie(client):
    assert "Set-Cookie" not in client.get("/").headers


def test_json_becomes_data(tools):
    input = {"q": "Fir", "tags": [], "exact": False}
    assert tools.call("search", {"q": "Fir"}) == {"status": "ok", "input": input, "data": ["First"]}
    assert tools.call("search", {"q": "Fir&q=#"})["status"] == "empty"


def test_a_redirect_is_only_submitted_and_its_flash_is_passed_on(app, signed_in, client, tools):
    assert tools.call("create", {"title": "二 & two"}) == {
        "status": "submitted",
        "input": {"title": "二 & two"},
        "location": "/",
        "messages": ["Posted."],
    }
    assert app.posts[2]["title"] == "二 & two"
    assert "Posted." not in client.get("/").text


def test_an_error_flashed_with_a_200_is_no_success(signed_in, tools):
    answer = tools.call("create", {"title": " "})
    assert (answer["status"], answer["messages"]) == ("submitted", ["Title is required."])


def test_a_crash(signed_in, tools):
    answer = tools.call("create", {"title": "boom"})
    assert (answer["status"], "disk" in str(answer)) == ("unknown_outcome", False)


@pytest.mark.parametrize(
    ("name", "input"), [("create", {"title": "a"}), ("delete", {"id": 1}), ("get_post", {"id": 1})]
)
def test_a_home_made_guard_comes_first(app, tools, name, input):
    answer = tools.call(name, input)
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/auth/login")
    assert list(app.posts) == [1]


def test_signing_out_is_not_a_bounce(signed_in, tools):
    assert tools.call("logout")["status"] == "submitted"


def test_confirmation(app, signed_in, tools):
    assert tools.call("delete", {"id": 1})["status"] == "declined"
    assert list(app.posts) == [1]
    assert tools.call("delete", {"id": "1"}, confirm=True)["status"] == "submitted"
    assert app.posts == {}
    assert tools.call("delete", {"id": 1}, confirm=True)["error"] == "Post 1 does not exist."


def test_a_resent_request_runs_once(app, signed_in, client):
    app.config["WTF_CSRF_ENABLED"] = False
    headers = {"X-WebMCP-Tool": "create", "X-WebMCP-Call": "1"}
    replies = [
        client.post("/create", data={"title": "a", "body": ""}, headers=headers) for _ in "12"
    ]
    assert replies[1].json == replayed(replies[0].json)
    assert list(app.posts) == [1, 2]
    assert "X-WebMCP-Tool" in replies[0].vary


def test_wtforms_gets_its_token_button_and_true_default(app, tools):
    assert tools.call("comment", {"id": 1, "text": "a"})["status"] == "submitted"
    assert tools.call("comment", {"id": 1, "text": "b", "notify": False})["status"] == "submitted"
    assert app.posts[1]["comments"] == [["a", True], ["b", False]]


def test_wtforms_errors_become_fields(tools):
    answer = tools.call("comment", {"id": 1, "text": "spam"})
    assert (answer["status"], answer["fields"]) == ("invalid_input", {"text": "No spam, please."})


def test_faults_in_every_part_are_named_together(tools):
    answer = tools.call("comment", {"id": "one", "text": "x" * 21, "csrf_token": "t"})
    assert set(answer["fields"]) == {"id", "text", "csrf_token"}


def test_a_method_view(signed_in, tools):
    assert list(tools.call("edit_post", {"id": 1, "title": "New"})["fields"]) == ["body"]
    edit = {"id": 1, "title": "New", "body": "Text"}
    assert tools.call("edit_post", edit)["data"]["title"] == "New"
    assert tools.call("get_post", {"id": 1})["data"]["title"] == "New"
    assert tools.call("get_post", {"id": 9})["status"] == "not_found"
    taken = tools.call("edit_post", edit | {"title": "First"})
    assert taken["fields"] == {"title": "That title is taken."}


def test_people_get_what_they_got_before(signed_in, client):
    assert client.get("/search?q=F").json == ["First"]
    assert client.get("/api/posts/9").text.count("Nothing here") == 1
    assert client.get("/auth/logout").location == "/auth/login"
