"""A call that posts a form starts from the page on which a person would fill it in."""

import datetime
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import wtforms as w
from flask import abort, flash, g, redirect, request
from flask_login import login_required
from flask_wtf import CSRFProtect, FlaskForm
from pydantic import BaseModel, Field
from wtforms import validators as v

from flask_webmcp import expose, expose_endpoint, tool, tool_called
from flask_webmcp._protocol import pack
from flask_webmcp.testing import ToolClient
from tests.support import FORM, add_login, html, post

pytestmark = pytest.mark.filterwarnings("ignore:Passing SelectField choices:DeprecationWarning")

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
    "body": ["\r\nTwo\r\nlines\r\n"],
    "pinned": ["on"],
    "size": ["l"],
    "tags": ["a", "c"],
    "owner": ["first"],
    "action": ["save"],
}
SCRIPT = "<script>fill()</script>"


class Fields(BaseModel):
    title: str
    body: str = "A default"
    pinned: bool = False
    tags: list[str] = []


def form_with(controls, start='<form method="post">'):
    return f'{start}<input name="title" value="Old">{controls}</form>'


@pytest.fixture
def posted():
    return []


@pytest.fixture
def edit(offer, posted):
    """``edit(page)`` exposes a view that shows this page, and notes what is posted to it."""

    def edit(
        page, /, form=Fields, decorate=lambda view: view, effect="write", edit=True, **options
    ):
        def view(**url_values):
            if request.method == "GET":
                return page if isinstance(page, str) else page()
            posted.append(request.form.to_dict(flat=False))
            return "", 204

        offer(decorate(view), effect=effect, form=form, edit=edit, **options)

    return edit


@pytest.mark.parametrize(
    ("input", "changed"),
    [
        ({"title": "New"}, {"title": ["New"]}),
        ({"title": 12.5}, {"title": ["12.5"]}),
        ({"body": ""}, {"body": [""]}),
        ({"pinned": False, "tags": []}, {"pinned": None, "tags": None}),
        ({"tags": ["b"]}, {"tags": ["b"]}),
        ({}, {}),
    ],
)
def test_only_what_the_agent_gave_changes(edit, posted, tools, input, changed):
    edit(FORMS)
    answer = tools.call("it", {"title": None} | input)
    assert (answer["status"], answer["input"].keys()) == ("ok", input.keys())
    assert posted == [{name: texts for name, texts in (CURRENT | changed).items() if texts}]


def test_edit_only_makes_each_field_optional(edit, tools):
    edit(FORMS)
    schema = tools.tools()[0]["inputSchema"]
    assert (list(schema["properties"]), "required" in schema) == (list(Fields.model_fields), False)
    assert "default" not in str(schema)


class Account(FlaskForm):
    name = w.StringField("Name", [v.DataRequired()])
    phone = w.StringField("Phone")
    two_factor = w.BooleanField("Two-factor")


def test_without_edit_the_other_fields_stay_too(app, offer, tools):
    CSRFProtect(app)
    user = SimpleNamespace(name="Ann", phone="555", two_factor=True)

    def account():
        if (form := Account(obj=user)).validate_on_submit():
            form.populate_obj(user)
            return "", 204
        return html(FORM, form=form)

    offer(account, effect="write", form=Account)
    assert tools.call("it", {"name": "Bo"}) == {"status": "ok", "input": {"name": "Bo"}}
    assert vars(user) == {"name": "Bo", "phone": "555", "two_factor": True}
    assert list(tools.call("it", {"phone": "1"})["fields"]) == ["name"]


@pytest.mark.parametrize("options", [{"page": False}, {"methods": ["POST"]}], ids=str)
def test_with_no_page_each_field_without_a_default_is_required(offer, tools, options):
    class Form(Account):
        seats = w.IntegerField(default=2)
        age = w.IntegerField(validators=[v.Optional()])
        next = w.HiddenField()

    def view():
        assert request.method == "POST"
        return {name: text for name, text in request.form.items() if name != "csrf_token"}

    offer(view, effect="write", form=Form, **options)
    required = ["name", "phone", "two_factor", "age"]
    assert tools.tools()[0]["inputSchema"]["required"] == required
    assert sorted(tools.call("it", {"name": "Bo"})["fields"]) == sorted(required[1:])
    answer = tools.call("it", {"name": "Bo", "phone": "", "two_factor": False, "age": ""})
    assert answer["data"] == {"name": "Bo", "phone": "", "seats": "2", "age": ""}


