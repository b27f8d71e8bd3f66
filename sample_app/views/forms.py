"""What the forms share: above all, a kind answer when a page's CSRF token has expired.

``CSRFProtect`` refuses such a request before the view runs, and what was typed is lost. So the
views of the forms are marked ``csrf.exempt`` and call :func:`accepted`, where ``FlaskForm``
checks the same token. ``CSRFProtect`` guards every other route, including those of the tools.
"""

from typing import Any

from flask import flash, render_template
from flask_wtf import CSRFProtect, FlaskForm

csrf = CSRFProtect()

DATE_HINT = "Give a real date, with a four-digit year."
FLIGHT_NUMBER_HINT = "We have no such flight. Our numbers are AL, MG, QL or TN, then 100 to 999."


def accepted(form: FlaskForm) -> bool:
    """Return whether the form was sent, with valid fields and a valid CSRF token.

    For a form that is only a button, pass a plain ``FlaskForm()``.
    """
    valid: bool = form.validate_on_submit()
    if "csrf_token" in form.errors:
        flash("The page had expired, so nothing was done. Please try again.")
    return valid


def render_form(template: str, form: FlaskForm, **context: Any) -> tuple[str, int]:
    """Render a form's page, which is a 400 if its CSRF token was refused."""
    code = 400 if "csrf_token" in form.errors else 200
    return render_template(template, form=form, **context), code


def tidy(text: str | None) -> str:
    """Remove spaces around the text, and count a line break as one character, as browsers do."""
    return (text or "").replace("\r\n", "\n").strip()
