"""Flight status: an annotated GET form that an agent may submit by itself."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from wtforms import DateField, Form, StringField, ValidationError
from wtforms.validators import InputRequired, Length

from flask_webmcp import Result, set_result

from ..travel import places, timetable
from ..travel.timetable import Flight
from .answers import FlightStatus
from .forms import DATE_HINT

blueprint = Blueprint("status", __name__)


def _known_place(form: Form, field: StringField) -> None:
    if field.errors:
        return
    try:
        places.resolve(field.data or "")
    except ValueError as error:
        raise ValidationError(str(error)) from error


class StatusForm(Form):
    origin = StringField("From", [InputRequired(), Length(max=80), _known_place])
    destination = StringField("To", [InputRequired(), Length(max=80), _known_place])
    date = DateField("Date", [InputRequired()], invalid_value_message=DATE_HINT)
    flight_number = StringField("Flight number (optional)", default="")

    def validate_date(self, field: DateField) -> None:
        if field.data and abs(field.data - timetable.now().date()).days > timetable.DAYS_ON_SALE:
            raise ValidationError("Give a day within 18 months of today.")


@blueprint.get("/status")
def index() -> ResponseReturnValue:
    form = StatusForm(request.args)
    flights = None
    if request.args and form.validate():
        flights = _look_up(form)
        statuses = [FlightStatus.of(flight) for flight in flights]
        set_result(statuses or Result.empty("No such flight on that route and day."))
    return render_template("status.html", form=form, flights=flights), 400 if form.errors else 200


def _look_up(form: StatusForm) -> list[Flight]:
    origin = places.resolve(form.data["origin"])
    destination = places.resolve(form.data["destination"])
    flights = timetable.between(origin, destination, form.data["date"])
    if number := timetable.normalize_number(form.data["flight_number"]):
        flights = [flight for flight in flights if flight.number == number]
    return sorted(flights, key=lambda flight: flight.departs)
