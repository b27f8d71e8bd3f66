"""Booking, listing and cancelling, each as a tool and as an ordinary page or form."""

from typing import Annotated

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_required
from flask_wtf import FlaskForm
from pydantic import Field, StringConstraints
from wtforms import FieldList, StringField
from wtforms.validators import DataRequired, Length

from flask_webmcp import Fragment, Result, tool

from ..travel import bookings
from ..travel.bookings import Booking
from ..travel.offers import MAX_PASSENGERS

blueprint = Blueprint("bookings", __name__, url_prefix="/bookings")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


def describe_booking(offer_id: str, passengers: list[str]) -> str:
    offer = bookings.bookable(offer_id, len(passengers))
    itinerary = [str(flight) for flight in offer.flights]
    return _question("Book this trip?", itinerary, passengers, offer.price(len(passengers)))


@tool(
    blueprint,
    effect="consequential",
    title="Book a flight",
    scope="site",
    decorators=[login_required],
    confirm=describe_booking,
)
def book_flight(
    offer_id: Annotated[str, Field(max_length=80)],
    passengers: Annotated[list[Name], Field(min_length=1, max_length=MAX_PASSENGERS)],
) -> Result[Booking]:
    """Book an offer for the signed-in person. This is a demo: nothing is charged.

    Args:
        offer_id: The id of an offer from search_flights.
        passengers: The full name of each passenger.
    """
    booking = bookings.book(current_user.id, offer_id, passengers)
    return Result(booking, show=_changes(booking))


def describe_cancellation(reference: str) -> str:
    booking = bookings.cancellable(current_user.id, reference)
    question = f"Cancel booking {booking.reference}?"
    return _question(question, booking.itinerary, booking.passengers, booking.total_usd)


@tool(
    blueprint,
    effect="consequential",
    title="Cancel a booking",
    scope="site",
    decorators=[login_required],
    confirm=describe_cancellation,
)
def cancel_booking(reference: Annotated[str, Field(max_length=20)]) -> Result[Booking]:
    """Cancel one of the signed-in person's bookings, and give up its seats.

    Args:
        reference: The booking's reference, from list_bookings.
    """
    booking = bookings.cancel(current_user.id, reference)
    return Result(booking, show=_changes(booking))


# Visitors share the demo account, so the names in its bookings are other people's text.
@tool(
    blueprint,
    effect="read_only",
    title="List bookings",
    scope="site",
    decorators=[login_required],
    untrusted_content=True,
)
def list_bookings() -> Result[list[Booking]]:
    """List the signed-in person's bookings, the newest first."""
    owned = bookings.owned_by(current_user.id)
    return Result(owned) if owned else Result.empty("There are no bookings yet.")


class BookingForm(FlaskForm):  # type: ignore[misc]
    passengers = FieldList(
        StringField(validators=[DataRequired(), Length(max=80)]),
        min_entries=1,
        max_entries=MAX_PASSENGERS,
    )


@blueprint.get("/")
@login_required  # type: ignore[untyped-decorator]
def index() -> ResponseReturnValue:
    return render_template("bookings/index.html", bookings=bookings.owned_by(current_user.id))


@blueprint.route("/new/<offer_id>", methods=["GET", "POST"])
@login_required  # type: ignore[untyped-decorator]
def new(offer_id: str) -> ResponseReturnValue:
    count = min(request.args.get("passengers", 1, type=int), MAX_PASSENGERS)
    form = BookingForm(passengers=[""] * max(count, 1))
    if form.validate_on_submit():
        names = [name.strip() for name in form.passengers.data]
        booking = bookings.book(current_user.id, offer_id, names)
        flash(f"Booking {booking.reference} is confirmed.")
        return redirect(url_for(".index"), 303)
    offer = bookings.bookable(offer_id, len(form.passengers))
    return render_template("bookings/new.html", form=form, offer=offer)


@blueprint.post("/<reference>/cancel")
@login_required  # type: ignore[untyped-decorator]
def cancel(reference: str) -> ResponseReturnValue:
    booking = bookings.cancel(current_user.id, reference)
    flash(f"Booking {booking.reference} is cancelled.")
    return redirect(url_for(".index"), 303)


def _question(question: str, itinerary: list[str], passengers: list[str], total: int) -> str:
    # The agent wrote the names. Last and on one line, they cannot hide the total or pose as one.
    names = " ".join(", ".join(passengers).split())
    summary = f"Total: ${total:,}\nPassengers ({len(passengers)}): {names}"
    return "\n\n".join([question, *itinerary, summary])


def _changes(booking: Booking) -> list[Fragment]:
    return [
        Fragment("#notices", "bookings/_notice.html", booking=booking),
        Fragment("#bookings", "bookings/_list.html", bookings=bookings.owned_by(current_user.id)),
    ]
