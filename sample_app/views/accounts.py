"""Signing up, in and out. These are not tools: a password should never pass through an agent."""

from flask import Blueprint, flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, current_user, login_user, logout_user
from flask_wtf import FlaskForm
from wtforms import PasswordField, StringField, ValidationError
from wtforms.validators import InputRequired, Length

from .. import spelling, users
from .forms import accepted, csrf, render_form, tidy
from .redirects import back_to

blueprint = Blueprint("accounts", __name__)

login_manager = LoginManager()
login_manager.login_view = "accounts.sign_in"
login_manager.login_message = "Sign in to book flights and to see your bookings."
login_manager.user_loader(lambda user_id: users.get_signed_in(user_id, session.get("sign_in", "")))


class SignInForm(FlaskForm):  # type: ignore[misc]
    username = StringField("Username", [InputRequired()], filters=[tidy])
    password = PasswordField("Password", [InputRequired()])


class SignUpForm(FlaskForm):  # type: ignore[misc]
    username = StringField(
        "Username",
        [InputRequired(), Length(2, 30)],
        filters=[tidy],
        description="2 to 30 letters, digits, dots or dashes.",
    )
    password = PasswordField(
        "Password", [InputRequired(), Length(8, 200)], description="At least 8 characters."
    )

    def validate_username(self, field: StringField) -> None:
        name = spelling.caseless(field.data or "")
        if not name or not all(spelling.is_letter_or_digit(each) or each in "._-" for each in name):
            raise ValidationError("Use only letters, digits, dots and dashes.")


@blueprint.route("/sign-in", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    if accepted(form):
        if user := users.authenticate(form.data["username"], form.data["password"]):
            _start_session(user)
        else:
            form.password.errors = ["The username or the password is wrong."]
    if current_user.is_authenticated and not form.errors:
        return back_to(request.args.get("next"))
    return render_form(
        "accounts/sign_in.html",
        form,
        demo=(users.DEMO_NAME, users.DEMO_PASSWORD),
        # An agent's search changes the address, so the link here could not say where to return.
        next=request.args.get("next") or request.referrer or url_for("flights.index"),
    )


@blueprint.route("/sign-up", methods=["GET", "POST"])
@csrf.exempt  # type: ignore[untyped-decorator]
def sign_up() -> ResponseReturnValue:
    form = SignUpForm()
    if accepted(form):
        name, password = form.data["username"], form.data["password"]
        # The second click of a double click finds the account that the first one made.
        if user := users.create(name, password) or users.authenticate(name, password):
            _start_session(user)
            return back_to(request.args.get("next"))
        form.username.errors = ["That username is taken."]
    return render_form("accounts/sign_up.html", form)


@blueprint.post("/sign-out")
@csrf.exempt  # type: ignore[untyped-decorator]
def sign_out() -> ResponseReturnValue:
    # A page's token expires, but the browser also says which site the page is from.
    is_from_here = request.origin == request.host_url.removesuffix("/")
    if current_user.is_authenticated and not is_from_here and not accepted(FlaskForm()):
        return back_to(request.referrer)
    _end_session()
    flash("You are signed out.")
    return redirect(url_for("flights.index"), 303)


def _start_session(user: users.User) -> None:
    _end_session()
    login_user(user)
    session["sign_in"] = users.start_sign_in(user.id)


def _end_session() -> None:
    if current_user.is_authenticated:
        users.end_sign_in(current_user.id, session.pop("sign_in", ""))
        logout_user()
