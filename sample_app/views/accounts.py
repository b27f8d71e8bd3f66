"""Signing up, in and out. These are not tools: a password should never pass through an agent."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, current_user, login_user, logout_user
from flask_wtf import FlaskForm
from wtforms import PasswordField, StringField
from wtforms.validators import InputRequired, Length, Regexp

from .. import users
from .redirects import back_to

blueprint = Blueprint("accounts", __name__)

login_manager = LoginManager()
login_manager.login_view = "accounts.sign_in"
login_manager.login_message = "Sign in to book flights and to see your bookings."
login_manager.user_loader(users.get)


class SignInForm(FlaskForm):  # type: ignore[misc]
    username = StringField("Username", [InputRequired()])
    password = PasswordField("Password", [InputRequired()])


class SignUpForm(FlaskForm):  # type: ignore[misc]
    username = StringField(
        "Username",
        [
            InputRequired(),
            Length(3, 30),
            Regexp(r"[\w.-]+\Z", message="Use only letters, digits, dots and dashes."),
        ],
        description="3 to 30 letters, digits, dots or dashes.",
    )
    password = PasswordField(
        "Password", [InputRequired(), Length(8, 200)], description="At least 8 characters."
    )


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    form = SignInForm()
    if form.validate_on_submit():
        if user := users.authenticate(form.data["username"].strip(), form.data["password"]):
            login_user(user)
        else:
            form.password.errors = ["The username or the password is wrong."]
    if current_user.is_authenticated and not form.errors:
        return back_to(request.args.get("next"))
    return render_template(
        "accounts/sign_in.html",
        form=form,
        demo=(users.DEMO_NAME, users.DEMO_PASSWORD),
        # An agent's search changes the address, so the link here could not say where to return.
        next=request.args.get("next") or request.referrer or url_for("flights.index"),
    )


@blueprint.route("/sign-up", methods=["GET", "POST"])
def sign_up() -> ResponseReturnValue:
    form = SignUpForm()
    if form.validate_on_submit():
        if user := users.create(form.data["username"], form.data["password"]):
            login_user(user)
            return back_to(request.args.get("next"))
        form.username.errors = ["That username is taken."]
    return render_template("accounts/sign_up.html", form=form)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    logout_user()
    flash("You are signed out.")
    return redirect(url_for("flights.index"), 303)
