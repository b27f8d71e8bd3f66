"""What a view's redirects and flashes tell the agent."""

import functools
from itertools import repeat

import pytest
from flask import Response, flash, redirect, request, session, stream_with_context
from flask_login import fresh_login_required
from flask_wtf import FlaskForm
from jinja2 import Template
from pydantic import BaseModel
from wtforms import StringField, SubmitField
from wtforms.validators import DataRequired, Length, NoneOf

from flask_webmcp import WebMCP, expose, set_result
from flask_webmcp._views import readers
from tests.support import FORM, add_login, form_header, html

STATUSES = {"success": "ok", "error": "invalid_input", "denied": "forbidden"}


def add_guarded(app, reply, effect):
    view = expose(effect=effect, name="it", description="Do it.")(lambda: {})
    app.route("/it", methods=["GET", "POST"])(functools.wraps(view)(lambda: reply() or view()))


@pytest.mark.parametrize("effect", ["read_only", "write"])
@pytest.mark.parametrize(
    "headers",
    [
        {"HX-Redirect": "/login"},
        {"HX-Location": "/login"},
        {"HX-Location": '{"path": "/login"}'},
        {"HX-Location": "path:/login target:#main"},
        {"HX-Location": 'target:#main, path: "/login"'},
    ],
)
def test_a_guard_that_answers_htmx(app, tools, effect, headers):
    add_login(app)
    add_guarded(app, lambda: ("", 204, headers), effect)
    answer = tools.call("it")
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/login")


def test_a_stale_login(app, offer, client, tools):
    add_login(app)
    app.login_manager.refresh_view = "/again"
    offer(fresh_login_required(lambda: {}), effect="write")
    client.get("/login?as=someone")
    with client.session_transaction() as stored:
        stored["_fresh"] = False
    answer = tools.call("it")
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/again?next=%2F")


@pytest.mark.parametrize("reply", [redirect("/verify"), ("", 200, {"HX-Redirect": "/verify"})])
def test_a_redirect_before_the_gate_is_a_refusal(app, tools, reply):
    app.config["WEBMCP_FLASH_STATUSES"] = STATUSES
    add_guarded(app, lambda: flash("Verify first.", "error") or reply, "write")
    answer = tools.call("it")
    assert (answer["status"], answer["location"]) == ("forbidden", "/verify")
    assert answer["messages"] == ["Verify first."]


def test_a_view_that_flashes_its_forms_errors_and_redirects(offer, tools):
    class Form(FlaskForm):
        name = StringField("Name", [NoneOf(["taken"], "That name is taken.")])

    def flash_errors(errors):
        for name, messages in errors.items():
            flash(f"Error in {name}: {messages[0]}")

    def view():
        form = Form()
        if not form.validate_on_submit():
            flash_errors(form.errors)
        return redirect("/")

    offer(view, effect="write", form=Form, methods=["POST"])
    answer = tools.call("it", {"name": "taken"})
    assert answer["status"] == "submitted"
    assert answer["messages"] == ["Error in name: That name is taken."]


@pytest.mark.parametrize(
    ("location", "status"), [("/login", "submitted"), ("/login?next=/it", "unauthenticated")]
)
def test_a_writes_redirect_after_the_gate_may_be_the_views_own(offer, tools, location, status):
    offer(lambda: redirect(location), effect="write")
    assert tools.call("it")["status"] == status


@pytest.mark.parametrize(
    ("categories", "reply", "status"),
    [
        (["success"], lambda: redirect("/"), "ok"),
        (["success", "info"], html, "ok"),
        (["info"], lambda: redirect("/"), "submitted"),
        (["error"], lambda: redirect("/"), "invalid_input"),
        (["denied", "success"], lambda: redirect("/"), "forbidden"),
        (["success", "error"], lambda: {"id": 1}, "invalid_input"),
        (["success", "danger"], lambda: redirect("/"), "submitted"),
        (["success"], lambda: ("Gone.", 404), "not_found"),
        (["success"], lambda: 1 / 0, "unknown_outcome"),
    ],
)
def test_flash_statuses(app, offer, tools, categories, reply, status):
    def view():
        for category in categories:
            flash(f"A {category}.", category)
        return reply()

    app.config["WEBMCP_FLASH_STATUSES"] = STATUSES
    offer(view, effect="write")
    answer = tools.call("it")
    assert (answer["status"], answer["messages"]) == (status, [f"A {c}." for c in categories])


