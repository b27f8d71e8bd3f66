"""What only a browser can show of exposed views: dialogs, calls at once, and what follows."""

import flask_smorest
import pytest
from flask import flash, request
from flask.views import MethodView
from flask_babel import Babel
from flask_wtf import CSRFProtect, FlaskForm
from flask_wtf.file import FileAllowed, FileField, FileRequired
from marshmallow import Schema, fields
from playwright.sync_api import expect
from pydantic import BaseModel
from wtforms import StringField

from flask_webmcp import expose, expose_endpoint
from tests.chromium import axe_violations
from tests.support import FORM, html


class PhotoForm(FlaskForm):
    caption = StringField("Caption")
    photo = FileField("Your photo", [FileRequired(), FileAllowed(["png"])])


@pytest.fixture
def saved(app):
    saved = []

    @app.post("/photo")
    @expose(effect="write", form=PhotoForm, title="Set a photo", description="Set the photo.")
    def set_photo():
        form = PhotoForm()
        assert form.validate_on_submit()
        saved.append((form.caption.data, form.photo.data.filename, form.photo.data.read()))
        return "", 204

    return saved


def test_the_person_chooses_the_file_and_the_agent_never_reads_it(app, saved, serve, page, agent):
    page.goto(serve(app))
    call = agent.start("set_photo", {"caption": "Me"})
    chooser = page.get_by_label("Your photo")
    expect(chooser).to_have_attribute("accept", ".png")
    chooser.set_input_files({"name": "me.png", "mimeType": "image/png", "buffer": b"pixels"})
    page.click("dialog button[value=confirm]")
    assert agent.finish(call) == {"status": "ok", "input": {"caption": "Me"}}
    assert saved == [("Me", "me.png", b"pixels")]


def test_the_person_declines_in_their_own_language(app, saved, serve, page, agent):
    Babel(app, locale_selector=lambda: "ar")
    page.goto(serve(app))
    call = agent.start("set_photo", {"caption": "Me"})
    page.get_by_role("button", name="رفض").click()
    assert (agent.finish(call)["status"], saved) == ("declined", [])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_the_page_that_a_write_renders_is_shown_without_a_second_write(
    app, serve, page, agent, method
):
    ran = []

    @app.route("/pay", methods=[method])
    @expose(effect="write", follow=True, description="Pay.")
    def pay():
        ran.append(request.method)
        flash("Paid.")
        return html("<h1>Receipt</h1> {{ get_flashed_messages() | join }}")

    page.goto(serve(app))
    assert agent.call("pay")["messages"] == ["Paid."]
    expect(page.locator("body")).to_have_text("Receipt Paid.")
    assert ran == [method]


class Article(BaseModel):
    title: str
    body: str = ""


ARTICLE = """<form method="post" enctype="{{ enctype }}">
    <input name="title" value="{{ title }}"><textarea name="body">{{ body | safe }}</textarea>
    <input type="date" name="day" value="None"><input type="file" name="photo">
    <input type="hidden" name="public" value="0"><input type="checkbox" name="public" checked>
    <button name="delete">Delete</button><button name="save" value="1">Save</button></form>"""


@pytest.fixture
def article(app):
    CSRFProtect(app)
    article = {"title": "Old", "body": "<h2>Hi</h2>\n<p>See this</p>", "enctype": "", "posts": []}

    @app.route("/article", methods=["GET", "POST"])
    def edit():
        if request.method == "GET":
            token = '<input type="hidden" name="csrf_token" value="{{ csrf_token() }}">'
            return html(ARTICLE.replace("</form>", f"{token}</form>"), **article)
        files = [(name, file.filename) for name, file in request.files.items()]
        pairs = [pair for pair in request.form.items(multi=True) if pair[0] != "csrf_token"]
        article["posts"].append((request.mimetype, pairs, files))
        article.update(title=request.form["title"], body=request.form["body"])
        return "", 204

    options = {
        "form": Article,
        "edit": True,
        "button": "save",
        "description": "Change the article.",
    }
    expose_endpoint(app, "edit", effect="write", **options)
    expose_endpoint(app, "edit", name="publish", effect="consequential", **options)
    return article


@pytest.mark.parametrize("enctype", ["", "multipart/form-data"])
def test_a_call_sends_what_the_persons_own_click_sends(app, article, serve, page, agent, enctype):
    article["enctype"] = enctype
    page.goto(serve(app) + "/article")
    assert agent.call("edit", {"title": "New"})["status"] == "ok"
    page.fill("[name=title]", "New")
    with page.expect_response("**/article"):
        page.click("[name=save]")
    by_agent, by_person = article["posts"]
    assert by_agent == by_person
    assert article["body"] == "<h2>Hi</h2>\r\n<p>See this</p>"


def test_two_edits_at_once_both_stay(app, article, serve, page, agent):
    page.goto(serve(app))
    agent.wait_for("edit", "publish")
    for number in range(20):
        statuses = page.evaluate(
            """async (text) => {
                const calls = [{title: text}, {body: text}].map((x) => flaskWebMCP.call("edit", x));
                return (await Promise.all(calls)).map((answer) => answer.status);
            }""",
            str(number),
        )
        assert (statuses, article["title"], article["body"]) == (["ok"] * 2, *[str(number)] * 2)


