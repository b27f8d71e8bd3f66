"""Flight status: an annotated GET form that an agent may submit by itself."""

import math
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from wtforms import DateField, Form, IntegerField, StringField, ValidationError
from wtforms.validators import InputRequired, Length, NumberRange, Optional

from flask_webmcp import Result, set_result

from ..travel import places, timetable
from .answers import FlightStatus
from .forms import DATE_HINT, FLIGHT_NUMBER_HINT, tidy

blueprint = Blueprint("status", __name__)

# This many keep an answer within the 1,500 characters that Chrome recommends.
_PER_PAGE = 6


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
    flight_number = StringField(
        "Flight number (optional)", [Optional()], filters=[tidy, timetable.normalize_number]
    )
    page = IntegerField("Page", [Optional(), NumberRange(min=1)])

    def validate_flight_number(self, field: StringField) -> None:
        prefixes = ("", *timetable.AIRLINES)
        if not any(timetable.is_flight_number(f"{prefix}{field.data}") for prefix in prefixes):
            raise ValidationError(FLIGHT_NUMBER_HINT)

    def validate_date(self, field: DateField) -> None:
        if field.data and abs(field.data - timetable.now().date()).days > timetable.DAYS_ON_SALE:
            raise ValidationError("Give a day within 18 months of today.")


@blueprint.get("/status")
def index() -> ResponseReturnValue:
    form = StatusForm(request.args)
    is_asked = any(request.args.get(field.name) for field in form)
    found = _look_up(form) if is_asked and form.validate() else {}
    return render_template("status.html", form=form, **found), 400 if form.errors else 200


def _look_up(form: StatusForm) -> dict[str, Any]:
    """Answer an agent, and return the same page of flights for the template."""
    origin = places.resolve(form.data["origin"])
    destination = places.resolve(form.data["destination"])
    flights = timetable.between(origin, destination, form.data["date"])
    flights = [flight for flight in flights if flight.number.endswith(form.data["flight_number"])]
    flights.sort(key=lambda flight: flight.departs)
    pages = math.ceil(len(flights) / _PER_PAGE)
    page = min(form.data["page"] or 1, pages)
    shown = flights[(page - 1) * _PER_PAGE : page * _PER_PAGE]

    route = f"{origin} to {destination}"
    if shown:
        more = f" For more, repeat with page={page + 1}." if page < pages else ""
        statuses = [FlightStatus.of(flight) for flight in shown]
        set_result(Result(statuses, f"{route}. Page {page} of {pages}.{more}"))
    else:
        set_result(Result.empty(f"No such flight from {route} on that day."))
    return {"route": route, "flights": shown, "total": len(flights), "page": page, "pages": pages}
