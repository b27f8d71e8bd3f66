"""Booking, listing and cancelling, each as a tool and as an ordinary page or form."""

import secrets
from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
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
from . import flights
from .accounts import login_manager
from .forms import accepted, csrf, render_form, tidy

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
    """Book an offer that search_flights has returned. This is a demo: nothing is charged.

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
        StringField(validators=[DataRequired(), Length(max=80)], filters=[tidy]),
        min_entries=1,
        max_entries=MAX_PASSENGERS,
    )


@blueprint.get("/")
@login_required  # type: ignore[untyped-decorator]
def index() -> ResponseReturnValue:
    return render_template("bookings/index.html", bookings=bookings.owned_by(current_user.id))


@blueprint.route("/new/<offer_id>", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
def new(offer_id: str) -> ResponseReturnValue:
    count = max(1, min(request.args.get("passengers", 1, type=int), MAX_PASSENGERS))
    form = BookingForm(passengers=session.pop("typed", {}).get(offer_id, [""] * count))
    if not current_user.is_authenticated:
        # If the session ended while the form was open, its names wait for the person to sign in.
        if form.is_submitted():
            session["typed"] = {offer_id: form.passengers.data}
        return login_manager.unauthorized()  # type: ignore[no-any-return]

    # The key tells a form that is sent again from a new one. It is in the address because Back
    # loads the page afresh, which would put a new key in a hidden field.
    key = request.args.get("key")
    if accepted(form):
        booking = bookings.book(current_user.id, offer_id, form.passengers.data, key)
        flash(f"Booking {booking.reference} is confirmed.")
        return redirect(url_for(".index"), 303)
    offer = bookings.bookable(offer_id, len(form.passengers))
    if not key and not form.is_submitted():
        key = secrets.token_urlsafe(8)
        return redirect(url_for(".new", offer_id=offer_id, passengers=count, key=key))
    return render_form("bookings/new.html", form, offer=offer)


# A person whose session had ended comes back here by GET after signing in. That cancels nothing.
@blueprint.route("/<reference>/cancel", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
@login_required  # type: ignore[untyped-decorator]
def cancel(reference: str) -> ResponseReturnValue:
    if accepted(FlaskForm()):
        with suppress(bookings.AlreadyCancelled):
            bookings.cancel(current_user.id, reference)
        flash(f"Booking {reference} is cancelled.")
    return redirect(url_for(".index"), 303)


def _question(question: str, itinerary: list[str], passengers: list[str], total: int) -> str:
    # The agent wrote the names. Last and on one line, they cannot hide the total or pose as one.
    names = " ".join(", ".join(passengers).split())
    summary = f"Total: ${total:,}\nPassengers ({len(passengers)}): {names}"
    return "\n\n".join([question, *itinerary, summary])


def _changes(booking: Booking) -> list[Fragment]:
    """Return a notice, and whatever else the booking changes on the person's open page."""
    changes = [Fragment("#notices", "bookings/_notice.html", booking=booking)]
    page = urlsplit(request.referrer or "")
    if page.path == url_for("bookings.index"):
        owned = bookings.owned_by(current_user.id)
        changes.append(Fragment("#bookings", "bookings/_list.html", bookings=owned))
    elif page.path == url_for("flights.index"):
        changes += flights.current_results(dict(parse_qsl(page.query)))
    return changes