def test_a_save_while_the_dialog_is_open_stays(app, article, serve, page, agent):
    page.goto(serve(app))
    call = agent.start("publish", {"title": "New"})
    dialog = page.locator("dialog[data-webmcp-confirm]")
    expect(dialog.get_by_role("heading", level=3)).to_have_text("Change the article.")
    expect(dialog.get_by_role("link")).to_have_attribute("href", "/article")
    assert axe_violations(page, "dialog") == []
    article["body"] = "A colleague's"
    page.click("dialog button[value=confirm]")
    assert agent.finish(call)["status"] == "ok"
    assert (article["title"], article["body"]) == ("New", "A colleague's")


def test_a_declined_edit_sends_nothing(app, article, serve, page, agent):
    page.goto(serve(app))
    call = agent.start("publish", {"title": "New"})
    page.click("dialog button[value=decline]")
    assert (agent.finish(call)["status"], article["posts"]) == ("declined", [])


def test_a_confirmed_edit_takes_few_requests(app, article, serve, page, agent):
    page.goto(serve(app))
    agent.wait_for("edit", "publish")
    requests, counts = [], []
    page.on("request", lambda request: requests.append(request.url))
    for title in ("One", "Two"):
        assert agent.confirm("publish", {"title": title})["status"] == "ok"
        counts.append((len(requests), sum("/confirm/" in url for url in requests)))
        requests.clear()
    assert counts == [(6, 1), (4, 0)]


def test_a_save_while_the_person_chooses_a_file_stays(app, serve, page, agent):
    record = {"caption": "Old"}

    @app.route("/photo", methods=["GET", "POST"])
    @expose(effect="consequential", form=PhotoForm, description="Set the photo.")
    def set_photo():
        if (form := PhotoForm(**record)).validate_on_submit():
            return [form.caption.data, form.photo.data.filename]
        return html(FORM.replace("<form", "<form enctype=multipart/form-data"), form=form)

    page.goto(serve(app))
    call = agent.start("set_photo")
    page.get_by_label("Your photo").set_input_files(
        {"name": "me.png", "mimeType": "image/png", "buffer": b"pixels"}
    )
    record["caption"] = "A colleague's"
    page.click("dialog button[value=confirm]")
    page.get_by_role("link").wait_for()
    page.click("dialog button[value=confirm]")
    assert agent.finish(call)["data"] == ["A colleague's", "me.png"]


def test_an_app_that_checks_every_posts_token_by_hand(app, article, serve, page, agent):
    app.before_request(app.extensions["csrf"].protect)
    page.goto(serve(app))
    assert agent.call("edit", {"title": "New"})["status"] == "ok"


def test_the_dialog_says_that_a_list_is_empty(app, serve, page, agent):
    class Tags(BaseModel):
        tags: list[str]

    @app.post("/tags")
    @expose(effect="consequential", json=Tags, description="Replace the tags.")
    def set_tags():
        return "", 204

    page.goto(serve(app))
    call = agent.start("set_tags", {"tags": []})
    expect(page.locator("dialog dd")).to_have_text("(empty)")
    page.click("dialog button[value=confirm]")
    assert agent.finish(call)["status"] == "ok"


def test_next_gives_each_part_of_each_page(app, serve, page, agent):
    words = [f"word{number}" for number in range(600)]

    @app.get("/words")
    @expose(effect="read_only", text="main", follow=True, description="Read.")
    def read_words():
        number = request.args.get("page", 1, int)
        text = " ".join(words[300 * (number - 1) : 300 * number])
        return html(f"<main>{text}</main>{{{{ webmcp_script() }}}}<a href='?page=2'>More</a>")

    app.config["WEBMCP_MAX_OUTPUT_CHARS"] = 1500
    page.goto(site := serve(app))
    moves, input, read = [], {}, []
    page.on("request", lambda sent: sent.is_navigation_request() and moves.append(sent.url))
    for address in (f"{site}/words", f"{site}/words?page=2"):
        with page.expect_navigation(url=address):
            answer = agent.call("read_words", input)
        read += answer["data"].split()
        while "only a part" in answer["message"]:
            answer = agent.call("read_words", answer["next"])
            read += answer["data"].split()
        input = answer.get("next")
    assert (read, answer["status"], input, len(moves)) == (words, "ok", None, 2)


def test_a_change_under_flask_smorests_etag(app, serve, page, agent):
    lines, stored = flask_smorest.Blueprint("lines", __name__), {"sku": "a"}
    schema = Schema.from_dict({"sku": fields.String(required=True)})

    @lines.route("/line")
    @lines.etag
    class Line(MethodView):
        @lines.response(200, schema)
        def get(self):
            return dict(stored)

        @lines.arguments(schema)
        @lines.response(200, schema)
        def put(self, given):
            lines.check_etag(stored, schema)
            stored.update(given)
            return stored

    app.config.update(API_TITLE="Lines", API_VERSION="1", OPENAPI_VERSION="3.0.2")
    flask_smorest.Api(app).register_blueprint(lines)
    options = {"effect": "write", "method": "PUT", "description": "Change the line."}
    expose_endpoint(app, "lines.Line", name="change", scope="site", **options)
    page.goto(serve(app))
    for sku in "bc":
        assert agent.call("change", {"sku": sku})["data"] == stored == {"sku": sku}
