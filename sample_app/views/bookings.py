"""Booking, listing and cancelling, each as a tool and as an ordinary page or form."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, login_required
from flask_wtf import FlaskForm
from pydantic import Field, StringConstraints
from werkzeug.exceptions import Conflict, HTTPException, NotFound
from wtforms import FieldList, HiddenField, StringField
from wtforms.validators import DataRequired, Length

from flask_webmcp import Fragment, InvalidInput, Result, tool

from ..travel import bookings, offers
from ..travel.bookings import Booking
from ..travel.offers import MAX_PASSENGERS
from . import flights
from .accounts import login_manager
from .forms import accepted, csrf, render_form, tidy

blueprint = Blueprint("bookings", __name__, url_prefix="/bookings")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


def describe_booking(offer_id: str, passengers: list[str]) -> str:
    offer = bookings.bookable(current_user.id, offer_id, passengers)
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
    #: Whom the form was opened for. Somebody else may be signed in by the time that it is sent.
    account = HiddenField()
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
    if not current_user.is_authenticated:
        # If the session ended while the form was open, its names wait for the person to sign in.
        if (sent := BookingForm()).is_submitted():
            session["typed"] = {
                offer_id: {"account": sent.account.data, "passengers": sent.passengers.data}
            }
        return login_manager.unauthorized()  # type: ignore[no-any-return]

    count = max(1, min(request.args.get("passengers", 1, type=int), MAX_PASSENGERS))
    typed = session.pop("typed", {}).get(offer_id)
    form = BookingForm(data=typed or {"account": current_user.id, "passengers": [""] * count})
    if form.account.data != current_user.id:
        flash("That form was opened for another account, so nothing was booked.")
        return redirect(url_for("flights.index"), 303)
    if typed and not form.is_submitted():
        flash("Nothing was booked yet. Check the names, and press Book.")

    try:
        if accepted(form):
            _book_once(offer_id, form.passengers.data)
            return redirect(url_for(".index"), 303)
        offer = bookings.with_seats(offer_id, len(form.passengers))
    except (Conflict, InvalidInput, NotFound) as refusal:
        return _refused(form, offer_id, refusal)
    held = bookings.sharing_a_flight(current_user.id, offer_id)
    return render_form("bookings/new.html", form, offer=offer, bookings=held)


def _book_once(offer_id: str, passengers: list[str]) -> None:
    """Book, unless this very booking exists, as it does for the second click of a double click."""
    try:
        booking = bookings.book(current_user.id, offer_id, passengers)
    except bookings.AlreadyBooked as refusal:
        booking = refusal.booking
        if (booking.offer_id, booking.passengers) != (offer_id, passengers):
            raise
        flash("You had booked this already, so nothing more was booked.")
    flash(f"Booking {booking.reference} is confirmed.")


def _refused(form: BookingForm, offer_id: str, refusal: HTTPException) -> ResponseReturnValue:
    """Say why, beside the person's bookings on these flights and any names that they sent."""
    offer = offers.find(offer_id)
    held = bookings.sharing_a_flight(current_user.id, offer_id)
    if offer is None or not (held or form.is_submitted()):
        raise refusal
    if not form.is_submitted():
        # This is Back after booking, and the seats that are gone may be the person's own.
        return render_template("bookings/new.html", offer=offer, bookings=held)
    context = {"form": form, "offer": offer, "bookings": held, "refusal": refusal.description}
    return render_template("bookings/new.html", **context), refusal.code or 400


# A person whose session had ended comes back here by GET after signing in. That cancels nothing.
@blueprint.route("/<reference>/cancel", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
@login_required  # type: ignore[untyped-decorator]
def cancel(reference: str) -> ResponseReturnValue:
    if accepted(FlaskForm()):
        with suppress(bookings.AlreadyCancelled):
            bookings.cancel(current_user.id, reference)
        flash(f"Booking {reference} is cancelled.")
    elif request.method == "GET":
        flash("Nothing was cancelled. To cancel a booking, press Cancel beside it.")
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
    elif page.path.startswith(url_for("bookings.new", offer_id="")):
        held = bookings.sharing_a_flight(current_user.id, page.path.rpartition("/")[2])
        changes.append(Fragment("#held", "bookings/_held.html", bookings=held))
    elif page.path == url_for("flights.index"):
        changes += flights.current_results(dict(parse_qsl(page.query)))
    return changes
