"""A view's guards come before its input is judged and before the person is asked."""

import functools
import logging

import pytest
from flask import Blueprint, abort, g, request, session
from flask.views import MethodView, View
from flask_limiter import Limiter
from flask_login import current_user, login_required
from flask_wtf import FlaskForm
from pydantic import BaseModel
from wtforms import IntegerField, SelectField, StringField

from flask_webmcp import expose, expose_endpoint
from tests.support import add_login, add_page


class Amount(BaseModel):
    amount: int


class AmountForm(FlaskForm):
    amount = IntegerField("Amount")


@pytest.mark.parametrize(
    "options",
    [
        {"form": AmountForm},
        {"form": lambda: AmountForm()},
        {"form": Amount},
        {"json": Amount},
        {"query": Amount, "effect": "read_only"},
    ],
    ids=["WTForms", "function", "form", "json", "query"],
)
def test_a_visitor_with_bad_input_is_told_to_sign_in(app, offer, client, tools, options):
    add_login(app)
    offer(login_required(lambda: pytest.fail("It ran.")), **{"effect": "write", **options})
    assert tools.call("it", {"amount": "x"})["status"] == "unauthenticated"
    client.get("/login?as=someone")
    assert list(tools.call("it", {"amount": "x"})["fields"]) == ["amount"]


def test_a_decorators_limit_counts_a_call_once(app, offer, tools):
    limiter = Limiter(lambda: "all", app=app, storage_uri="memory://")
    offer(limiter.limit("1/hour")(lambda: {}), effect="write", form=AmountForm)
    assert [tools.call("it", {"amount": 1})["status"] for _ in "12"] == ["ok", "rate_limited"]


def check_member():
    if not session.get("member"):
        abort(403)


class Guard:
    """A class-based decorator that keeps a count."""

    def __init__(self, view):
        functools.update_wrapper(self, view)
        self.view, self.count = view, 0

    def __call__(self, *args, **kwargs):
        self.count += 1
        check_member()
        return self.view(*args, **kwargs)


class GuardedView(MethodView):
    def dispatch_request(self, **values):
        check_member()
        return super().dispatch_request(**values)


class KeepsItsMethod(MethodView):
    def __init__(self):
        self.actions = {"POST": self.post}

    def dispatch_request(self):
        check_member()
        return self.actions[request.method]()


def recursive(view):
    @functools.wraps(view)
    def wrapper(checked=False):
        return view() if checked else check_member() or wrapper(True)

    return wrapper


def without_wraps(view):
    def wrapper():
        check_member()
        return view()

    return wrapper


def through_partial(view):
    return functools.wraps(view)(functools.partial(lambda inner: check_member() or inner(), view))


def method_view(base, method, **members):
    return type("It", (base,), {"post": method, **members}).as_view("it")


GUARDED = {
    "dispatch_request": lambda mark: method_view(GuardedView, mark(lambda self: {})),
    "one instance": lambda mark: method_view(
        GuardedView, mark(lambda self: {}), init_every_request=False
    ),
    "kept in __init__": lambda mark: method_view(KeepsItsMethod, mark(lambda self: {})),
    "calls itself": lambda mark: recursive(mark(lambda: {})),
    "without wraps": lambda mark: without_wraps(mark(lambda: {})),
    "partial": lambda mark: through_partial(mark(lambda: {})),
}


@pytest.mark.parametrize("make", GUARDED.values(), ids=GUARDED)
def test_the_guard_comes_before_confirm(app, client, tools, make):
    asked = []
    mark = expose(
        effect="consequential", name="it", description="Go.", confirm=lambda: asked.append(1)
    )
    app.add_url_rule("/it", "it", make(mark), methods=["POST"])
    assert (tools.call("it", confirm=True)["status"], asked) == ("forbidden", [])
    with client.session_transaction() as stored:
        stored["member"] = True
    assert (tools.call("it")["status"], asked) == ("declined", [1])
    assert tools.call("it", confirm=True)["status"] == "ok"


def test_a_class_based_decorator_keeps_one_count_for_people_and_agents(offer, client, tools):
    offer(guard := Guard(lambda: {}))
    client.get("/it")
    tools.call("it")
    assert guard.count == 2


