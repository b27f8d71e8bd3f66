"""The browser's part of ``follow=``, ``edit=`` and uploads."""

import pytest
from flask import abort, redirect, request
from flask_wtf import FlaskForm
from flask_wtf.file import FileField, FileRequired
from playwright.sync_api import expect
from wtforms import StringField

from flask_webmcp import expose
from tests.chromium import axe_violations
from tests.support import add_page

CONTROLS = """
<form onsubmit="event.preventDefault()">
  <input id=text name=contains value=draft> <input id=box type=checkbox name=closest>
  <select id=choice><option>a<option>b</select> <textarea id=long></textarea> <button>Save</button>
</form>
<div id=rich contenteditable>x</div>
<div id=list><input id=inside></div>
"""
DIALOG = "dialog[data-webmcp-confirm]"


@pytest.fixture
def site(app, serve, page):
    add_page(app, "/edit", CONTROLS)
    add_page(app, "/done")

    @app.post("/publish")
    @expose(effect="write", follow=True, description="Publish.")
    def publish():
        return redirect("/done")

    @app.get("/items")
    @expose(effect="read_only", follow="#list", description="List.")
    def items():
        return "<p>An item.</p>"

    page.goto((url := serve(app)) + "/edit")
    page.wait_for_function("window.flaskWebMCP")
    return url


def leaves_after_publishing(page):
    return page.evaluate("""async () => {
        const runtime = await import(document.querySelector("script[src]").src);
        await flaskWebMCP.call("publish");
        return runtime.isLeaving();
    }""")


@pytest.mark.parametrize(
    ("control", "edit", "undo"),
    [
        ("#text", "x", "Backspace"),
        ("#long", "x", "Backspace"),
        ("#box", "Space", "Space"),
        ("#choice", "ArrowDown", "ArrowUp"),
    ],
)
def test_unsaved_typing_keeps_the_page_until_it_is_undone(site, page, control, edit, undo):
    page.press(control, edit)
    assert not leaves_after_publishing(page)
    page.keyboard.press(undo)
    assert leaves_after_publishing(page)
    page.wait_for_url(f"{site}/done")


def test_submitted_typing_is_saved_and_rich_text_is_not(site, page):
    page.press("#text", "x")
    page.press("#rich", "x")
    page.click("text=Save")
    assert not leaves_after_publishing(page)
    page.evaluate("rich.remove()")
    assert leaves_after_publishing(page)


@pytest.mark.parametrize(("control", "shown"), [("#text", "An item."), ("#inside", "")])
def test_a_fragment_spares_only_typing_inside_it(site, page, agent, errors, control, shown):
    page.press(control, "x")
    agent.call("items")
    assert (page.inner_text("#list"), errors) == (shown, [])


class CaptionForm(FlaskForm):
    caption = StringField("Caption")


def test_an_edit_ends_where_its_page_is_refused(app, serve, page, agent):
    methods = []

    @app.route("/caption", methods=["GET", "POST"])
    @expose(effect="write", form=CaptionForm, edit=True, description="Change the caption.")
    def caption():
        methods.append(request.method)
        abort(403)

    page.goto(serve(app))
    answer = agent.call("caption", {"caption": "Sea"})
    assert (answer["status"], answer["input"]) == ("forbidden", {"caption": "Sea"})
    assert methods == ["GET"]


class PhotoForm(FlaskForm):
    caption = StringField("Caption")
    photo = FileField("Photo", [FileRequired()])
    licence = FileField("Licence")


@pytest.fixture
def uploads(app, serve, page):
    app.config["WTF_CSRF_ENABLED"] = False
    uploads = []

    @app.post("/upload")
    @expose(effect="write", form=PhotoForm, description="Upload a photo.")
    def upload():
        files = [(request.files[n].filename, request.files[n].read()) for n in ("photo", "licence")]
        uploads.append((request.form["caption"], *files))
        return {"saved": True}

    page.goto(serve(app))
    return uploads


def test_the_person_chooses_the_file(uploads, page, agent):
    call = agent.start("upload", {"caption": "Sea"})
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_label("Photo", exact=True)).to_be_focused()
    assert (axe_violations(page, DIALOG), uploads) == ([], [])

    file = {"name": "sea.png", "mimeType": "image/png", "buffer": b"\x89\r\n"}
    page.get_by_label("Photo", exact=True).set_input_files(file)
    page.get_by_role("button", name="Send").click()
    answer = agent.finish(call)
    assert (answer["status"], "sea.png" in str(answer)) == ("ok", False)
    assert uploads == [("Sea", ("sea.png", b"\x89\r\n"), ("", b""))]


def test_the_person_declines_to_choose(uploads, page, agent):
    call = agent.start("upload", {"caption": "Sea"})
    page.get_by_role("button", name="Decline").click()
    assert (agent.finish(call)["status"], uploads) == ("declined", [])
