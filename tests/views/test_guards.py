"""A view runs as the app wrote it, or not at all, and ``confirm`` never comes before its guards."""

import functools
import inspect
import logging

import pytest
from flask import Blueprint, abort, g, redirect, request, session
from flask.views import MethodView, View
from flask_limiter import Limiter
from flask_login import current_user, login_required
from flask_wtf import FlaskForm
from pydantic import BaseModel
from wtforms import IntegerField

from flask_webmcp import expose, expose_endpoint
from tests.guards import SHAPES, WITH_WRAPS, copying_the_name, plain, without_wraps
from tests.support import add_login, add_page, html

IT = {"name": "it", "description": "Go."}


class Amount(BaseModel):
    amount: int


class AmountForm(FlaskForm):
    amount = IntegerField("Amount")


def check_member():
    if not session.get("member"):
        abort(403)


def join(client):
    with client.session_transaction() as stored:
        stored["member"] = True


@pytest.fixture
def ran():
    return []


@pytest.fixture(params=["above", "below", "endpoint", "route below"])
def place(request, app, ran):
    """``place(guard, ...)`` exposes a guarded view in one of the ways that there are."""

    def place(guard, **options):
        def view():
            ran.append(1)
            return {"runs": len(ran)}

        route, mark = app.post("/it", endpoint="it"), expose(**IT, **options)
        match request.param:
            case "above":
                route(mark(guard(view)))
            case "below" if not hasattr(guard(view), "__wrapped__"):
                route(mark(guard(view)))  # Such a guard would hide the tool. That is tested below.
            case "below":
                route(guard(mark(view)))
            case "route below":
                mark(route(guard(view)))
            case "endpoint":
                route(guard(view))
                expose_endpoint(app, "it", **IT, **options)

    return place


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_shape_of_guard_refuses_and_every_write_is_confirmed_and_runs_once(
    place, shape, client, tools, ran
):
    place(shape(check_member), effect="consequential")
    assert (tools.call("it", confirm=True)["status"], ran) == ("forbidden", [])
    join(client)
    assert (tools.call("it")["status"], ran) == ("declined", [])

    headers = {"X-WebMCP-Tool": "it", "X-WebMCP-Call": "1"}
    approval = client.post("/it", headers=headers).json["_page"]["confirm"]["approval"]
    headers["X-WebMCP-Approval"] = approval
    assert [client.post("/it", headers=headers).json["data"] for _ in "12"] == [{"runs": 1}] * 2


def throttle_on_wrapper(view):
    @functools.wraps(view)
    def wrapper():
        if wrapper.last:
            abort(429)
        wrapper.last = True
        return view()

    wrapper.last = False
    return wrapper


def throttle_by_function(view):
    last = {}

    @functools.wraps(view)
    def wrapper():
        if last.get(view):
            abort(429)
        last[view] = True
        return view()

    return wrapper


@pytest.mark.parametrize("throttle", [throttle_on_wrapper, throttle_by_function])
def test_a_throttle_counts_calls_as_it_counts_a_persons_requests(place, throttle, client, tools):
    place(throttle, effect="write")
    assert [tools.call("it")["status"] for _ in range(5)] == ["ok"] + ["rate_limited"] * 4
    assert client.post("/it").status_code == 429


def test_a_decorators_limit_counts_a_form_call_once(app, offer, tools):
    limiter = Limiter(lambda: "all", app=app, storage_uri="memory://")
    offer(limiter.limit("1/hour")(lambda: {}), effect="write", form=AmountForm, methods=["POST"])
    assert [tools.call("it", {"amount": 1})["status"] for _ in "12"] == ["ok", "rate_limited"]


def test_a_declined_call_runs_nothing_of_a_view_that_calls_its_namesake(app, tools, ran):
    def make_service():
        def cancel_order():
            ran.append("cancelled")

        return cancel_order

    service = make_service()

    @app.post("/cancel")
    @expose(effect="consequential", description="Cancel.")
    def cancel_order():
        ran.append("refunded")
        service()
        return {}

    assert (tools.call("cancel_order")["status"], ran) == ("declined", [])
    tools.call("cancel_order", confirm=True)
    assert ran == ["refunded", "cancelled"]