def test_flash_statuses_apply_to_form_tools(bare_app):
    bare_app.config.update(WEBMCP_DECLARATIVE_FORMS=True, WEBMCP_FLASH_STATUSES=STATUSES)
    WebMCP(bare_app)
    bare_app.post("/")(lambda: flash("Too dull.", "error") or redirect("/"))
    headers = form_header("note")
    answer = bare_app.test_client().post("/", headers=headers).json
    assert (answer["status"], answer["error"]) == ("invalid_input", "Too dull.")


@pytest.mark.parametrize("setting", [{"success": "fine"}, ["success"]])
def test_a_bad_flash_status_is_named(bare_app, setting):
    bare_app.config["WEBMCP_FLASH_STATUSES"] = setting
    with pytest.raises(ValueError, match="WEBMCP_FLASH_STATUSES"):
        WebMCP(bare_app)


def test_set_result_in_after_request_is_used(app, offer, tools):
    app.after_request(lambda response: set_result({"id": 7}) or response)
    offer(lambda: session.update(saved=True) or redirect("/"), effect="write")
    assert tools.call("it") == {"status": "ok", "input": {}, "data": {"id": 7}}


def test_set_result_in_teardown_is_an_error_in_the_log(app, offer, tools, caplog):
    app.teardown_request(lambda error: set_result({"id": 7}))
    offer(lambda: redirect("/"), effect="write")
    assert tools.call("it")["status"] == "submitted"
    assert "'set_result' came after 'it' was answered" in caplog.text


PATTERNS = {
    "You are following *": "ok",
    "User * not found.": "not_found",
    "Log in.": "unauthenticated",
}


@pytest.mark.parametrize(
    ("flashed", "status"),
    [
        ([("You are following ann!", "message")], "ok"),
        ([("You are following\n  ann!", "error")], "ok"),
        ([("User [bo] not found.", "success")], "not_found"),
        ([("You cannot follow yourself!", "message")], "submitted"),
        ([("you are following ann", "message")], "submitted"),
        ([("Saved.", "success")], "ok"),
        ([("You are following ann!", "message"), ("User bo not found.", "message")], "not_found"),
        ([("Log in.", "message")], "unauthenticated"),
    ],
)
def test_a_tools_patterns_outrank_the_categories(app, offer, tools, flashed, status):
    app.config.update(WEBMCP_FLASH_STATUSES=STATUSES, WEBMCP_LOGIN_VIEW="/enter")
    offer(
        lambda: [flash(*one) for one in flashed] and redirect("/"), effect="write", flashes=PATTERNS
    )
    answer = tools.call("it")
    assert (answer["status"], "login_url" in answer) == (status, status == "unauthenticated")


def test_a_pattern_explains_why_the_calls_page_redirects(app, offer, tools):
    app.get("/user", endpoint="user")(lambda: flash("User bo not found.") or redirect("/"))
    offer(lambda: {}, effect="write", methods=["POST"], page="user", flashes=PATTERNS)
    assert tools.call("it")["status"] == "not_found"


@pytest.mark.parametrize("patterns", [{"Saved.": "fine"}, ["Saved."]])
def test_a_bad_pattern_is_named(offer, patterns):
    with pytest.raises(ValueError, match="'flashes'"):
        offer(lambda: {}, flashes=patterns)


@pytest.mark.parametrize("mimetype", ["text/html", "text/plain", "text/event-stream", "image/png"])
def test_a_write_that_works_while_it_streams_runs_to_its_end(offer, tools, mimetype):
    done = []

    def work():
        for step in range(3):
            yield "Working."
            done.append(step)

    offer(lambda: Response(stream_with_context(work()), mimetype=mimetype), effect="write")
    assert (tools.call("it")["status"], done) == ("submitted", [0, 1, 2])


@pytest.mark.parametrize("chunks", [lambda: (1 / n and "." for n in (1, 0)), lambda: repeat(".")])
def test_a_stream_that_breaks_or_never_ends(offer, tools, monkeypatch, chunks):
    monkeypatch.setattr(readers, "_MAX_STREAM_BYTES", 1000)
    offer(lambda: Response(chunks(), mimetype="text/plain"), effect="write")
    assert tools.call("it")["status"] == "unknown_outcome"


