"""Special assistance: an annotated WTForms form that an agent fills in and a person submits."""

from typing import Any

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from wtforms import (
    DateField,
    RadioField,
    SelectChoice,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.validators import DataRequired, InputRequired, Length

from flask_webmcp import set_result

from .. import database
from ..travel import timetable
from .forms import DATE_HINT, FLIGHT_NUMBER_HINT, accepted, csrf, render_form, tidy

blueprint = Blueprint("assistance", __name__)


class AssistanceForm(FlaskForm):  # type: ignore[misc]
    passenger = StringField(
        "Passenger's full name", [DataRequired(), Length(max=80)], filters=[tidy]
    )
    flight_number = StringField(
        "Flight number",
        [InputRequired()],
        filters=[tidy, timetable.normalize_number],
        description="Two letters and three digits, like AL212.",
    )
    date = DateField("Day of the flight", [InputRequired()], invalid_value_message=DATE_HINT)
    need = RadioField(
        "Help needed",
        [InputRequired("Choose the kind of help.")],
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
        filters=[tidy],
    )

    def validate_flight_number(self, field: StringField) -> None:
        if not timetable.is_flight_number(field.data or ""):
            raise ValidationError(FLIGHT_NUMBER_HINT)

    def validate_date(self, field: DateField) -> None:
        try:
            if field.data:
                timetable.check_on_sale(field.data)
        except ValueError as error:
            raise ValidationError(str(error)) from error


@blueprint.route("/assistance", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
def index() -> ResponseReturnValue:
    form = AssistanceForm()
    if not accepted(form):
        return render_form("assistance.html", form)
    reference = _save({**form.data, "date": str(form.date.data)})
    flash(f"We have your request. Its reference is {reference}.")
    set_result({"reference": reference})
    return redirect(url_for(".index"), 303)


def _save(values: dict[str, Any]) -> str:
    """Store a request and return its reference. The same request sent twice is stored once."""
    with database.transaction() as db:
        earlier = db.execute(
            "SELECT reference FROM assistance_requests"
            " WHERE (passenger, flight_number, date, need, details)"
            " = (:passenger, :flight_number, :date, :need, :details)",
            values,
        ).fetchone()
        if earlier:
            return str(earlier["reference"])
        reference = database.new_reference()
        db.execute(
            "INSERT INTO assistance_requests"
            " (reference, passenger, flight_number, date, need, details)"
            " VALUES (:reference, :passenger, :flight_number, :date, :need, :details)",
            {**values, "reference": reference},
        )
        return reference
