import datetime
import decimal

import pytest
import wtforms as w
from flask import g
from flask_wtf import FlaskForm
from flask_wtf.file import FileField
from hypothesis import given, settings
from hypothesis_jsonschema import from_schema
from wtforms import validators as v

from flask_webmcp import expose
from tests.support import FORM, html

pytestmark = pytest.mark.filterwarnings("ignore:Passing SelectField choices:DeprecationWarning")

MOMENT = datetime.datetime(2030, 4, 3, 10, 30, 15, 99)


@pytest.fixture
def offer(app):
    """Expose a view that gives ``repr`` of each value that its form read."""

    def offer(make):
        @app.route("/it", methods=["GET", "POST"])
        @expose(effect="write", form=make, description="Do it.")
        def it():
            form = make()
            if not form.validate_on_submit():
                return html(FORM, form=form)
            return {name: repr(value) for name, value in form.data.items() if name != "csrf_token"}

    return offer


def form_of(**fields):
    return type("Form", (FlaskForm,), fields)


class Address(w.Form):
    city = w.StringField("City", [v.DataRequired(), v.NoneOf(["Atlantis"])])
    floor = w.IntegerField("Floor", [v.Optional()])


@pytest.mark.parametrize(
    ("field", "schema"),
    [
        (
            w.StringField("Name", [v.Length(2, 9)], description="As printed"),
            {"type": "string", "minLength": 2, "maxLength": 9, "description": "Name. As printed."},
        ),
        (
            w.IntegerField("Seats", [v.NumberRange(1, 4)], default=2),
            {"type": "integer", "minimum": 1, "maximum": 4, "default": 2, "description": "Seats."},
        ),
        (
            w.SelectField("Size", choices=[(1, "Small"), (2, "Large")], coerce=int),
            {
                "type": "integer",
                "minimum": 1,
                "maximum": 2,
                "description": "Size. Choices: 1 = Small; 2 = Large.",
            },
        ),
        (
            w.SelectMultipleField("Tags", choices=["a", "b"]),
            {
                "type": "array",
                "items": {"type": "string", "enum": ["a", "b"]},
                "description": "Tags.",
            },
        ),
        (w.DateField("Day"), {"type": "string", "format": "date", "description": "Day."}),
        (
            w.FieldList(w.StringField(), "Names", max_entries=3),
            {"type": "array", "items": {"type": "string"}, "maxItems": 3, "description": "Names."},
        ),
    ],
)
def test_schemas(offer, tools, field, schema):
    offer(form_of(value=field, photo=FileField(), go=w.SubmitField(), next=w.HiddenField()))
    assert tools.tools()[0]["inputSchema"]["properties"] == {"value": schema}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "sent", "value"),
    [
        (w.IntegerField(validators=[v.InputRequired()]), 0, 0),
        (w.IntegerField(validators=[v.Optional()]), None, None),
        (w.IntegerField(default=3), None, 3),
        (w.BooleanField(default=True), None, True),
        (w.BooleanField(default=True), False, False),
        (w.DecimalField(), "0.10", decimal.Decimal("0.10")),
        (w.PasswordField(), "hunter2", "hunter2"),
        (w.TextAreaField(), "a\nb", "a\r\nb"),
        (w.DateField(format="%d/%m/%Y"), "2030-04-03", datetime.date(2030, 4, 3)),
        (w.DateTimeLocalField(), "2030-04-03T10:30:00", datetime.datetime(2030, 4, 3, 10, 30)),
        (w.TimeField(), "10:30", datetime.time(10, 30)),
        (w.DateField(default=lambda: MOMENT), None, MOMENT.date()),
        (w.TimeField(default=lambda: MOMENT), None, datetime.time(10, 30)),
        (w.DateTimeLocalField(default=lambda: MOMENT), None, MOMENT.replace(microsecond=0)),
        (w.FloatField(validators=[v.NumberRange(0, float("inf"))]), 2.5, 2.5),
        (w.SelectField(choices=[("", "Any"), ("a", "A")]), None, ""),
        (w.RadioField(choices=["a", "b"]), "b", "b"),
        (w.SelectMultipleField(choices=["1", "2", "3"], coerce=int), [1, "3"], [1, 3]),
        (w.FieldList(w.StringField()), ["a", "", "c"], ["a", "", "c"]),
        (w.FormField(Address), {"city": "Oslo"}, {"city": "Oslo", "floor": None}),
        (
            w.FieldList(w.FormField(Address)),
            [{"city": "A", "floor": 0}],
            [{"city": "A", "floor": 0}],
        ),
    ],
)
def test_values_arrive_as_from_a_browser(offer, tools, field, sent, value):
    offer(form_of(value=field))
    answer = tools.call("it", {"value": sent})
    assert answer.get("data") == {"value": repr(value)}, answer
    assert "hunter2" not in str(answer["input"])


