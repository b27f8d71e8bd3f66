"""The search page, and the tools that search for an agent while the page follows."""

import datetime as dt
from typing import Annotated, Any

from flask import Blueprint, abort, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field, ValidationError

from flask_webmcp import Fragment, InvalidInput, Result, Unavailable, tool

from ..travel import places, search, timetable
from ..travel.search import Found, Search
from ..travel.suppliers import SCENARIOS
from .answers import AirportMatch, OfferPage
from .redirects import back_to

blueprint = Blueprint("flights", __name__)

# What a person is told of a value of the wrong kind. An agent is told by the extension.
_HINTS = {
    "origin": "Give a city or an airport, in at most 80 characters.",
    "destination": "Give a city or an airport, in at most 80 characters.",
    "date": "Give a real date, with a four-digit year.",
    "return_date": "Give a real date, with a four-digit year.",
    "passengers": "Give a number from 1 to 9.",
    "max_price": "Give a whole number of dollars, 1 or more.",
    "page": "There is no such page.",
    "per_page": "Give a number from 1 to 20.",
}


@tool(blueprint, effect="read_only", title="Search flights")
def search_flights(query: Search) -> Result[OfferPage]:
    """Search one-way or return flights, and show the offers on the page.

    Times are local, and prices are totals for all passengers. Give an offer's id to book_flight.
    The airports are real, but the flights are invented.
    """
    found = _run(query)
    # An outage can take away a page that was there a moment ago, which is not the agent's mistake.
    if found.offers and query.page > found.pages and not found.missing_suppliers:
        raise InvalidInput(f"The last page is {found.pages}.", field="page")
    values = query.model_dump(mode="json", exclude_none=True) | {"page": found.page}
    page: dict[str, Any] = {
        "url": url_for(".index", **values),
        "show": [
            Fragment("#search-fields", "flights/_fields.html", values=values, errors={}),
            Fragment("#summary", "flights/_summary.html", found=found),
            Fragment("#results", "flights/_results.html", found=found, values=values),
        ],
    }

    notes = []
    if not found.offers:
        notes.append(f"No flights found. {found.advice}")
    elif query.page > found.pages:
        notes.append(f"This is page {found.page}, which is now the last.")
    elif query.page < found.pages:
        notes.append(f"For more, repeat with page={query.page + 1}.")
    if found.missing_suppliers:
        notes.append(f"{' and '.join(found.missing_suppliers)} is down, so flights are missing.")
        return Result.partial(OfferPage.of(found), " ".join(notes), **page)
    if not found.offers:
        return Result.empty(" ".join(notes), **page)
    return Result(OfferPage.of(found), message=" ".join(notes) or None, **page)


@tool(blueprint, effect="read_only", title="Find airports")
def find_airports(
    query: Annotated[str, Field(min_length=1, max_length=80, examples=["Portland"])],
) -> Result[list[AirportMatch]]:
    """Find airports and their codes, the likeliest first.

    Args:
        query: A city, region, country, airport name or code.
    """
    airports = places.airports_like(query)
    if not airports:
        return Result.empty("That place is unknown to us. Try its English name, or a city nearby.")
    shown = [AirportMatch(a.code, a.name, a.city, a.region, a.country) for a in airports[:8]]
    if len(shown) < len(airports):
        return Result(shown, message=f"The first 8 of {len(airports)}. Add words to narrow it.")
    return Result(shown)


@blueprint.get("/")
def index() -> ResponseReturnValue:
    values = {name: value for name in Search.model_fields if (value := request.args.get(name))}
    if not values:
        return _page(values)
    try:
        return _page(values, found=_run(Search.model_validate({"per_page": 10, **values})))
    except ValidationError as error:
        return _page(values, _in_plain_words(error)), 400
    except Unavailable as error:
        return _page(values, outage=error.description), 503


@blueprint.post("/suppliers")
def switch_suppliers() -> ResponseReturnValue:
    """The demo switch. It lives in the session, so it affects only whoever flips it."""
    if request.form["scenario"] not in SCENARIOS:
        abort(400, "The switch has no such position.")
    session["scenario"] = request.form["scenario"]
    return back_to(request.referrer)


@blueprint.context_processor
def _choices() -> dict[str, Any]:
    return {
        "airlines": [(name, name) for name in timetable.AIRLINES.values()],
        "scenarios": SCENARIOS,
        "next_month": dt.date.today() + dt.timedelta(days=31),
    }


def _run(query: Search) -> Found:
    return search.run(query, SCENARIOS[session.get("scenario", "ok")].suppliers)


def _in_plain_words(error: ValidationError) -> dict[str, str]:
    """Return a message for each field at fault: our validator's own, or else the field's hint."""
    messages = {}
    for fault in error.errors():
        field = str(fault["loc"][0])
        if fault["type"] == "value_error":
            messages[field] = str(fault["ctx"]["error"])
        else:
            messages[field] = _HINTS.get(field, "Choose one from the list.")
    return messages


def _page(values: dict[str, str], errors: dict[str, str] | None = None, **context: Any) -> str:
    return render_template("flights/index.html", values=values, errors=errors or {}, **context)
