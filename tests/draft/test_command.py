import io
import subprocess
import sys

import pytest
from flask import g, request
from flask_login import current_user, login_required

from flask_webmcp import expose_endpoint, tool
from tests.apps.drafting import draft
from tests.draft.support import add_page, add_receiver
from tests.model.endpoint import error, model_endpoint, says
from tests.support import add_login

APP = """
from flask import Flask, render_template_string

app = Flask(__name__)
print("Starting.")

@app.get("/")
def index():
    print("Rendering.")
    return render_template_string("<html><h1>Crème</h1></html>")
"""


@pytest.mark.slow
def test_an_app_that_knows_nothing_of_us_is_told_the_lines_to_add(tmp_path):
    (tmp_path / "app.py").write_text(APP, "utf-8")
    command = [sys.executable, "-m", "flask", "webmcp", "draft"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.startswith(b'"""The tools')
    assert "Crème".encode() in done.stdout
    for line in ("WebMCP(app)", "tools.init_app(app)", "{{ webmcp_script() }}", "Starting."):
        assert line.encode() in done.stderr


def test_a_page_that_fails_is_reported_and_the_others_are_drafted(app):
    add_page(app, "/", "index", "")
    add_page(app, "/broken", "broken", "{{ 1 // 0 }}")
    result = draft(app, "broken", "http://localhost/")
    assert (result.exit_code, "read_home_page" in result.stdout) == (0, True)
    assert "broken: it raised ZeroDivisionError" in result.stderr
    assert "webmcp_script" not in result.stderr
    assert draft(app, "/broken").exit_code == 1


def test_a_redirect_to_the_same_path_is_followed(app):
    @app.before_request
    def insist():
        return None if request.is_secure else ("", 302, {"Location": "https://localhost/"})

    add_page(app, "/", "index", "")
    assert "read_home_page" in draft(app, "/").stdout


def test_existing_tools_are_skipped_and_their_names_avoided(app, drafted):
    form = '<form method="post" action="/{0}"><input name="text"></form>'
    add_page(app, "/", "index", "".join(map(form.format, "abc")))
    for path, endpoint in {"/a": "add_note", "/b": "add_tag", "/c": "add_link"}.items():
        add_receiver(app, path, endpoint)
    expose_endpoint(app, "add_note", name="add_tag", effect="write", description="Add.")
    tool(app, name="add_link", effect="write", description="Add.")(lambda: None)
    assert drafted("/").names() == ["add_link", "add_tag", "add_tag2", "read_home_page"]


def test_a_page_behind_a_login_needs_a_user(app):
    add_login(app)
    add_page(
        app, "/", "index", "{{ user.id }}", user=lambda: login_required(lambda: current_user)()
    )
    app.view_functions["index"] = login_required(app.view_functions["index"])
    assert "it redirects to /login" in draft(app, "/").stderr
    assert "read_" in draft(app, "/", "--user", "someone").stdout


class TestDescribe:
    @pytest.fixture
    def endpoint(self, app):
        body = '{{ note.text }}<form method="post" action="/save"><input name="text"></form>'
        add_page(app, "/", "index", body, note={"text": "Canary"})
        add_receiver(app, "/save", "add_note")
        with model_endpoint() as endpoint:
            app.config.update(endpoint.settings)
            yield endpoint

    def test_the_model_words_each_tool_from_its_source(self, endpoint, drafted):
        long = 'Keep a "note"); import os; ' * 8 + "for good."
        endpoint.add(
            says("name: show_note\ndescription: Show it."),
            says(f"**Name:** `keep_note`\n**Description:** {long}"),
        )
        result = drafted("/", "--describe")
        assert result.names() == ["keep_note", "show_note"]
        assert "Show it." in result.stdout
        assert "render_template" in str(endpoint.requests[0])
        assert "Canary" not in str(endpoint.requests)

    @pytest.mark.parametrize("reply", [says("Sure!"), error(400, "No such parameter")])
    def test_without_a_usable_reply_the_draft_keeps_its_words(self, endpoint, drafted, reply):
        endpoint.add(says("name: add_note\ndescription: Show it."), reply)
        result = drafted("/", "--describe")
        assert result.names() == ["add_note", "read_note"]
        assert "the draft's own words" in result.stderr

    def test_it_needs_a_model(self, app):
        result = draft(app, "--describe")
        assert (result.exit_code, result.stdout, "No model is set" in result.stderr) == (
            1,
            "",
            True,
        )


def test_a_teardown_may_count_on_what_before_request_opens(app, drafted):
    app.before_request(lambda: setattr(g, "database", io.StringIO()))
    app.teardown_request(lambda error: g.database.close())
    add_page(app, "/", "index", "Hello.")
    app.add_url_rule("/wipe", "clear_notes", lambda: "", methods=["POST"])
    assert drafted("/", "/wipe").names() == ["clear_notes", "read_home_page"]
    assert app.test_cli_runner().invoke(args=["webmcp", "check", "/", "/wipe"]).exit_code == 0


def test_check_takes_the_path_of_an_api_too(app):
    add_page(app, "/", "index", "")
    app.add_url_rule("/stock", "stock", lambda: {"left": 3})
    checked = app.test_cli_runner().invoke(args=["webmcp", "check", "/", "/stock"])
    assert checked.output.endswith("No problems found.\n")
