"""Drafted tools in Chromium, with the person's page following them."""

import pytest
from flask import redirect, render_template_string, request
from playwright.sync_api import expect

from tests.apps.common import stored_posts
from tests.apps.drafting import APPS, draft, drafted_app, run_draft
from tests.support import html


@pytest.mark.parametrize("kind", ["blog", "htmx", "plain"])
def test_the_person_confirms_each_write_and_sees_it(kind, tmp_path, serve, page, agent):
    client, _ = drafted_app(kind, tmp_path)
    app, about, main = client.application, APPS[kind], page.locator("main")
    site = serve(app)
    if cookie := client.get_cookie("session"):
        page.context.add_cookies([{"name": "session", "value": cookie.value, "url": site}])
    page.goto(site)

    assert "of 2" in str(agent.call("read_post", {"id": 2})["data"])
    expect(main).to_contain_text("Body of 2")
    for name, input in [
        (about.create, {"title": "Fresh"}),
        (about.edit, {"id": 3, "title": "Renamed"}),
    ]:
        assert agent.confirm(name, input)["status"] == "submitted"
        expect(main).to_contain_text(input["title"])
    agent.confirm("delete_post", {about.key: 3})
    expect(main).not_to_contain_text("Renamed")
    assert [title for title, *_ in stored_posts(app).values()] == ["Post 1", "Post 2", "Fresh"]


def test_a_posted_search_shows_its_results_and_an_upload_asks_for_its_file(app, serve, page, agent):
    names = []

    @app.get("/files")
    def files():
        return html("""<form method="post" action="/find"><input name="words"></form>
          <form method="post" action="/upload" enctype="multipart/form-data">
          <label>Document <input type="file" name="file"></label></form>""")

    @app.post("/upload")
    def upload_file():
        names.append(request.files["file"].filename)
        return redirect("/files")

    @app.post("/find")
    def search_files():
        return render_template_string(
            "<!doctype html>{{ webmcp_script() }}<p>Found: {{ found | join }}",
            found=[name for name in names if request.form["words"] in name],
        )

    run_draft(draft(app, "/files").stdout, app)
    page.goto(f"{serve(app)}/files")
    call = agent.start("upload_file", {})
    chooser = page.locator("dialog").get_by_label("Document")
    chooser.set_input_files({"name": "tea.txt", "mimeType": "text/plain", "buffer": b"Tea"})
    page.get_by_role("button", name="Send").click()
    with page.expect_event("load"):
        page.get_by_role("button", name="Confirm").click()
        assert agent.finish(call)["status"] == "submitted"
    assert agent.call("search_files", {"words": "tea"})["data"] == "Found: tea.txt"
    expect(page.locator("body")).to_have_text("Found: tea.txt")