def test_a_view_that_ends_with_an_exposed_one_is_no_tool(app, client, tools, ran):
    @app.get("/list")
    @expose(effect="read_only", description="List.")
    def index():
        return [len(ran)]

    @app.post("/add")
    def add():
        ran.append(1)
        return index()

    assert [tool["name"] for tool in tools.tools()] == ["index"]
    assert (tools.call("index")["data"], client.post("/add").json) == ([0], [1])
    marked = client.post("/add", headers={"X-WebMCP-Tool": "index"})
    assert (marked.json["status"], ran) == ("not_found", [1])


@pytest.mark.parametrize("shape", WITH_WRAPS.values(), ids=WITH_WRAPS)
def test_the_decorators_above_expose_run_before_confirm(app, client, tools, ran, shape):
    @app.post("/it")
    @shape(check_member)
    @expose(effect="consequential", **IT, confirm=lambda: ran.append("asked"))
    def view():
        return {}

    assert (tools.call("it", confirm=True)["status"], ran) == ("forbidden", [])
    join(client)
    assert (tools.call("it")["status"], ran) == ("declined", ["asked"])
    assert tools.call("it", confirm=True)["status"] == "ok"


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_decorators_of_an_endpoint_run_before_confirm_and_not_for_people(
    offer, client, tools, ran, shape
):
    options = {"confirm": lambda: ran.append("asked"), "decorators": [shape(check_member)]}
    offer(lambda: ran.append("ran") or {}, effect="consequential", **options)
    assert (tools.call("it", confirm=True)["status"], ran) == ("forbidden", [])
    assert (client.post("/it").status_code, ran) == (200, ["ran"])
    join(client)
    assert tools.call("it", confirm=True)["status"] == "ok"
    assert ran == ["ran", "asked", "asked", "ran"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", WITH_WRAPS.values(), ids=WITH_WRAPS)
@pytest.mark.parametrize("kind", ["endpoint", "around expose"])
def test_one_shape_on_both_sides_of_the_gate_does_not_lead_past_it(
    app, offer, tools, ran, shape, kind
):
    guard = shape(lambda: None)
    view = guard(lambda: ran.append(1) or {})
    if kind == "endpoint":
        offer(view, effect="consequential", decorators=[guard])
    else:
        app.post("/it")(guard(expose(effect="consequential", **IT)(view)))
    assert (tools.call("it")["status"], ran) == ("declined", [])
    assert (tools.call("it", confirm=True)["status"], ran) == ("ok", [1])


def test_a_decorator_of_an_endpoint_reads_the_views_marks_and_signature(offer, tools):
    def view(id):
        return {}

    def guard(gate):
        seen.append((gate.__name__, gate.role, str(inspect.signature(gate))))
        return plain(check_member)(gate)

    seen, view.role = [], "admin"
    offer(view, "/it/<int:id>", decorators=[guard])
    assert seen == [("view", "admin", "(id)")]


@pytest.mark.parametrize("reply", [None, "", ("", 200), redirect("/")])
def test_a_decorator_of_an_endpoint_that_skips_the_gate_skips_the_view(offer, tools, ran, reply):
    offer(lambda: ran.append(1), effect="consequential", decorators=[lambda gate: lambda: reply])
    assert tools.call("it", confirm=True)["status"] != "ok"
    assert ran == []


def test_a_hook_still_finds_a_view_that_a_decorator_below_expose_remembers(app, client, tools, ran):
    for_members = set()

    def remember(view):
        for_members.add(view)
        return view

    @app.before_request
    def guard():
        if app.view_functions[request.endpoint] in for_members:
            check_member()

    @app.post("/bare")
    @expose(effect="write", name="twin", description="Go.")
    @expose(effect="consequential", name="bare", description="Go.")
    @remember
    def bare():
        return ran.append("bare") or {}

    @app.post("/wrapped")
    @expose(effect="consequential", name="wrapped", description="Go.")
    @remember
    @plain(lambda: None)
    def wrapped():
        return ran.append("wrapped") or {}

    names = ["bare", "wrapped"]
    assert [client.post(f"/{name}").status_code for name in names] == [403, 403]
    assert [tools.call(name, confirm=True)["status"] for name in names] == ["forbidden"] * 2
    join(client)
    assert ([tools.call(name)["status"] for name in names], ran) == (["declined"] * 2, [])
    assert ([tools.call(name, confirm=True)["status"] for name in names], ran) == (
        ["ok"] * 2,
        names,
    )


def test_a_decorator_of_an_endpoint_that_only_marks_is_refused(offer):
    with pytest.raises(TypeError, match="only marks a function"):
        offer(lambda: {}, decorators=[lambda view: setattr(view, "admin_only", True) or view])


def test_a_limit_on_an_endpoints_tool_is_none_on_people(app, offer, client, tools):
    limiter = Limiter(lambda: "all", app=app, storage_uri="memory://")
    offer(lambda: [1], decorators=[limiter.limit("1/hour")])
    assert [tools.call("it")["status"] for _ in "12"] == ["ok", "rate_limited"]
    assert [client.get("/it").status_code for _ in "12"] == [200, 200]


@pytest.mark.parametrize("one_instance", [False, True])
def test_a_classs_own_guard_runs_before_confirm(app, client, tools, ran, one_instance):
    class Guarded(MethodView):
        init_every_request = not one_instance

        def dispatch_request(self):
            check_member()
            return super().dispatch_request()

        @expose(effect="consequential", **IT, confirm=lambda: ran.append("asked"))
        @expose(effect="write", name="other", description="Go.")
        def post(self):
            return {}

    app.add_url_rule("/it", view_func=Guarded.as_view("it"))
    assert (tools.call("it", confirm=True)["status"], ran) == ("forbidden", [])
    join(client)
    assert tools.call("it", confirm=True)["status"] == "ok"


UNGUARDED = r"'confirm' function.* before the view's guards\. Write '@expose' directly above"


@pytest.mark.parametrize("shape", WITH_WRAPS.values(), ids=WITH_WRAPS)
def test_confirm_above_a_guard_raises_at_once(shape):
    mark = expose(effect="consequential", **IT, confirm=lambda: "Sure?")
    with pytest.raises(TypeError, match=UNGUARDED):
        mark(shape(check_member)(lambda: {}))


@pytest.mark.parametrize("shape", [without_wraps, copying_the_name])
def test_confirm_above_a_guard_without_wraps_raises_at_first_use(app, client, shape):
    @app.post("/it")
    @expose(effect="consequential", **IT, confirm=lambda: "Sure?")
    @shape(check_member)
    def view():
        return {}

    app.testing = True
    with pytest.raises(TypeError, match=UNGUARDED):
        client.get("/")


def only_marked():
    return {}


def test_confirm_raises_if_the_wrapper_of_expose_is_not_the_one_that_is_routed(app, client):
    expose(effect="consequential", **IT, confirm=lambda: "Sure?")(only_marked)
    app.post("/it")(plain(check_member)(only_marked))
    app.testing = True
    with pytest.raises(TypeError, match=UNGUARDED):
        client.get("/")


class Plain(View):
    def dispatch_request(self):
        return {}


@pytest.mark.parametrize("view", [lambda: {}, Plain.as_view("it")], ids=["function", "View"])
def test_confirm_on_an_endpoint_with_no_guard_before_it_raises(offer, view):
    with pytest.raises(TypeError, match=UNGUARDED):
        offer(view, effect="consequential", confirm=lambda: "Sure?")


def test_a_guard_without_wraps_above_expose_hides_the_tool_and_the_log_says_so(
    app, client, tools, caplog
):
    app.get("/it")(without_wraps(lambda: None)(expose(effect="read_only", **IT)(lambda: [1])))
    assert tools.tools() == []
    assert [client.get("/it").json for _ in "12"] == [[1], [1]]
    assert ["functools.wraps" in message for message in caplog.messages] == [True]


def test_the_decorators_above_expose_run_before_the_input_is_judged(app, client):
    add_login(app)
    view = expose(effect="write", json=Amount, **IT)(lambda: pytest.fail("It ran."))
    app.post("/it")(login_required(view))
    request = {"json": {"amount": "x"}, "headers": {"X-WebMCP-Tool": "it"}}
    assert client.post("/it", **request).json["status"] == "unauthenticated"
    client.get("/login?as=someone")
    assert list(client.post("/it", **request).json["fields"]) == ["amount"]


@pytest.mark.parametrize("reply", [None, ("Members only.", 200), redirect("/join")])
def test_flask_login_tells_of_its_refusal_whatever_the_reply(app, offer, tools, reply):
    add_login(app)
    if reply is not None:
        app.login_manager.unauthorized_handler(lambda: reply)
    offer(login_required(lambda: {}), effect="write")
    answer = tools.call("it")
    assert (answer["status"], answer["login_url"]) == ("unauthenticated", "/login?next=%2F")


def test_when_may_read_what_the_blueprint_loads(app, tools):
    shop = Blueprint("shop", __name__, url_prefix="/shop")
    shop.before_request(lambda: setattr(g, "is_open", True))
    add_page(shop)
    shop.add_url_rule("/<int:id>", "item", lambda id: [id])
    app.register_blueprint(shop)
    expose_endpoint(app, "shop.item", effect="read_only", description="Go.", when=lambda: g.is_open)
    assert tools.call("item", {"id": 1}, page="/shop/")["data"] == [1]
    assert tools.call("item", {"id": "x"}, page="/shop/")["status"] == "invalid_input"


def test_a_form_that_needs_a_user_is_absent_quietly(app, offer, client, tools, caplog):
    add_login(app)
    app.config["WEBMCP_INSPECTOR"] = True

    def make():
        return AmountForm(amount=len(current_user.id))

    offer(lambda: {}, effect="write", form=make, methods=["POST"])
    with caplog.at_level(logging.INFO):
        assert tools.tools() == []
    assert caplog.text == ""
    assert "Its form cannot be made for this page and user" in client.get("/").text
    client.get("/login?as=someone")
    assert tools.call("it", {"amount": 1})["status"] == "ok"


def test_a_decorator_that_replaces_every_exception_does_not_swallow_the_question(app, tools):
    view = expose(effect="consequential", **IT)(lambda: {})

    @app.post("/it")
    @functools.wraps(view)
    def wrapper():
        try:
            return view()
        except Exception as error:
            raise RuntimeError("Gave up.") from error

    assert [tools.call("it", confirm=yes)["status"] for yes in (False, True)] == ["declined", "ok"]


def test_a_dispatch_of_the_apps_own_finds_the_very_view(app, offer, client, tools):
    def view():
        return {}

    def dispatch_request():
        found = app.view_functions[request.endpoint]
        if found is view:
            check_member()
        return found(**request.view_args)

    app.dispatch_request = dispatch_request
    offer(view, effect="consequential")
    assert tools.call("it", confirm=True)["status"] == "forbidden"
    join(client)
    assert [tools.call("it", confirm=yes)["status"] for yes in (False, True)] == ["declined", "ok"]


class Card(BaseModel):
    holder: str
    number: str


CARD = {"holder": "Ann", "number": "4111111111111111"}


@pytest.mark.parametrize(
    ("view", "options"),
    [
        (lambda: CARD, {}),
        (lambda: CARD, {"returns": Card}),
        (lambda: html("<main>{{ holder }} {{ number }}</main>", **CARD), {"text": "main"}),
        (lambda: html("{{ holder }} {{ number }}", **CARD), {"returns": Card}),
        (lambda: html("Ann {{ error }}", error=CARD["number"]), {}),
        (lambda: (f"Ann's card {CARD['number']} has expired.", 409), {}),
    ],
    ids=["JSON", "JSON with a model", "text", "template variables", "error variable", "refusal"],
)
def test_what_an_after_request_function_masks_stays_masked(app, offer, tools, view, options):
    @app.after_request
    def mask(response):
        response.set_data(response.get_data().replace(CARD["number"].encode(), b"**********"))
        return response

    offer(view, **options)
    answer = str(tools.call("it"))
    assert ("**********" in answer, CARD["number"] in answer) == (True, False)


@pytest.mark.parametrize("position", ["above", "below", "endpoint"])
@pytest.mark.parametrize(
    ("change", "answer"),
    [
        (lambda page: "<p>Ann, this is for the committee only.", ("submitted", None)),
        (lambda page: ("No.", {"Content-Type": "text/plain"}), ("submitted", None)),
        (lambda page: page.replace(CARD["number"], "hidden"), ("submitted", None)),
        (lambda page: " ".join(page.split()) + "<footer>", ("ok", CARD)),
    ],
    ids=["another page", "plain text", "masked", "only reformatted"],
)
def test_what_a_decorator_takes_out_of_the_page_is_withheld(
    app, offer, tools, position, change, answer
):
    def guard(view):
        return functools.wraps(view)(lambda: change(view()))

    def view():
        return html("{{ holder }}\n\n{{ number }}", **CARD)

    mark = expose(effect="read_only", **IT, returns=Card)
    if position == "endpoint":
        offer(guard(view), returns=Card)
    else:
        app.get("/it")(guard(mark(view)) if position == "above" else mark(guard(view)))
    got = tools.call("it")
    assert (got["status"], got.get("data")) == answer
