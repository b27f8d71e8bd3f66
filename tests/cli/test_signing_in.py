"""``--user`` and ``--cookie``."""

import json

import pytest
from flask import g, request
from flask_login import current_user, login_required
from pydantic import BaseModel

from flask_webmcp import expose_endpoint, tool
from tests.model.endpoint import calls, model_endpoint
from tests.support import User, add_login, html


@pytest.fixture
def run(app):
    return lambda *arguments: app.test_cli_runner().invoke(args=["webmcp", *arguments])


@pytest.fixture
def private(app):
    add_login(app)
    app.login_manager.session_protection = "strong"

    @app.get("/notes/<int:id>")
    @login_required
    def note(id):
        return html("{{ note.text }}", note={"text": "Hello."})

    @tool(app, effect="read_only", when=lambda: current_user.is_authenticated)
    def own() -> None:
        """Read what is one's own."""


@pytest.mark.usefixtures("private")
def test_check_finds_a_tool_that_is_broken_behind_a_login(app, run):
    class Page(BaseModel):
        other: str

    options = {"effect": "read_only", "description": "Read.", "params": {"id": "Its id."}}
    expose_endpoint(app, "note", returns=Page, **options)
    assert run("check", "/notes/1").exit_code == 0
    result = run("check", "/notes/1", "--user", "someone")
    assert (result.exit_code, "'note' fails at /notes/1" in result.output) == (1, True)


@pytest.mark.slow
@pytest.mark.usefixtures("private")
def test_eval_opens_its_page_as_the_user(app, run, tmp_path):
    message = {"role": "user", "type": "message", "content": "Read."}
    case = {"messages": [message], "expectedCall": [{"functionName": "own"}]}
    (file := tmp_path / "cases.json").write_text(json.dumps([case]))
    with model_endpoint() as endpoint:
        app.config.update(endpoint.settings)
        endpoint.add(calls(("own", {})))
        options = ["eval", str(file), "--page", "/notes/1", "--today", "2090-01-01"]
        assert run(*options).exit_code == 2
        assert "Score: 1 of 1" in run(*options, "--user", "someone").stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--cookie", "role=editor"],
        ["--cookie", "theme=dark", "--cookie", 'role="editor"'],
        ["--cookie", "Cookie: theme=dark; role=editor"],
    ],
)
@pytest.mark.parametrize("server", [None, "example.test:5000"])
def test_a_cookie_serves_any_app(app, run, options, server):
    app.config["SERVER_NAME"] = server
    app.before_request(lambda: setattr(g, "role", request.cookies.get("role")))
    tool(
        app, name="edit", effect="read_only", description="Edit.", when=lambda: g.role == "editor"
    )(lambda: None)
    assert "edit " in run("list", *options).output
    assert "/ has 1 tool" in run("check", *options).output
    result = run("list", "--cookie", "role=reader")
    assert result.stdout == "This app has no tools for this user.\n"
    assert "set 'WEBMCP_USER'" in result.stderr


@pytest.mark.parametrize("command", ["check", "list", "draft"])
def test_a_sign_in_that_cannot_work_names_its_cause(app, run, command):
    def refusal(*options):
        result = run(command, *options)
        assert result.exit_code == 2
        return result.stderr

    assert "needs Flask-Login" in refusal("--user", "1")
    assert "'session=VALUE'" in refusal("--cookie", "eyJ1c2VyIjoxfQ.abc")
    add_login(app)
    app.login_manager.user_loader(lambda id: User(id) if int(id) == 1 else None)
    assert "no active user for '2'" in refusal("--user", "2")
    assert "raised ValueError" in refusal("--user", "name")