class SelfGuarded(View):
    def dispatch_request(self):
        check_member()
        return {}


@pytest.mark.parametrize(
    "view",
    [
        SelfGuarded.as_view("it"),
        Guard(lambda: {}),
        method_view(MethodView, lambda self: {}, decorators=[Guard]),
        method_view(MethodView, Guard(lambda self: {})),
        functools.cache(lambda: {}),
    ],
    ids=["View", "on a function", "View.decorators", "on a method", "C wrapper"],
)
def test_set_up_raises_where_the_guard_cannot_come_first(offer, view):
    with pytest.raises(TypeError, match=r"would run before any guard in .* Move the guard"):
        offer(view, effect="consequential", methods=["POST"], confirm=lambda: "Sure?")


def test_when_may_read_what_the_blueprint_loads(app, tools):
    shop = Blueprint("shop", __name__, url_prefix="/shop")
    shop.before_request(lambda: setattr(g, "is_open", True))
    add_page(shop)
    shop.add_url_rule("/<int:id>", "item", lambda id: [id])
    app.register_blueprint(shop)
    expose_endpoint(app, "shop.item", effect="read_only", description="Go.", when=lambda: g.is_open)
    assert tools.call("item", {"id": 1}, page="/shop/")["data"] == [1]
    assert tools.call("item", {"id": "x"}, page="/shop/")["status"] == "invalid_input"


def test_no_records_values_are_in_a_schema(app, offer, client, tools):
    class Profile(FlaskForm):
        email = StringField("Email")
        plan = SelectField("Plan", choices=["free", "gold"])
        seats = IntegerField("Seats", default=1)

    def make():
        return Profile(email=f"secret{request.view_args['id']}", plan="gold")

    add_page(app, "/posts/<int:id>")
    offer(lambda id: make().data["email"].split(), "/users/<int:id>", effect="write", form=make)
    properties = tools.tools("/posts/1")[0]["inputSchema"]["properties"]
    assert {name: p["default"] for name, p in properties.items() if "default" in p} == {"seats": 1}
    assert "secret" not in client.get("/users/1", headers={"X-WebMCP-Manifest": ""}).text
    assert tools.call("it", {"id": 2}, page="/posts/1")["data"] == ["secret2"]


def test_a_form_that_needs_a_user_is_absent_quietly(app, offer, client, tools, caplog):
    add_login(app)
    app.config["WEBMCP_INSPECTOR"] = True
    offer(lambda: {}, effect="write", form=lambda: AmountForm(amount=len(current_user.id)))
    with caplog.at_level(logging.INFO):
        assert tools.tools() == []
    assert caplog.text == ""
    assert "Its form cannot be made for this page and user" in client.get("/").text
    client.get("/login?as=someone")
    assert tools.call("it")["status"] == "ok"


def test_when_may_count_on_the_views_decorators(app, offer, client):
    add_login(app)
    offer(login_required(lambda: {}), when=lambda: current_user.id == "admin")
    headers = {"X-WebMCP-Tool": "it", "X-WebMCP-Step": "prepare"}
    assert client.get("/it", headers=headers).json["status"] == "unauthenticated"


def test_a_decorator_that_replaces_every_exception_does_not_swallow_the_question(offer, tools):
    def view():
        return {}

    @functools.wraps(view)
    def wrapper():
        try:
            return view()
        except Exception as error:
            raise RuntimeError("Gave up.") from error

    offer(wrapper, effect="consequential")
    assert [tools.call("it", confirm=yes)["status"] for yes in (False, True)] == ["declined", "ok"]


def test_a_dispatch_of_the_apps_own_reaches_the_gate_and_knows_the_view(app, offer, client, tools):
    def view():
        return {}

    def dispatch_request():
        found = app.view_functions[request.endpoint]
        if found in {view} and found.needs_member:
            check_member()
        return functools.partial(found)(**request.view_args)

    view.needs_member, app.dispatch_request = True, dispatch_request
    offer(view, effect="consequential")
    assert tools.call("it")["status"] == "forbidden"
    with client.session_transaction() as stored:
        stored["member"] = True
    assert [tools.call("it", confirm=yes)["status"] for yes in (False, True)] == ["declined", "ok"]