def test_a_streamed_read_is_data(offer, tools):
    offer(lambda: Response(iter(["a,b\n", "1,2\n"]), mimetype="text/csv"))
    assert tools.call("it")["data"] == "a,b\n1,2\n"


class CommentForm(FlaskForm):
    body = StringField(validators=[DataRequired(), NoneOf(["spam"], "No spam.")])


class TagForm(FlaskForm):
    tag = StringField(validators=[DataRequired()])


class ReportForm(FlaskForm):
    body = StringField(validators=[Length(min=100)])


class Comment(BaseModel):
    body: str


@pytest.mark.parametrize("described", [CommentForm, lambda: CommentForm(), Comment])
@pytest.mark.parametrize("other", [TagForm, ReportForm])
def test_only_the_tools_own_form_counts(offer, tools, described, other):
    saved = []

    def view():
        form, second = CommentForm(), other()
        second.validate_on_submit()
        if form.validate_on_submit():
            saved.append(form.body.data)
        return html(FORM + "{{ form.body.errors | join }}", form=form, second=second)

    offer(view, effect="write", form=described)
    assert (tools.call("it", {"body": "Hi"})["status"], saved) == ("submitted", ["Hi"])
    assert tools.call("it", {"body": "spam"})["fields"] == {"body": "No spam."}


def test_a_tool_with_no_form_has_no_part_in_a_forms_errors(app, offer, tools):
    def view():
        form = CommentForm(meta={"csrf": False})
        form.validate_on_submit()
        return html("Liked.", form=form)

    offer(view, effect="write")
    assert tools.call("it")["status"] == "submitted"


@pytest.mark.parametrize(("page", "reloads"), [("/", True), ("/vote", False)])
def test_a_page_that_writes_is_not_reloaded_to_show_another_write(
    app, offer, client, page, reloads
):
    app.get("/vote")(expose(effect="write", name="vote", description="Vote.")(lambda: "Thanks."))
    offer(lambda: {}, effect="write", follow=True)
    answer = client.post("/it", headers={"X-WebMCP-Tool": "it", "Referer": page}).json
    assert ("_page" in answer) == reloads


@pytest.mark.parametrize(
    "reply", [("", 204, {"HX-Redirect": "/login"}), ("false", {"Content-Type": "application/json"})]
)
def test_a_2xx_that_may_be_a_refusal_is_not_ok(offer, tools, reply):
    offer(lambda: reply, effect="write")
    assert tools.call("it")["status"] == "submitted"


@pytest.mark.parametrize("hold", [list, lambda forms: dict(enumerate(forms))])
def test_two_forms_with_one_field_and_their_own_buttons(offer, tools, hold):
    classes = [type("Form", (CommentForm,), {name: SubmitField()}) for name in ("report", "send")]

    def view():
        forms = [make() for make in classes]
        if forms[1].validate_on_submit():
            return list(request.form)
        return "".join(Template(FORM).render(form=form) for form in forms) + html(forms=hold(forms))

    offer(view, effect="write", form=classes[1])
    assert tools.call("it", {"body": "Hi"})["data"] == ["body", "send", "csrf_token"]
    assert tools.call("it", {"body": "spam"})["fields"] == {"body": "No spam."}


@pytest.mark.parametrize("errors", [["No title.", "No body."], {"a": "No title.", "b": "No body."}])
@pytest.mark.parametrize("name", ["errors", "form_errors"])
def test_a_write_tells_the_errors_that_its_page_lists(offer, tools, errors, name):
    page = (
        "{% for e in (errors.values() if errors is mapping else errors) %}<li>{{ e }}{% endfor %}"
    )
    offer(lambda: html(page.replace("errors", name), **{name: errors}), effect="write")
    answer = tools.call("it")
    assert (answer["status"], answer["message"]) == ("submitted", "No title. No body.")


def test_errors_that_the_page_does_not_show_stay_on_the_server(offer, tools):
    offer(lambda: html("Sorry.", errors=["Disk full."]), effect="write")
    assert "Disk" not in str(tools.call("it"))