@pytest.fixture
def photos(app, posted):
    """Photo 1 has a form that posts to its own URL, photo 2 has none, and photo 3 is private."""

    @app.get("/photo/<int:id>")
    def show(id):
        form = form_with(
            "<textarea name=body>Sunset</textarea>", f'<form method=post action="{id}/edit?next=/">'
        )
        return {1: form, 2: "Comments are closed."}.get(id) or abort(403)

    @app.post("/photo/<int:id>/edit")
    def save(id):
        posted.append((request.full_path, request.form.to_dict()))
        return "", 204

    return lambda **options: expose_endpoint(
        app, "save", description="Save.", page="show", **options
    )


@pytest.mark.parametrize("edit", [False, True])
def test_the_form_is_on_another_views_page(photos, posted, tools, edit):
    photos(effect="write", form=Fields, edit=edit)
    statuses = [tools.call("save", {"id": id, "title": "New"})["status"] for id in (1, 2, 3)]
    assert statuses == ["ok", "forbidden", "forbidden"]
    assert posted == [("/photo/1/edit?next=%2F", {"title": "New", "body": "Sunset"})]


@pytest.mark.parametrize("options", [{}, {"json": Fields}, {"form": Fields}], ids=str)
def test_confirm_runs_only_once_the_page_has_opened(photos, posted, client, tools, options):
    asked = []
    photos(effect="consequential", confirm=lambda id: asked.append(id) or "Sure?", **options)
    input = {"title": "New"} if options else {}
    assert tools.call("save", input | {"id": 3}, confirm=True)["status"] == "forbidden"

    # Neither skipping the page nor opening another record's gets any further.
    headers = {
        "X-WebMCP-Tool": "save",
        "X-WebMCP-Input": pack(json.dumps([input | {"id": 3}, {}]).encode()),
    }
    for approval in ({}, {"X-WebMCP-Approval": "made-up"}):
        skipped = client.post("/photo/3/edit", json=input, headers=headers | approval).json
        other = client.get("/photo/1", headers=headers | approval | {"X-WebMCP-Step": "page"}).json
        assert (skipped["status"], other["status"]) == ("declined", "not_found")
    assert (asked, posted) == ([], [])

    assert (tools.call("save", input | {"id": 1})["status"], posted) == ("declined", [])
    assert tools.call("save", input | {"id": 1}, confirm=True)["status"] == "ok"
    assert (set(asked), len(posted)) == ({1}, 1)


def test_the_decorators_come_before_confirm_on_a_page_that_anyone_may_open(photos, tools):
    guard = lambda gate: lambda id: "Members only."  # noqa: E731
    photos(effect="consequential", form=Fields, decorators=[guard], confirm=pytest.fail)
    assert tools.call("save", {"id": 1, "title": "New"}, confirm=True)["status"] == "forbidden"


def test_confirm_is_given_only_what_the_guards_have_read(app, client):
    class Form(FlaskForm):
        id = w.IntegerField()

    guard = lambda gate: lambda: gate() if request.form["id"] == "1" else abort(403)  # noqa: E731
    app.post("/it", endpoint="it")(lambda: {})
    options = {"form": Form, "decorators": [guard], "confirm": lambda id: f"Note {id}"}
    expose_endpoint(app, "it", effect="consequential", description="Go.", **options)
    for id, status in [(1, "declined"), (2, "invalid_input")]:
        headers = {"X-WebMCP-Tool": "it", "X-WebMCP-Input": pack(b'[{"id": %d}, {}]' % id)}
        assert (
            client.post(
                "/it",
                data="id=1",
                content_type="application/x-www-form-urlencoded",
                headers=headers,
            ).json["status"]
            == status
        )


def test_a_view_with_no_form_is_not_requested_before_the_person_confirms(offer, posted, tools):
    offer(lambda: posted.append(request.method) or {}, effect="consequential")
    assert (tools.call("it")["status"], posted) == ("declined", [])


