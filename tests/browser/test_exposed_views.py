"""What only a browser can show of exposed views: the file dialog and the pages that follow."""

import pytest
from flask import flash, request
from flask_babel import Babel
from flask_wtf import FlaskForm
from flask_wtf.file import FileAllowed, FileField, FileRequired
from playwright.sync_api import expect
from wtforms import StringField

from flask_webmcp import expose
from tests.support import html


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
    call = agent.start("set_photo")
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
