"""Each app's five jobs, through its unedited draft."""

import pytest

from flask_webmcp.testing import ToolClient
from tests.apps.common import stored_posts
from tests.apps.drafting import APPS, drafted_app
from tests.draft.support import ruff_accepts


@pytest.mark.slow
@pytest.mark.parametrize("kind", APPS)
def test_list_read_create_edit_and_delete(kind, tmp_path):
    client, module = drafted_app(kind, tmp_path)
    app, about = client.application, APPS[kind]
    ruff_accepts(module)
    assert not any(value in module for value in ("Post 1", "Post 3", "of 1", "editors_note"))

    def call(name, **input):
        answer = ToolClient(client).call(name, input, about.start, confirm=True)
        assert "error" not in answer
        assert "Not for agents" not in str(answer)
        return answer

    listed = call("list_posts")
    assert "Post 3" in str(listed["data"])
    assert "Post 1" in str(call("list_posts", **listed["next"]) if "next" in listed else listed)
    assert "of 2" in str(call("read_post", id=2)["data"])
    call(about.create, title="新 & new", body="Hi")
    call(about.edit, id=3, title="Renamed")
    call("delete_post", **{about.key: 2})

    stored = {
        id: (t, " ".join(body.split()), on) for id, (t, body, on) in stored_posts(app).items()
    }
    assert stored == {
        1: ("Post 1", "Body of 1", True),
        3: ("Renamed", "Body of 3", True),
        4: ("新 & new", "Hi", False),
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", APPS)
def test_each_write_is_confirmed_and_each_read_is_untrusted(kind, tmp_path):
    client, _ = drafted_app(kind, tmp_path)
    tools = ToolClient(client).tools(APPS[kind].start)
    assert len(tools) == (6 if kind == "plain" else 5)
    for tool in tools:
        hints, is_read = tool["annotations"], tool["name"] in ("list_posts", "read_post")
        stated = hints["readOnlyHint"], hints["untrustedContentHint"], hints["consequentialHint"]
        assert stated == (is_read, is_read, not is_read)


@pytest.mark.slow
@pytest.mark.parametrize("kind", APPS)
def test_check_finds_nothing_in_a_draft_and_a_second_one_is_empty(kind, tmp_path):
    client, _ = drafted_app(kind, tmp_path)
    about, runner = APPS[kind], client.application.test_cli_runner()
    cookie = ["--cookie", f"session={client.get_cookie('session').value}"] if about.sign_in else []
    checked = runner.invoke(args=["webmcp", "check", about.start, *cookie])
    findings = [line for line in checked.output.splitlines()[1:] if "no description" not in line]
    assert (checked.exit_code, findings) in [(0, []), (0, ["No problems found."])]
    again = runner.invoke(args=["webmcp", "draft", *about.pages, *cookie])
    assert "expose_endpoint" not in again.stdout
    assert "list_posts: the app has this tool already." in again.stderr