@pytest.mark.parametrize(
    ("page", "status"),
    [
        (lambda: abort(403), "forbidden"),
        (lambda: abort(404), "not_found"),
        (lambda: 1 / 0, "failed"),
        (lambda: flash("No such post.") or redirect("/"), "forbidden"),
        (lambda: redirect("/login"), "unauthenticated"),
        (lambda: {"title": "An API"}, "failed"),
        ("<p>Comments are closed.</p>", "forbidden"),
        ('<form method="post"><button name="like">Like</button></form>', "forbidden"),
        (f"<template>{FORMS}</template>", "forbidden"),
        (form_with("<button disabled>Save</button>"), "forbidden"),
        (form_with("<button disabled>Save</button><button name=delete>Delete</button>"), "failed"),
        (form_with("", '<form method="post" action="/other">'), "forbidden"),
        (form_with("", '<form method="post" action="//other.test/it">'), "forbidden"),
        (form_with("", '<form hx-post="/other">'), "forbidden"),
        (form_with("", "<form>"), "forbidden"),
        (form_with("") + form_with('<input name="reply_to" value="2">'), "failed"),
        ('<form method="post"><textarea name="body"></textarea></form>', "invalid_input"),
        ('<form method="post"><input name="title" readonly></form>', "invalid_input"),
        ('<form method="post"><fieldset disabled><input name="title"></form>', "invalid_input"),
    ],
)
def test_what_the_page_does_not_offer_is_not_sent(edit, posted, tools, page, status):
    edit(page)
    answer = tools.call("it", {"title": "New"})
    assert (answer["status"], posted) == (status, [])


def test_the_page_is_behind_its_guards(app, edit, posted, tools):
    add_login(app)
    edit(FORMS, decorate=login_required)
    assert (tools.call("it", {"title": "New"})["status"], posted) == ("unauthenticated", [])


@pytest.mark.parametrize(
    ("page", "sent"),
    [
        (
            form_with("<textarea name=body><h2>Hi</h2><p>See this</p></textarea>"),
            {"body": ["<h2>Hi</h2><p>See this</p>"]},
        ),
        (form_with('<input type="date" name="day" value="None">'), {"day": [""]}),
        (form_with("<textarea name=body>a\nb\rc</textarea>"), {"body": ["a\r\nb\r\nc"]}),
        (
            form_with(
                "<input type=hidden name=pinned value=0>"
                "<input type=checkbox name=pinned value=1 checked>"
            ),
            {"pinned": ["0", "1"]},
        ),
        ('<base href="/a/b/">' + form_with("", '<form method="post" action="../../it">'), {}),
        (
            form_with('<button formaction="/it" formmethod="post" name="go">', "<form action=/x>"),
            {"go": [""]},
        ),
        (form_with('<button formaction="/delete" name="delete"></button><button>'), {}),
        (
            form_with("<textarea name=body>a\nb</textarea>", '<form hx-put="/it">'),
            {"body": ["a\nb"]},
        ),
        (
            "<table><form method=post><tr><td><input name=title><input name=a></table></form>",
            {"a": [""]},
        ),
        (form_with("") * 2, {}),
    ],
)
def test_the_rest_is_sent_as_a_browser_sends_it(edit, posted, tools, page, sent):
    edit(page)
    assert tools.call("it", {"title": "New"})["status"] == "ok"
    assert posted == [{"title": ["New"]} | sent]


@pytest.mark.parametrize(
    ("controls", "value", "sent"),
    [
        (
            "<input type=hidden name=pinned value=0><input type=checkbox name=pinned value=1>",
            True,
            ["0", "1"],
        ),
        (
            "<input type=hidden name=pinned value=0><input type=checkbox name=pinned checked>",
            False,
            ["0"],
        ),
        (
            "<select name=pinned><option selected value=0>No<option value=1>Yes</select>",
            True,
            ["1"],
        ),
    ],
)
def test_a_boolean_takes_the_pages_own_values(edit, posted, tools, controls, value, sent):
    edit(form_with(controls))
    assert tools.call("it", {"pinned": value})["input"] == {"pinned": value}
    assert posted[0]["pinned"] == sent


