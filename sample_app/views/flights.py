"""The search page, and the tools that search for an agent while the page follows."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from pydantic import Field, ValidationError

from flask_webmcp import Fragment, InvalidInput, Result, Unavailable, tool

from ..travel import places, search, timetable
from ..travel.search import Found, Search
from ..travel.suppliers import SCENARIOS
from .answers import AirportMatch, OfferPage
from .forms import DATE_HINT, accepted, csrf
from .redirects import back_to

blueprint = Blueprint("flights", __name__)

# A page has room for more offers than an agent's answer has.
_PER_PAGE = 10

# What a person is told of a value of the wrong kind. An agent is told by the extension.
_HINTS = {
    "origin": "Give a city or an airport, in at most 80 characters.",
    "destination": "Give a city or an airport, in at most 80 characters.",
    "date": DATE_HINT,
    "return_date": DATE_HINT,
    "passengers": "Give a number from 1 to 9.",
    "max_price": "Give a whole number of dollars, 1 or more.",
    "page": "There is no such page.",
    "per_page": "Give a number from 1 to 20.",
}


@tool(blueprint, effect="read_only", title="Search flights", scope="site")
def search_flights(query: Search) -> Result[OfferPage]:
    """Search one-way or return flights, and show the offers on the page.

    Use it before book_flight, and again to narrow a search. Most searches need only origin,
    destination and date: ask for any of these that is missing. Leave out each other parameter
    unless the user asks for it. Times are local, prices are totals, and the flights are invented.
    """
    try:
        found = _run(query)
    except Unavailable as error:
        outage = error.description
        page = _show(query, outage=outage) if _is_search_page_open() else {}
        raise Unavailable(outage, retry_after=search.RETRY_AFTER, **page) from error
    # An outage can take away a page that was there a moment ago, which is not the agent's mistake.
    if found.offers and query.page > found.pages and not found.missing_suppliers:
        raise InvalidInput(f"The last page is {found.pages}.", field="page")
    page = _show(query, found=found) if _is_search_page_open() else {"navigate": _address(query)}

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


@tool(blueprint, effect="read_only", title="Find airports", scope="site")
def find_airports(
    query: Annotated[str, Field(min_length=1, max_length=80, examples=["Portland"])],
) -> Result[list[AirportMatch]]:
    """List the airports of a place, the likeliest first. Not needed before search_flights.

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
    values = _filled_in(request.args)
    if "turn_to" in request.args:
        return redirect(url_for(".index", **_with_page(values)))
    if not values or "draft" in request.args:
        return _page(values)
    try:
        return _page(values, found=_run(_read(values)))
    except ValidationError as error:
        return _page(values, errors=_in_plain_words(error)), 400
    except Unavailable as error:
        return _page(values, outage=error.description), 503


@blueprint.post("/suppliers")
@csrf.exempt  # type: ignore[untyped-decorator]
def switch_suppliers() -> ResponseReturnValue:
    """Move the demo switch. It lives in the session, so it affects only whoever moves it."""
    if request.values["scenario"] not in SCENARIOS:
        abort(400, "The switch has no such position.")
    if accepted(FlaskForm()):
        session["scenario"] = request.values["scenario"]
    # The search form comes with the switch. If it is half filled in, show it without errors.
    if values := _filled_in(request.values):
        if not values.keys() >= {"origin", "destination", "date"}:
            values["draft"] = "1"
        return redirect(url_for(".index", **_with_page(values)), 303)
    return back_to(request.referrer)


def current_results(arguments: Mapping[str, str]) -> list[Fragment]:
    """Run the search in a page's query string again, as a booking has changed its seats."""
    try:
        return _results(found=_run(_read(_filled_in(arguments))))
    except (ValidationError, Unavailable):
        return []


@blueprint.context_processor
def _choices() -> dict[str, Any]:
    return {
        "airlines": [(name, name) for name in timetable.AIRLINES.values()],
        "per_page": _PER_PAGE,
        "scenarios": SCENARIOS,
        "next_month": dt.date.today() + dt.timedelta(days=31),
    }


def _filled_in(arguments: Mapping[str, str]) -> dict[str, Any]:
    return {name: arguments[name] for name in Search.model_fields if arguments.get(name)}


def _with_page(values: dict[str, Any]) -> dict[str, Any]:
    """Add the page that the button asks for, unless the form has changed to another search.

    The button's ``turn_to`` holds the search that it was drawn for, as a query string.
    """
    with suppress(ValidationError):
        wanted = _read(_filled_in(dict(parse_qsl(request.args.get("turn_to", "")))))
        if wanted.page > 1 and _read({**values, "page": wanted.page}) == wanted:
            return {**values, "page": wanted.page}
    return values


def _read(values: dict[str, Any]) -> Search:
    return Search.model_validate({"per_page": _PER_PAGE, **values})


def _run(query: Search) -> Found:
    return search.run(query, SCENARIOS[session.get("scenario", "ok")].suppliers)


def _is_search_page_open() -> bool:
    return urlsplit(request.referrer or "").path == url_for(".index")


def _address(query: Search) -> str:
    return url_for(".index", **query.model_dump(mode="json", exclude_none=True))


def _show(query: Search, **outcome: Any) -> dict[str, Any]:
    """Return the ``url`` and ``show`` options that put an agent's search on the page."""
    values = query.model_dump(mode="json", exclude_none=True)
    return {
        "url": _address(query),
        "show": [
            Fragment("#search-fields", "flights/_fields.html", values=values, errors={}),
            Fragment("#switch", "flights/_switch.html", values=values),
            *_results(**outcome),
        ],
    }


def _results(**outcome: Any) -> list[Fragment]:
    return [
        Fragment("#summary", "flights/_summary.html", **outcome),
        Fragment("#results", "flights/_results.html", **outcome),
    ]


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


def _page(values: dict[str, Any], errors: dict[str, str] | None = None, **outcome: Any) -> str:
    return render_template("flights/index.html", values=values, errors=errors or {}, **outcome)
