"""What every page shares: formatting, the error page and the headers."""

import datetime as dt

from flask import Blueprint, Response, make_response, render_template
from werkzeug.exceptions import HTTPException

blueprint = Blueprint("layout", __name__)


@blueprint.app_template_filter()
def dollars(amount: int) -> str:
    return f"${amount:,}"


@blueprint.app_template_filter()
def duration(minutes: int) -> str:
    return f"{minutes // 60} h {minutes % 60:02} min"


@blueprint.app_template_filter()
def day(date: dt.date) -> str:
    return f"{date:%a} {date.day} {date:%b %Y}"


@blueprint.app_errorhandler(HTTPException)
def error_page(error: HTTPException) -> Response:
    return make_response(
        render_template("error.html", error=error), error.code, error.get_headers()
    )


@blueprint.after_app_request
def allow_only_own_resources(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
    return response


@blueprint.after_app_request
def keep_pages_out_of_caches(response: Response) -> Response:
    """Make Back ask for the page again, so that it never shows bookings after signing out."""
    if response.mimetype == "text/html":
        response.cache_control.no_store = True
    return response