BUTTONS = '<button name="delete">Delete</button><button name="action" value="save">Keep</button>'


@pytest.mark.parametrize("button", ["action", "save", "Keep"])
def test_the_button_is_named_by_its_name_value_or_words(edit, posted, tools, button):
    edit(form_with(BUTTONS), button=button)
    tools.call("it", {"title": "New"})
    assert posted == [{"title": ["New"], "action": ["save"]}]


@pytest.mark.parametrize(
    ("buttons", "button", "status"),
    [
        (BUTTONS, None, "failed"),
        ("<button>Delete</button><button name=save>Save</button>", None, "failed"),
        (BUTTONS, "publish", "forbidden"),
    ],
)
def test_a_button_is_never_chosen(edit, posted, tools, caplog, buttons, button, status):
    edit(form_with(buttons), button=button)
    assert (tools.call("it", {"title": "New"})["status"], posted) == (status, [])
    assert ("'button='" in caplog.text) == (status == "failed")


class WithButtons(FlaskForm):
    title = w.StringField()
    delete = w.SubmitField()
    add_row = w.ButtonField(render_kw={"type": "button"})
    save = w.SubmitField()


@pytest.mark.parametrize("page", [None, False])
def test_set_up_asks_which_of_a_forms_buttons_to_press(edit, posted, tools, page):
    with pytest.raises(TypeError, match=r"\['delete', 'save'\]\. Say which .* 'button='"):
        expose(effect="write", description="Go.", name="it", form=WithButtons)(lambda: "")
    edit(lambda: html(FORM, form=WithButtons()), WithButtons, edit=False, button="save", page=page)
    tools.call("it", {"title": "New"})
    assert posted[0].keys() == {"title", "save", "csrf_token"}


STATUS = "<select name=body><option>draft<option>published</select>"


@pytest.mark.parametrize("edit_option", [True, False])
@pytest.mark.parametrize(
    "control", [STATUS, "<input type=hidden name=body>", "<input type=color name=body value=red>"]
)
def test_a_value_that_the_markup_does_not_state_is_asked_for(
    edit, posted, tools, control, edit_option
):
    edit(form_with(control) + SCRIPT, edit=edit_option)
    answer = tools.call("it", {"title": "New"})
    assert (answer["status"], list(answer["fields"]), posted) == ("invalid_input", ["body"], [])
    body = "#ff0000" if "color" in control else "published"
    assert tools.call("it", {"title": "New", "body": body})["status"] == "ok"
    assert posted == [{"title": ["New"], "body": [body]}]


@pytest.mark.parametrize(
    "control",
    [
        "<input type=hidden name=body value=''>",
        "<select name=body><option value=''>Choose<option>draft</select>",
        "<input type=radio name=body value=draft>",
    ],
)
@pytest.mark.parametrize(
    ("script", "status"),
    [("", "ok"), (SCRIPT, "invalid_input"), ("<b onclick=fill()>", "invalid_input")],
)
def test_a_blank_is_in_doubt_in_an_edit_whose_page_has_a_script(
    edit, tools, control, script, status
):
    edit(lambda: html(form_with(control) + script))
    assert tools.call("it", {"title": "New"})["status"] == status


def test_an_unstated_value_that_the_tool_cannot_take_stops_an_edit(edit, posted, tools, caplog):
    edit(form_with(STATUS.replace("body", "status")) + SCRIPT)
    assert (tools.call("it", {"title": "New"})["status"], posted) == ("failed", [])
    assert "does not state the value of 'status'" in caplog.text


def test_an_editors_hidden_field_is_asked_for_and_a_filled_one_is_the_pages(edit, posted, tools):
    class Article(FlaskForm):
        title, body, version = w.StringField(), w.HiddenField(), w.HiddenField()

    edit(lambda: html(FORM + SCRIPT, form=Article(version="7")), Article)
    assert list(tools.tools()[0]["inputSchema"]["properties"]) == ["title"]
    assert list(tools.call("it", {"title": "New"})["fields"]) == ["body"]
    assert list(tools.call("it", {"body": "Text", "version": "8"})["fields"]) == ["version"]
    tools.call("it", {"body": "Text"})
    assert (posted[0]["body"], posted[0]["version"]) == (["Text"], ["7"])


