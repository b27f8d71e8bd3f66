"""Records never enter a definition or ``input``. A choice among them is matched on the page."""

import json

import pytest
import wtforms as w
from flask import abort, request, session
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_babel import Babel
from flask_sqlalchemy import SQLAlchemy
from flask_wtf import FlaskForm
from pydantic import create_model
from sqlalchemy import NullPool
from wtforms import validators as v

from flask_webmcp import expose_endpoint
from tests.support import FORM, add_page, html

pytestmark = pytest.mark.filterwarnings("ignore:Passing SelectField choices:DeprecationWarning")

USERS = [(1, "Bo Secret"), (2, "Ann"), (3, "Twin"), (4, "Twin")]


class Note(FlaskForm):
    text = w.StringField("Text")
    owner = w.SelectField("Owner", coerce=int)
    plan = w.SelectField("Plan", choices=["free", "gold"], default="free")
    token = w.HiddenField()


class FillsItself(Note):
    def __init__(self, **data):
        super().__init__(**data)
        self.owner.choices, self.text.data = USERS, "Secret"


class Users(w.SelectField):
    def __init__(self, **options):
        super().__init__(choices=USERS, **options)


def filled():
    form = Note(text="Secret", plan="gold", token="Secret")
    form.owner.choices, form.text.label.text = USERS, "Reply to Secret"
    form.text.validators = [v.NoneOf(["Secret"])]
    return form


def made_anew():
    class Made(Note):
        owner = w.SelectField("Secret", choices=USERS)
        text = w.StringField("Secret", [v.AnyOf(["Secret", "a"])], default="Secret")

    return Made()


class Patched(Note):
    owner = w.SelectField("Owner")


def patched():
    Patched.owner.kwargs["choices"] = list(USERS)
    return Patched()


def with_fields(**fields):
    return type("Form", (Note,), fields)


@pytest.mark.parametrize(
    "form",
    [
        *(filled, made_anew, patched, FillsItself),
        with_fields(owner=w.SelectField(choices=lambda form, field: USERS)),
        with_fields(owner=Users(), text=w.StringField(default=lambda: "Secret")),
        with_fields(rows=w.FieldList(w.FormField(FillsItself), min_entries=1)),
        with_fields(inner=w.FormField(FillsItself)),
    ],
)
@pytest.mark.parametrize("methods", [["GET", "POST"], ["POST"]])
def test_a_stranger_learns_only_what_the_class_has(app, offer, client, tools, form, methods):
    replies = []
    offer(lambda: abort(403), effect="write", form=form, methods=methods)
    wsgi_app = app.wsgi_app
    app.wsgi_app = lambda *args: [replies.append(chunk) or chunk for chunk in wsgi_app(*args)]

    assert tools.tools()[0]["inputSchema"]["properties"]["plan"]["enum"] == ["free", "gold"]
    client.get("/_webmcp/client.js")
    inner = {"text": "a", "owner": "2"}
    input = inner | {
        key: value for key, value in [("rows", [inner]), ("inner", inner)] if hasattr(form, key)
    }
    assert tools.call("it", input)["status"] == "forbidden"
    tools.call("it", {"owner": []})
    assert b"Secret" not in b"".join(replies)


def test_a_form_function_that_loads_a_note_gives_none_of_it_away(app, offer, tools):
    add_page(app, "/notes/<int:id>")
    offer(
        lambda id: abort(403),
        "/notes/<int:id>/edit",
        effect="write",
        form=lambda: Note(text=f"Secret {request.view_args['id']}"),
    )
    answer = tools.call("it", {"id": 2}, page="/notes/1")
    assert (answer["status"], answer["input"]) == ("forbidden", {"id": 2})


@pytest.fixture
def owner(offer):
    asked = []

    class Form(FlaskForm):
        owner = w.SelectField(
            coerce=int,
            choices=lambda form, field: USERS + [(n, f"User {n}") for n in range(10, 99)],
        )
        size = w.SelectField(
            choices=[("s", "S", {"disabled": False}), ("l", "L", {"disabled": True})],
            default="s",
            render_kw={"disabled": False},
        )

    def view():
        return [form.owner.data] if (form := Form()).validate_on_submit() else html(FORM, form=form)

    offer(view, effect="consequential", form=Form, confirm=lambda owner: asked.append(owner))
    return asked


@pytest.mark.parametrize("given", [2, "2", "Ann", " ann "])
def test_a_choice_is_matched_by_value_or_by_label(owner, tools, given):
    answer = tools.call("it", {"owner": given}, confirm=True)
    assert (answer["data"], answer["input"], set(owner)) == ([2], {"owner": str(given)}, {2})


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("Anne", "Give one of: '2' (Ann), "),
        ("Anne", "85 more"),
        ("Twin", "'3' (Twin), '4' (Twin)."),
        (None, "does not state"),
    ],
)
def test_a_miss_lists_the_nearest_choices(owner, tools, given, words):
    assert words in tools.call("it", {"owner": given}, confirm=True)["fields"]["owner"]


def test_only_a_choice_that_is_really_disabled_is_left_out(owner, tools):
    assert tools.tools()[0]["inputSchema"]["properties"]["size"]["enum"] == ["s"]


@pytest.mark.filterwarnings("ignore:Yielding raw tuples:DeprecationWarning")
def test_flask_admin_keeps_its_users_from_a_stranger(app, client, tools):
    app.config.update(
        SQLALCHEMY_DATABASE_URI="sqlite:///a.sqlite3",
        SQLALCHEMY_ENGINE_OPTIONS={"poolclass": NullPool},
    )
    db = SQLAlchemy(app)

    class User(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        email = db.Column(db.String)

        def __str__(self):
            return self.email

    class Task(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        title = db.Column(db.String)
        user_id = db.Column(db.ForeignKey(User.id))
        user = db.relationship(User)

    class Tasks(ModelView):
        def is_accessible(self):
            return "admin" in session

    with app.app_context():
        db.create_all()
        db.session.add_all([User(email=f"user{n}@example.org") for n in range(200)])
        db.session.add(Task(title="Old", user_id=3))
        db.session.commit()
    Babel(app)
    Admin(app).add_view(tasks := Tasks(Task, db))
    options = {"effect": "write", "description": "Go.", "scope": "site"}
    query = create_model("Query", id=int)
    expose_endpoint(
        app, "task.edit_view", form=tasks.get_edit_form(), query=query, edit=True, **options
    )

    def stored():
        with app.app_context():
            return (task := db.session.get(Task, 1)).title, task.user_id

    refused = tools.call("edit_view", {"id": 1, "user": "nobody"})
    assert refused["status"] == "forbidden"
    assert "example.org" not in client.get("/_webmcp/client.js").text + json.dumps(refused)
    with client.session_transaction() as stored_session:
        stored_session["admin"] = True
    for input, expected in [
        ({"title": "New"}, ("New", 3)),
        ({"user": "user7@example.org"}, ("New", 8)),
        ({"user": ""}, ("New", None)),
        ({"title": "Last"}, ("Last", None)),
    ]:
        answer = tools.call("edit_view", {"id": 1} | input)
        assert stored() == expected, answer
