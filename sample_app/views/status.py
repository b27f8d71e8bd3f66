"""Flight status: an annotated GET form that an agent may submit by itself."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from wtforms import DateField, Form, StringField
from wtforms.validators import InputRequired, Length

from flask_webmcp import InvalidInput, Result, set_result

from ..travel import places, timetable
from ..travel.timetable import Flight
from .answers import FlightStatus

blueprint = Blueprint("status", __name__)


class StatusForm(Form):
    origin = StringField("From", [InputRequired(), Length(max=80)])
    destination = StringField("To", [InputRequired(), Length(max=80)])
    date = DateField("Date", [InputRequired()])
    flight_number = StringField("Flight number (optional)", default="")


@blueprint.get("/status")
def index() -> ResponseReturnValue:
    form = StatusForm(request.args)
    flights = None
    if request.args and form.validate():
        try:
            flights = _look_up(form)
        except InvalidInput as error:
            form[str(error.field)].errors = [str(error.description)]
        else:
            statuses = [FlightStatus.of(flight) for flight in flights]
            set_result(statuses or Result.empty("No such flight on that route and day."))
    return render_template("status.html", form=form, flights=flights), 400 if form.errors else 200


def _look_up(form: StatusForm) -> list[Flight]:
    origin = places.resolve(form.data["origin"], "origin")
    destination = places.resolve(form.data["destination"], "destination")
    if abs(form.data["date"] - timetable.now().date()).days > timetable.DAYS_ON_SALE:
        raise InvalidInput("Give a day within 18 months of today.", field="date")
    number = form.data["flight_number"].replace(" ", "").upper()
    flights = timetable.between(origin, destination, form.data["date"])
    return sorted((f for f in flights if number in ("", f.number)), key=lambda f: f.departs)