class Row(BaseModel):
    id: int
    title: str
    body: str = ""


def rows(*ids):
    row = "<input type=hidden name=id value={0}><input name=body value='Of {0}'>"
    return "".join(form_with(row.format(id)) for id in ids)


@pytest.mark.parametrize("page", [rows(1), rows(1, 2), rows(1) + SCRIPT, rows(1, 2) + SCRIPT])
def test_a_hidden_id_chooses_among_the_pages_forms_and_names_no_other(edit, posted, tools, page):
    edit(page, Row)
    answer = tools.call("it", {"id": 3, "title": "New"})
    assert (list(answer["fields"]), posted) == (["id"], [])
    tools.call("it", {"id": 1, "title": "New"})
    assert posted == [{"id": ["1"], "title": ["New"], "body": ["Of 1"]}]


class Coded(BaseModel):
    code: str
    title: str
    body: str = ""


@pytest.mark.parametrize(
    ("stated", "status"),
    [("7", "invalid_input"), ("Desk lamp", "invalid_input"), ("", "ok"), ("0", "ok")],
)
def test_a_lone_row_is_not_made_into_another_though_its_page_has_a_script(
    edit, posted, tools, stated, status
):
    edit(form_with(f"<input type=hidden name=code value='{stated}'>") + SCRIPT, Coded, edit=False)
    answer = tools.call("it", {"code": "3", "title": "New"})
    assert (answer["status"], len(posted)) == (status, status == "ok")


def test_a_key_that_a_script_may_set_takes_no_value_of_another_record(edit, posted, tools):
    edit(rows(1).replace("name=id", "name=code") + SCRIPT, Coded)
    assert (list(tools.call("it", {"code": 3, "title": "New"})["fields"]), posted) == (["body"], [])
    tools.call("it", {"code": 3, "title": "New", "body": "Of 3"})
    assert posted == [{"code": ["3"], "title": ["New"], "body": ["Of 3"]}]


def test_a_disabled_hidden_input_takes_no_value(edit, posted, tools):
    edit(form_with("<input type=hidden name=body value='<p>Old</p>' disabled>") + SCRIPT)
    assert (list(tools.call("it", {"body": "New"})["fields"]), posted) == (["body"], [])


def test_an_editors_text_is_replaced_by_itself(edit, posted, tools):
    edit(form_with("<input type=hidden name=body value='<p>Old</p>'>") + SCRIPT)
    tools.call("it", {"body": "<p>New</p>"})
    assert posted == [{"title": ["Old"], "body": ["<p>New</p>"]}]


@pytest.mark.parametrize(
    ("button", "status"),
    [("<button name=delete>", "forbidden"), ("<button name=save>", "ok"), ("<button>", "ok")],
)
def test_a_button_in_place_of_the_classs_own_is_not_pressed(edit, posted, tools, button, status):
    class Caption(FlaskForm):
        title, save = w.StringField(), w.SubmitField()

    edit(form_with(button + "Go</button>"), Caption)
    assert (tools.call("it", {"title": "New"})["status"], bool(posted)) == (status, status == "ok")


@pytest.mark.parametrize(
    ("control", "body", "message", "is_sent_without_validation"),
    [
        ("<input name=body required value=Old>", "", "it is required", True),
        ("<input name=body required>", None, "it is required", True),
        ("<input name=body type=number max=50>", 500, "at most 50", True),
        ("<input name=body type=email>", "ann", "an email address", True),
        ("<input name=body maxlength=3>", "Long", "at most 3 characters", False),
        ("<input name=body>", "Two\nlines", "one line", False),
        ("<input name=body type=color value=#ff0000>", "red", "#rrggbb", False),
        ("<input name=body type=date>", "Friday", "YYYY-MM-DD", False),
        ("<input name=body type=radio value=s checked>", "", "clear it", False),
    ],
)
@pytest.mark.parametrize("novalidate", ["", "novalidate"])
def test_what_a_browser_would_not_send_is_refused(
    edit, posted, tools, control, body, message, is_sent_without_validation, novalidate
):
    edit(form_with(control, f"<form method=post {novalidate}>"))
    answer = tools.call("it", {"title": "New", "body": body})
    if novalidate and is_sent_without_validation:
        assert answer["status"] == "ok"
    else:
        assert (message in answer["fields"]["body"], posted) == (True, [])


