"""Special assistance: an annotated WTForms form that an agent fills in and a person submits."""

import datetime as dt

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from wtforms import (
    DateField,
    SelectChoice,
    SelectField,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.validators import DataRequired, InputRequired, Length, Regexp

from flask_webmcp import set_result

from .. import database

blueprint = Blueprint("assistance", __name__)


class AssistanceForm(FlaskForm):  # type: ignore[misc]
    passenger = StringField("Passenger's full name", [DataRequired(), Length(max=80)])
    flight_number = StringField(
        "Flight number",
        [InputRequired(), Regexp(r"[A-Za-z]{2} ?[0-9]{3}\Z", message="Write it like AL212.")],
        description="Two letters and three digits, like AL212.",
    )
    date = DateField("Day of the flight", [InputRequired()])
    need = SelectField(
        "Help needed",
        [InputRequired()],
        choices=[
            SelectChoice("wheelchair", "A wheelchair"),
            SelectChoice("sight", "Help for sight loss"),
            SelectChoice("hearing", "Help for hearing loss"),
            SelectChoice("assistance_dog", "Room for an assistance dog"),
            SelectChoice("other", "Something else"),
        ],
    )
    details = TextAreaField(
        "Details (optional)",
        [Length(max=500)],
        description="Anything that the crew should know.",
        default="",
    )

    def validate_date(self, field: DateField) -> None:
        # Yesterday here may still be today at the airport.
        if field.data and field.data < dt.date.today() - dt.timedelta(days=1):
            raise ValidationError("That day has passed.")


@blueprint.route("/assistance", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    form = AssistanceForm()
    if not form.validate_on_submit():
        return render_template("assistance.html", form=form)
    reference = database.new_reference()
    database.connection().execute(
        "INSERT INTO assistance_requests (reference, passenger, flight_number, date, need, details)"
        " VALUES (:reference, :passenger, :flight_number, :date, :need, :details)",
        {**form.data, "reference": reference, "date": str(form.date.data)},
    )
    flash(f"We have your request. Its reference is {reference}.")
    set_result({"reference": reference})
    return redirect(url_for(".index"), 303)