@pytest.mark.parametrize(
    ("field", "sent", "path"),
    [
        (w.IntegerField(), 1.9, "value"),
        (w.IntegerField(), None, "value"),
        (w.DateField(), None, "value"),
        (w.TimeField(), "10:30:15", "value"),
        (w.SelectField(choices=["a", "b"]), None, "value"),
        (w.FieldList(w.StringField(), max_entries=1), ["a", "b"], "value"),
        (w.FieldList(w.FormField(Address)), [{"city": "A"}, {"city": "Atlantis"}], "value.1.city"),
    ],
)
def test_what_the_form_would_alter_or_refuses(offer, tools, field, sent, path):
    offer(form_of(value=field))
    assert list(tools.call("it", {"value": sent})["fields"]) == [path]


def test_a_factory_gives_each_request_its_own_choices(app, offer, tools):
    rooms = ["a"]
    app.before_request(lambda: setattr(g, "rooms", list(rooms)))

    def make():
        form = form_of(room=w.SelectField())(prefix="booking")
        form.room.choices = g.rooms
        return form

    offer(make)
    assert tools.call("it", {"room": "b"})["status"] == "invalid_input"
    rooms.append("b")
    assert tools.call("it", {"room": "b"})["data"] == {"room": "'b'"}


def test_each_entry_of_a_list_of_flask_forms_gets_its_token(offer, tools):
    offer(form_of(value=w.FieldList(w.FormField(form_of(city=w.StringField())))))
    answer = tools.call("it", {"value": [{"city": "A"}, {"city": "B"}]})
    assert (answer["status"], answer["input"]) == ("ok", {"value": [{"city": "A"}, {"city": "B"}]})


FIELDS = {
    "text": w.StringField(),
    "required text": w.StringField(validators=[v.InputRequired()]),
    "length": w.StringField(validators=[v.Length(2, 4, "Two to four.")]),
    "optional length": w.StringField(validators=[v.Optional(), v.Length(max=4)]),
    "any of": w.StringField(validators=[v.AnyOf(["a", "b"])]),
    "integer": w.IntegerField(),
    "optional integer": w.IntegerField(validators=[v.Optional()]),
    "range": w.IntegerField(validators=[v.NumberRange(1, 5)]),
    "float": w.FloatField(),
    "decimal": w.DecimalField(),
    "boolean": w.BooleanField(),
    "date": w.DateField(),
    "select": w.SelectField(choices=["a", "b"]),
    "required choices": w.SelectMultipleField(choices=["a", "b"], validators=[v.DataRequired()]),
    "group": w.FormField(type("Inner", (w.Form,), {"floor": w.IntegerField()})),
}


@pytest.mark.slow
@pytest.mark.parametrize("field", FIELDS.values(), ids=FIELDS)
def test_the_schema_allows_and_requires_what_the_form_does(offer, tools, field):
    offer(form_of(value=field))
    schema = tools.tools()[0]["inputSchema"]
    assert (tools.call("it")["status"] == "ok") == ("required" not in schema)

    @settings(max_examples=8)
    @given(from_schema(schema))
    def check(input):
        assert tools.call("it", input)["status"] == "ok"

    check()


@pytest.mark.parametrize(
    "field",
    [
        w.StringField(validators=[v.Regexp("^a")]),
        w.StringField(validators=[v.UUID()]),
        w.MonthField(),
        w.TimeField(),
    ],
)
def test_a_field_that_refuses_a_blank_is_required(offer, tools, field):
    offer(form_of(value=field))
    assert tools.tools()[0]["inputSchema"]["required"] == ["value"]


def test_a_date_range_is_stated_unless_a_function_gives_it(offer, tools):
    class Form(FlaskForm):
        day = w.DateField("Day", [v.DateRange(datetime.date(2030, 1, 1), datetime.date.today)])
        end = w.DateField("End", [v.DateRange(max=datetime.date(2031, 2, 3))])

    offer(Form)
    fields = tools.tools()[0]["inputSchema"]["properties"]
    assert fields["day"]["description"].startswith("Day. Not before 2030-01-01.")
    assert "Not after" not in fields["day"]["description"]
    assert fields["end"]["description"].startswith("End. Not after 2031-02-03.")