def test_a_value_that_only_the_views_form_has_is_asked_for(edit, tools):
    page = form_with("<input name=name value=Ann><textarea name=phone></textarea>")
    edit(lambda: html(page, form=Account(name="Ann", phone="555")), Account)
    assert list(tools.call("it", {"name": "Bo"})["fields"]) == ["phone"]


def test_a_group_changes_field_by_field_and_a_list_whole(offer, tools):
    class Address(w.Form):
        city = w.StringField("City", [v.DataRequired()])
        floor = w.IntegerField("Floor", [v.Optional()])

    class Profile(FlaskForm):
        home = w.FormField(Address)
        names = w.FieldList(w.StringField())

    def view():
        form = Profile(**{} if request.form else {"home": {"city": "A", "floor": 3}, "names": "xy"})
        return (
            [form.home.data, form.names.data]
            if form.validate_on_submit()
            else html(FORM, form=form)
        )

    offer(view, effect="write", form=Profile, edit=True)
    moved = tools.call("it", {"home": {"city": "B"}})
    assert moved["data"] == [{"city": "B", "floor": 3}, ["x", "y"]]
    changed = tools.call("it", {"names": ["z"], "home": {"floor": ""}})
    assert changed["data"] == [{"city": "A", "floor": None}, ["z"]]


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
        form = make()
        return (
            [form.lines.data, form.size.data]
            if form.validate_on_submit()
            else html(FORM, form=form)
        )

    offer(view, effect="write", form=make, edit=True)
    answer = tools.call("it", {"lines": [{"text": "b"}, {"id": "7", "text": "c"}], "size": ""})
    assert answer.get("data", answer) == [[{"id": "", "text": "b"}, {"id": "7", "text": "c"}], ""]


def test_a_long_list_of_choices_is_matched_on_the_page_and_not_listed(offer, tools):
    places = [(number, f"Place {number}") for number in range(250)]

    class Trip(FlaskForm):
        start = w.SelectField(choices=places, coerce=int, default=3)
        end = w.SelectField(choices=places, coerce=int)
        stops = w.SelectMultipleField(choices=places, coerce=int)

    def view():
        form = Trip()
        is_sent = form.validate_on_submit()
        return (
            [form.start.data, form.end.data, form.stops.data] if is_sent else html(FORM, form=form)
        )

    offer(view, effect="write", form=Trip)
    schema = tools.tools()[0]["inputSchema"]
    assert ("Place" in str(schema), "enum" in str(schema), schema["required"]) == (
        False,
        False,
        ["end"],
    )
    assert tools.call("it", {"end": "place 7", "stops": [8, "Place 9"]})["data"] == [3, 7, [8, 9]]
    assert "'249' (Place 249)" in tools.call("it", {"end": "Plac 249"})["fields"]["end"]


def test_a_models_optional_date_or_number_is_cleared(edit, posted, tools):
    class Task(BaseModel):
        due: datetime.date | None
        hours: int | None = None
        rank: int

    edit(
        form_with(
            "<input name=due value=2030-01-01><input name=hours value=3><input name=rank value=1>"
        ),
        Task,
    )
    assert tools.call("it", {"due": "", "hours": ""})["input"] == {"due": "", "hours": ""}
    assert posted == [{"title": ["Old"], "due": [""], "hours": [""], "rank": ["1"]}]
    assert list(tools.call("it", {"rank": ""})["fields"]) == ["rank"]


def test_the_name_of_the_record_does_not_change_a_field_of_that_name(edit, posted, tools):
    edit(FORMS, rule="/it/<title>")
    tools.call("it", {"title": "slug", "body": "New"})
    assert posted[0]["title"] == ["Old & kept"]


