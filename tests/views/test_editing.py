"""``edit``: the fields that the agent leaves out keep the values that the page shows."""

import pytest
import wtforms as w
from flask import abort, flash, redirect, request
from flask_login import login_required
from flask_wtf import FlaskForm
from pydantic import BaseModel
from wtforms import validators as v

from tests.support import add_login, html

FORMS = """
<form action="/search"><input name="title" value="A search"></form>
<form method="post" action="/comments"><textarea name="body">A comment</textarea></form>
<form method="post" id="post">
  <input type="hidden" name="version" value="7">
  <input name="title" value="Old &amp; kept">
  <textarea name="body">\n\nTwo\r\nlines\n</textarea>
  <input type="checkbox" name="pinned" checked><input type="checkbox" name="draft">
  <input type="radio" name="size" value="s"><input type="radio" name="size" value="l" checked>
  <select name="tags" multiple><option selected>a<option>b<option selected value="c">C</select>
  <input name="locked" value="1" disabled>
  <button name="action" value="save">Save</button>
</form>
<select name="owner" form="post"><option>first</option><option>second</option></select>
"""
CURRENT = {
    "version": ["7"],
    "title": ["Old & kept"],
    "body": ["\nTwo\r\nlines\n"],
    "pinned": ["on"],
    "size": ["l"],
    "tags": ["a", "c"],
    "owner": ["first"],
    "action": ["save"],
}


class Fields(BaseModel):
    title: str
    body: str = "A default"
    pinned: bool = False
    tags: list[str] = []


@pytest.fixture
def posted():
    return []


@pytest.fixture
def edit(offer, posted):
    def edit(page, form=Fields, decorate=lambda view: view, effect="write", **options):
        def view():
            if request.method == "GET":
                return page()
            posted.append(request.form.to_dict(flat=False))
            return "", 204

        offer(decorate(view), effect=effect, form=form, edit=True, **options)

    return edit


@pytest.mark.parametrize(
    ("input", "changed"),
    [
        ({"title": "New"}, {"title": ["New"]}),
        ({"body": ""}, {"body": [""]}),
        ({"pinned": False, "tags": []}, {"pinned": None, "tags": None}),
        ({"tags": ["b"]}, {"tags": ["b"]}),
        ({}, {}),
    ],
)
def test_only_what_the_agent_gave_changes(edit, posted, tools, input, changed):
    edit(lambda: FORMS)
    assert tools.call("it", {"title": None} | input) == {"status": "ok", "input": input}
    assert posted == [{name: texts for name, texts in (CURRENT | changed).items() if texts}]


def test_every_field_is_optional_and_has_no_default(edit, tools):
    edit(lambda: FORMS)
    schema = tools.tools()[0]["inputSchema"]
    assert (list(schema["properties"]), "required" in schema) == (list(Fields.model_fields), False)
    assert "default" not in str(schema)


def test_a_group_changes_field_by_field_and_a_list_whole(offer, tools):
    class Address(w.Form):
        city = w.StringField("City", [v.DataRequired()])
        floor = w.IntegerField("Floor")

    class Profile(FlaskForm):
        home = w.FormField(Address)
        names = w.FieldList(w.StringField())

    def view():
        form = Profile(**{} if request.form else {"home": {"city": "A", "floor": 3}, "names": "xy"})
        if form.validate_on_submit():
            return [form.home.data, form.names.data]
        return html("<form method=post>{% for f in form %}{{ f() }}{% endfor %}</form>", form=form)

    offer(view, effect="write", form=Profile, edit=True)
    moved = tools.call("it", {"home": {"city": "B"}})
    assert moved["data"] == [{"city": "B", "floor": 3}, ["x", "y"]]
    assert tools.call("it", {"names": ["z"]})["data"] == [{"city": "A", "floor": 3}, ["z"]]


def test_one_of_several_buttons_is_never_guessed(edit, posted, tools):
    edit(lambda: FORMS.replace("<button", '<button name="delete">Delete</button><button'))
    tools.call("it", {"title": "New"})
    assert posted[0].keys().isdisjoint({"delete", "action"})


