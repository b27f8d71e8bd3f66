"""A WTForms field reads back what the agent gave, and keeps exactly what the agent left alone."""

import datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest
import wtforms as w
from flask import request
from flask_babel import Babel
from flask_wtf import FlaskForm
from hypothesis import given, settings
from hypothesis import strategies as st
from wtforms import validators as v

from tests.support import FORM, html

pytestmark = pytest.mark.filterwarnings("ignore:Passing SelectField choices:DeprecationWarning")


@pytest.fixture
def record(app, offer):
    """``record(field, value)`` exposes the edit of a record whose ``value`` this field shows."""
    Babel(app)

    def record(field, value=None, template=FORM, locale="de_DE", **options):
        meta = type("Meta", (), {"locales": [locale]})
        form_class = type(
            "Form", (FlaskForm,), {"name": w.StringField(), "value": field, "Meta": meta}
        )
        stored = SimpleNamespace(name="", value=value)

        def view():
            if (form := form_class(obj=stored)).validate_on_submit():
                form.populate_obj(stored)
                return "", 204
            return html(template, form=form)

        offer(view, effect="write", form=form_class, **{"edit": "page" not in options, **options})
        return stored

    return record


DECIMALS = st.decimals(-(10**9), 10**9, places=4)
MINUTES = st.times().map(lambda time: time.replace(second=0, microsecond=0))
SECONDS = st.datetimes().map(lambda moment: moment.replace(microsecond=0, fold=0))
LETTERS = st.text(st.characters(exclude_categories=["Cc", "Cs"]))
CHOICES = [("a", "b"), ("b", "a"), (" c&", "<C>")]
FIELDS = {
    "text": (w.StringField(), LETTERS),
    "textarea": (w.TextAreaField(), st.lists(LETTERS).map("\r\n".join)),
    "integer": (w.IntegerField(), st.integers(-(2**53) + 1, 2**53 - 1)),
    "float": (w.FloatField(), st.floats(allow_nan=False, allow_infinity=False)),
    "decimal": (w.DecimalField(), DECIMALS),
    "local decimal": (w.DecimalField(use_locale=True), DECIMALS),
    "boolean": (w.BooleanField(), st.booleans()),
    "date": (w.DateField(), st.dates(datetime.date(1000, 1, 1))),
    "local date": (w.DateField(format="%d.%m.%Y"), st.dates(datetime.date(1000, 1, 1))),
    "time": (w.TimeField(), MINUTES),
    "time, two formats": (
        w.TimeField(format=["%H:%M", "%H:%M:%S"]),
        SECONDS.map(datetime.datetime.time),
    ),
    "datetime": (w.DateTimeLocalField(), SECONDS),
    "select": (w.SelectField(choices=CHOICES), st.sampled_from(list(dict(CHOICES)))),
    "radio": (w.RadioField(choices=lambda: CHOICES), st.sampled_from(list(dict(CHOICES)))),
    "several": (
        w.SelectMultipleField(choices=["1", "2"], coerce=int),
        st.sampled_from([[], [2], [1, 2]]),
    ),
    "list": (
        w.FieldList(w.DecimalField(use_locale=True)),
        st.lists(DECIMALS, min_size=1, max_size=3),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"page": False}], ids=["page", "no page"])
@pytest.mark.parametrize(("field", "values"), FIELDS.values(), ids=FIELDS)
def test_each_field_reads_back_what_was_given_and_then_keeps_it(
    record, tools, field, values, options
):
    stored = record(field, **options)

    @settings(max_examples=10)
    @given(values)
    def check(value):
        answer = tools.call("it", {"name": "", "value": value})
        assert (answer["status"], stored.value) == ("ok", value), answer
        if not options:
            answer = tools.call("it", {"name": "New"})
            assert (answer["status"], stored.value) == ("ok", value), answer

    check()


@pytest.mark.parametrize("locale", ["de_DE", "en_US", "fr_FR", "ar_EG"])
@pytest.mark.parametrize("options", [{}, {"page": False}], ids=["page", "no page"])
def test_a_price_in_any_locale(record, tools, locale, options):
    stored = record(w.DecimalField(use_locale=True), locale=locale, **options)
    assert tools.call("it", {"name": "", "value": 19.99})["status"] == "ok"
    assert stored.value == Decimal("19.99")


BY_HAND = '<form method="post">{{ form.csrf_token }}{{ form.name }}<input name="value" %s></form>'
MOMENT = datetime.datetime(2030, 4, 3, 10, 30, 15)
BY_THE_MINUTE = "%Y-%m-%dT%H:%M"


@pytest.mark.parametrize(
    ("field", "value", "template"),
    [
        (w.DecimalField(), Decimal("51.507351"), FORM),
        (w.DecimalField(places=0), Decimal("51.507351"), FORM),
        (w.FloatField(), 51.507351, BY_HAND % 'value="{{ form.value.data | round(2) }}"'),
        (
            w.DateTimeLocalField(),
            MOMENT,
            BY_HAND % 'type="datetime-local" value="2030-04-03T10:30"',
        ),
        (w.DateTimeLocalField(validators=[v.DataRequired()], format=BY_THE_MINUTE), MOMENT, FORM),
        (w.TimeField(validators=[v.DataRequired()]), MOMENT.time(), FORM),
        (w.DateField(validators=[v.DataRequired()]), MOMENT, FORM),
    ],
)
def test_what_the_page_rounds_stays_exact(record, tools, field, value, template):
    stored = record(field, value, template)
    assert (tools.call("it", {"name": "New"})["status"], stored.value) == ("ok", value)


def test_what_the_form_cannot_hold_is_never_rounded_unasked(record, tools):
    stored = record(w.TimeField(), MOMENT.time())
    answer = tools.call("it", {"name": "New"})
    assert ("round its current value to 10:30" in answer["fields"]["value"], stored.name) == (
        True,
        "",
    )
    assert tools.call("it", {"name": "New", "value": "10:30"})["status"] == "ok"


def test_a_value_that_the_template_sets_on_purpose_is_sent(record, tools):
    stored = record(w.DecimalField(), Decimal("51.5"), BY_HAND % 'value="0"')
    assert (tools.call("it", {"name": "New"})["status"], stored.value) == ("ok", 0)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (w.DateField(validators=[v.Optional()]), MOMENT.date()),
        (w.IntegerField(validators=[v.Optional()], default=1), 3),
        (w.DecimalField(validators=[v.Optional()], use_locale=True), Decimal(3)),
        (w.StringField(validators=[v.Optional(), v.Length(min=3)]), "abc"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"page": False}], ids=["page", "no page"])
def test_an_empty_text_clears_an_optional_field(record, tools, field, value, options):
    stored = record(field, value, **options)
    answer = tools.call("it", {"name": 12.5, "value": ""})
    assert answer == {"status": "ok", "input": {"name": "12.5", "value": ""}}
    assert (stored.name, stored.value or None) == ("12.5", None)


def test_a_list_that_is_left_alone_is_sent_whole(app, record, tools):
    sent = []
    app.before_request(lambda: sent.append(request.form.to_dict()))
    record(w.FieldList(w.StringField()), ["a", "b"])
    tools.call("it", {"name": "New"})
    assert (sent[-1]["value-0"], sent[-1]["value-1"]) == ("a", "b")