def test_a_save_while_the_person_is_asked_stays_and_they_keep_their_flashes(
    edit, posted, client, tools
):
    record, asked = {"body": "Mine"}, []

    def confirm(title, body):
        asked.append((title, body))
        record["body"] = "A colleague's"

    page = "{{ get_flashed_messages() }}" + form_with("<textarea name=body>{{ body }}</textarea>")
    edit(lambda: html(page, **record), effect="consequential", confirm=confirm)
    with client.session_transaction() as stored:
        stored["_flashes"] = [("message", "Welcome.")]
    assert tools.call("it", {"title": "New"}, confirm=True)["status"] == "ok"
    assert (set(asked), posted) == (
        {("New", None)},
        [{"title": ["New"], "body": ["A colleague's"]}],
    )
    assert "Welcome." in client.get("/it").text


def test_confirm_may_refuse_and_each_call_is_logged_once(app, edit, posted, tools):
    edit(FORMS, effect="consequential", confirm=lambda title: title or abort(409, "No title."))
    logged = []
    with tool_called.connected_to(
        lambda app, **call: logged.append((call["status"], call["input"])), app
    ):
        assert tools.call("it", {"title": ""}, confirm=True)["error"] == "No title."
        for confirms in (False, True):
            tools.call("it", {"title": "A"}, confirm=confirms)
    assert logged == [
        ("conflict", {"title": ""}),
        ("declined", {"title": "A"}),
        ("ok", {"title": "A"}),
    ]


def test_a_retry_gets_its_result_although_the_write_took_the_page_away(app, edit, posted, tools):
    edit(lambda: abort(404) if posted else FORMS)
    wsgi_app = app.wsgi_app

    def lose_the_reply(environ, start_response):
        if (environ["REQUEST_METHOD"], environ["PATH_INFO"]) != ("POST", "/it"):
            return wsgi_app(environ, start_response)
        wsgi_app(environ, lambda *reply: None).close()
        return app.response_class(status=502)(environ, start_response)

    app.wsgi_app = lose_the_reply
    statuses = [tools.call("it", {"title": "New"})["status"] for _ in range(3)]
    assert (statuses, len(posted)) == (["unknown_outcome", "ok", "not_found"], 1)


@pytest.mark.parametrize(
    "input",
    [{"title": "".join(map(str, range(40_000)))}, {"password": "hunter2"}],
    ids=["long", "secret"],
)
def test_long_and_secret_input_is_in_no_header_and_not_in_the_clear(
    app, edit, posted, tools, input
):
    class Login(Fields):
        password: str

    headers = []
    app.before_request(lambda: headers.append(request.headers.get("X-WebMCP-Input", "")))
    edit(form_with("<input type=password name=password>"), Login)
    assert tools.call("it", input)["status"] == "ok"
    ((name, text),) = input.items()
    assert (posted[0][name], {header[:7] for header in headers}) == ([text], {"", "stored "})
    for file in Path(app.instance_path).iterdir() if name == "password" else ():
        assert text.encode() not in file.read_bytes()


def test_the_limit_on_input_does_not_count_what_the_page_holds(app, edit, tools):
    app.config["WEBMCP_MAX_INPUT_BYTES"] = 100
    edit(form_with(f"<textarea name=body>{'a' * 1000}</textarea>"))
    assert tools.call("it", {"title": "New"})["status"] == "ok"


def test_an_empty_file_input_is_sent(offer, tools):
    page = form_with(
        "<input type=file name=photo>", "<form method=post enctype=multipart/form-data>"
    )
    offer(
        lambda: [request.files["photo"].filename] if request.form else page,
        effect="write",
        form=Fields,
    )
    assert tools.call("it", {"title": "New"})["data"] == [""]


def test_a_form_function_may_read_what_the_blueprint_loads(app, tools):
    @app.url_value_preprocessor
    def load(endpoint, values):
        g.prefix = (values or {}).get("prefix", "")

    for name, methods in [("paged", ["GET", "POST"]), ("bare", ["POST"])]:
        view = lambda prefix: list(request.form) or html(FORM, form=Account(prefix=prefix))  # noqa: E731
        app.add_url_rule(f"/<prefix>/{name}", name, view, methods=methods)
        expose_endpoint(
            app, name, effect="write", description="Go.", form=lambda: Account(prefix=g.prefix)
        )
    input = {"prefix": "a", "name": "Ann", "phone": "", "two_factor": False}
    for name in ("paged", "bare"):
        assert "a-name" in ToolClient(app.test_client()).call(name, input)["data"]