@pytest.mark.parametrize(
    ("page", "status"),
    [
        (lambda: abort(403), "forbidden"),
        (lambda: abort(404), "not_found"),
        (lambda: 1 / 0, "failed"),
        (lambda: flash("No such post.") or redirect("/"), "failed"),
        (lambda: redirect("/login"), "unauthenticated"),
        (lambda: "<p>A script makes the form.</p>", "failed"),
        (lambda: FORMS.replace('id="post"', 'id="post" action="/other"'), "failed"),
        (lambda: FORMS.replace('method="post" id', 'hx-post="/other" id'), "failed"),
        (lambda: FORMS.replace('method="post" id', "id"), "failed"),
        (lambda: FORMS.replace('<textarea name="body">\n', "<textarea>"), "failed"),
        (lambda: FORMS * 2, "failed"),
    ],
)
def test_without_the_current_values_nothing_is_sent(edit, posted, tools, page, status):
    edit(page)
    assert (tools.call("it", {"title": "New"})["status"], posted) == (status, [])


def test_the_page_is_behind_its_guards(app, edit, posted, tools):
    add_login(app)
    edit(lambda: FORMS, decorate=login_required)
    assert (tools.call("it", {"title": "New"})["status"], posted) == ("unauthenticated", [])


def test_the_person_confirms_the_change_and_keeps_their_flashes(edit, posted, client, tools):
    asked = []
    page = lambda: html("{{ get_flashed_messages() }}" + FORMS)  # noqa: E731
    guards = {"decorators": [lambda gate: lambda: gate()]}
    edit(
        page,
        effect="consequential",
        confirm=lambda title, body: asked.append((title, body)),
        **guards,
    )
    with client.session_transaction() as stored:
        stored["_flashes"] = [("message", "Welcome.")]
    assert tools.call("it", {"title": "New"}, confirm=True)["status"] == "ok"
    assert (set(asked), len(posted)) == ({("New", None)}, 1)
    assert "Welcome." in client.get("/it").text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"json": Fields}, "use its PATCH method"),
        ({}, "needs a write with a 'form'"),
        ({"form": Fields, "methods": ["POST"]}, "no page answers a GET"),
    ],
)
def test_mistakes(offer, options, message):
    with pytest.raises(ValueError, match=message):
        offer(lambda: "", effect="write", edit=True, **options)


def test_a_checkbox_is_ticked_with_the_pages_own_value(edit, posted, tools):
    edit(lambda: FORMS.replace('name="pinned" checked', 'name="pinned" value="1"'))
    assert tools.call("it", {"pinned": True})["input"] == {"pinned": True}
    assert posted == [CURRENT | {"pinned": ["1"]}]


def test_the_name_of_the_record_does_not_change_a_field_of_that_name(offer, tools):
    offer(
        lambda title: request.form.to_dict() or FORMS,
        "/it/<title>",
        effect="write",
        form=Fields,
        edit=True,
    )
    assert tools.call("it", {"title": "slug", "body": "New"})["data"]["title"] == "Old & kept"


def test_entries_get_their_own_ids_and_a_choice_can_be_cleared(offer, tools):
    class Line(w.Form):
        id = w.HiddenField()
        text = w.StringField()

    class Order(FlaskForm):
        lines = w.FieldList(w.FormField(Line))
        size = w.SelectField(choices=["", "l"])

    def make():
        return Order(**{} if request.form else {"lines": [{"id": "7", "text": "a"}], "size": "l"})

    def view():
        if (form := make()).validate_on_submit():
            return [form.lines.data, form.size.data]
        return html("<form method=post>{% for f in form %}{{ f() }}{% endfor %}</form>", form=form)

    offer(view, effect="write", form=make, edit=True)
    answer = tools.call("it", {"lines": [{"text": "b"}, {"id": "7", "text": "c"}], "size": ""})
    assert answer.get("data", answer) == [[{"id": "", "text": "b"}, {"id": "7", "text": "c"}], ""]