def test_the_default_dialog_speaks_of_descriptions_and_labels(app, client):
    class Transfer(FlaskForm):
        sender = w.SelectField("Sender:", coerce=int, choices=lambda: [(1, "Bo"), (2, "Ann")])
        speed = w.RadioField("Speed", choices=[("s", "Slow"), ("f", "Fast")])
        amount = w.IntegerField("Amount", default=1)
        pin = w.PasswordField("Your PIN")

    app.route("/pay/<int:id>", methods=["GET", "POST"], endpoint="pay")(
        lambda id: html(FORM, form=Transfer(amount=50))
    )
    params = {"id": "The bill's number. See list_bills."}
    expose_endpoint(
        app, "pay", effect="consequential", description="Pay a bill.", form=Transfer, params=params
    )
    input = {"id": 3, "sender": 2, "speed": "f", "pin": "1"}
    first = client.post("/_webmcp/views/pay", json=input, headers={"X-WebMCP-Tool": "pay"}).json
    page = first["_page"]["request"]
    question = client.get(page["url"], headers=page["headers"]).json["_page"]["confirm"]
    assert (question["title"], question["link"]) == ("Pay a bill.", "/pay/3")
    assert [tuple(row.values()) for row in question["rows"]] == [
        *(("The bill's number", 3), ("Sender", "Ann"), ("Speed", "Fast")),
        *(("Amount", 50), ("Your PIN", "**********")),
    ]


def test_a_functions_dialog_does_too(app, client):
    @tool(app, effect="consequential", title="Delete a photo")
    def delete_photo(photo_id: int, reason: str = Field("old", title="Why")) -> None:
        """Delete it for good.

        Args:
            photo_id: The photo's number.
        """

    question = post(client, "delete_photo", {"photo_id": 3}).json["_page"]["confirm"]
    assert (question["title"], question["description"]) == ("Delete a photo", "Delete it for good.")
    assert [row["label"] for row in question["rows"]] == ["The photo's number", "Why"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"json": Fields, "edit": True}, "use its PATCH method"),
        ({"edit": True}, "needs a write with a 'form'"),
        ({"form": Fields, "edit": True, "methods": ["POST"]}, "no page .* 'page='"),
        ({"form": Fields, "edit": True, "page": False}, "no page .* 'page='"),
        ({"form": Fields, "button": "save", "page": False}, "no page .* 'page='"),
        ({"button": "save"}, "needs a 'form'"),
        ({"page": "nowhere"}, "must be an endpoint that takes GET"),
        ({"page": "it", "methods": ["GET"]}, "own method must be another"),
        ({"page": True}, "an endpoint or False"),
    ],
)
def test_mistakes(offer, options, message):
    with pytest.raises(ValueError, match=message):
        offer(lambda: "", effect="write", **options)


def test_a_page_with_a_variable_of_its_own_does_not_guard_confirm(app):
    app.add_url_rule("/rooms/<int:room>", "room", lambda room: "")
    app.add_url_rule("/items/<int:id>", "drop", login_required(lambda id: ""), methods=["POST"])
    options = {"effect": "consequential", "description": "Drop.", "confirm": lambda id: "Sure?"}
    with pytest.raises(TypeError, match="before the view's guards"):
        expose_endpoint(app, "drop", page="room", **options)


class Nothing(BaseModel):
    pass


@pytest.mark.parametrize(
    ("more", "status"), [("", "declined"), ("<input type=checkbox name=remove checked>", "ok")]
)
def test_a_form_with_only_a_file_is_not_sent_without_one(edit, posted, tools, more, status):
    start = "<form method=post enctype=multipart/form-data><input type=hidden name=id value=1>"
    edit(f"{start}<input type=file name=photo>{more}<button>Go</button></form>", Nothing)
    assert (tools.call("it")["status"], len(posted)) == (status, status == "ok")
