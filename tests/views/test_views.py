import uuid

import pytest
from flask import Blueprint, abort, flash, redirect, request
from flask.views import MethodView
from flask_login import login_required
from flask_restful import Api, Resource, reqparse
from flask_restful import abort as restful_abort
from pydantic import BaseModel, Field, create_model

from flask_webmcp import Result, expose, set_result
from tests.support import add_login, html


@pytest.fixture
def offer(app):
    def offer(view, rule="/it", effect="read_only", methods=("GET", "POST"), **options):
        app.add_url_rule(rule, "it", view, methods=methods)
        expose(effect=effect, name="it", description="Do it.", **options)(view)

    return offer


LINKED = '<script type="application/ld+json">{"@type": "%s"}</script>'
PRODUCT = {"@type": "Product"}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (({"id": 1}, 201), {"status": "ok", "data": {"id": 1}}),
        (("", 204), {"status": "ok"}),
        (LINKED % "Order", {"status": "ok", "data": {"@type": "Order"}}),
        (LINKED % "WebSite", {"status": "submitted", "location": "/it"}),
        ("<h1>Thanks</h1>", {"status": "submitted", "location": "/it"}),
        ("Wrong code", {"status": "submitted", "location": "/it", "message": "Wrong code"}),
        ({"ok": False}, {"status": "submitted", "location": "/it", "data": {"ok": False}}),
        (({"job": 1}, 202), {"status": "submitted", "location": "/it", "data": {"job": 1}}),
        (LINKED % "Product", {"status": "submitted", "location": "/it", "data": PRODUCT}),
        (("Taken", 409), {"status": "conflict", "error": "Taken", "retryable": False}),
    ],
)
def test_replies(offer, tools, reply, expected):
    offer(lambda: reply, effect="write")
    assert tools.call("it") == {"input": {}, **expected}


def test_set_result_is_exact_for_an_agent_and_nothing_for_a_person(offer, client, tools):
    def view():
        set_result(Result({"id": 7}, message="Saved."))
        flash("Thanks.")
        return redirect("/")

    offer(view, effect="write")
    assert tools.call("it") == {
        "status": "ok",
        "input": {},
        "data": {"id": 7},
        "message": "Saved.",
        "messages": ["Thanks."],
    }
    assert client.post("/it").location == "/"


def test_a_result_does_not_outlive_a_later_crash(offer, tools):
    offer(lambda: (set_result("saved"), 1 / 0), effect="write")
    assert tools.call("it")["status"] == "unknown_outcome"


@pytest.mark.parametrize(("effect", "method"), [("read_only", "GET"), ("write", "POST")])
def test_the_effect_picks_the_method(offer, tools, effect, method):
    offer(lambda: [request.method], effect=effect)
    assert tools.call("it")["data"] == [method]


def test_converters(offer, tools):
    offer(
        lambda **values: {name: repr(value) for name, value in values.items()},
        "/<any(a, b):kind>/<uuid:id>/<float:price>/<name>/<path:rest>",
    )
    id = uuid.UUID(int=5)
    input = {"kind": "b", "id": str(id), "price": 2, "name": "é ?#%", "rest": "x/y"}
    values = input | {"id": id, "price": 2.0}
    assert tools.call("it", input)["data"] == {name: repr(value) for name, value in values.items()}
    assert set(tools.call("it", input | {"kind": "c", "price": -1})["fields"]) == {"kind", "price"}


@pytest.mark.parametrize("name", ["..", "a/b", "new", ""])
def test_a_value_cannot_lead_to_another_view(app, offer, tools, name):
    app.add_url_rule("/users/new", "other", lambda: ["other"])
    offer(lambda name: [name], "/users/<name>")
    assert list(tools.call("it", {"name": name})["fields"]) == ["name"]


def test_a_variable_that_only_one_rule_has_is_optional(app, offer, tools):
    def listing(page):
        return [page]

    offer(listing, "/list/<int:page>")
    app.add_url_rule("/list/", "it", listing, defaults={"page": 1})
    inputs = [{}, {"page": 1}, {"page": 2}]
    assert [tools.call("it", input)["data"] for input in inputs] == [[1], [1], [2]]


def test_a_blueprints_guard_is_in_force(app, tools):
    admin = Blueprint("admin", __name__)
    admin.before_request(lambda: abort(403))

    @admin.get("/report")
    @expose(effect="read_only", scope="site")
    def report():
        """Give the report."""
        return {"profit": 1}

    app.register_blueprint(admin)
    assert tools.call("report")["status"] == "forbidden"


@pytest.mark.parametrize("above", [True, False])
def test_flask_login_guards_on_either_side(app, client, tools, above):
    async def erase():
        """Erase everything."""
        return {"erased": True}

    add_login(app)
    mark = expose(effect="consequential")
    app.post("/erase")(login_required(mark(erase)) if above else mark(login_required(erase)))
    assert tools.call("erase", confirm=not above)["login_url"] == "/login?next=%2F"
    client.get("/login?as=someone")
    assert tools.call("erase")["status"] == "declined"
    assert tools.call("erase", confirm=True)["data"] == {"erased": True}


@pytest.mark.parametrize("one_instance", [False, True])
@pytest.mark.parametrize("guards", [[], [login_required]], ids=["open", "guarded"])
def test_class_based_views(app, client, tools, guards, one_instance):
    add_login(app)
    erased = []

    class Notes(MethodView):
        decorators = guards
        init_every_request = not one_instance

        @expose(effect="consequential", description="Erase the notes.")
        def delete(self):
            erased.append(1)
            return {"erased": len(erased)}

    app.add_url_rule("/notes", view_func=Notes.as_view("notes"))
    assert tools.call("Notes.delete")["status"] == ("unauthenticated" if guards else "declined")
    client.get("/login?as=someone")
    assert tools.call("Notes.delete", confirm=True)["data"] == {"erased": 1}
    assert client.delete("/notes").json == {"erased": 2}


def test_a_decorator_that_reaches_the_view_another_way_is_still_gated(app, tools):
    ran = []

    def timed(view):
        def run():
            return view()

        def wrapper():
            return run() if view else None

        wrapper.__name__, wrapper.__wrapped__ = view.__name__, view
        return wrapper

    @app.post("/erase")
    @expose(effect="consequential", description="Erase.")
    @timed
    def erase():
        ran.append(1)
        return {}

    assert (tools.call("erase")["status"], ran) == ("declined", [])


def test_a_call_to_a_view_that_is_not_that_tool_runs_nothing(app, client):
    app.post("/other")(lambda: pytest.fail("It ran."))
    assert client.post("/other", headers={"X-WebMCP-Tool": "gone"}).json["status"] == "not_found"


def test_a_query_is_written_as_a_link_would_have_it(offer, tools):
    class Query(BaseModel):
        tags: list[str] = []
        exact: bool = False
        page: int | None = None

    offer(lambda: [request.query_string.decode()], query=Query)
    assert tools.call("it")["data"] == [""]
    answer = tools.call("it", {"tags": ["a b", "c"], "exact": True, "page": 0})
    assert answer["data"] == ["tags=a+b&tags=c&exact=true&page=0"]


def test_a_form_has_every_field_that_a_browser_would_send(offer, tools):
    class Form(BaseModel):
        note: str | None = None
        count: int | None = None
        urgent: bool = False

    offer(
        lambda: [request.form["note"], request.form["count"], "urgent" in request.form],
        effect="write",
        form=Form,
        page=False,
    )
    assert tools.call("it")["data"] == ["", "", False]


def test_when(offer, tools):
    offer(lambda: html(), when=lambda: False)
    assert tools.tools() == []


class Nested(BaseModel):
    inner: dict[str, int]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"form": Nested}, "'inner' of the tool 'it' is nested"),
        ({"json": dict}, "needs a pydantic model for 'json'"),
        ({"json": Nested, "form": Nested}, "not both"),
        ({"form": lambda request: None}, "takes no arguments"),
    ],
)
def test_mistakes_raise_at_once(offer, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        offer(lambda: "", **options)


def test_an_ambiguous_method_raises_at_first_use(app, offer, client):
    offer(lambda: "", effect="write", methods=["PUT", "DELETE"])
    app.testing = True
    with pytest.raises(ValueError, match="needs a 'method'"):
        client.get("/")


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ({"status": "failed", "success": 0}, {"status": "failed", "success": 0}),
        (("a,b\n" * 100, {"Content-Type": "text/csv"}), "a,b\n" * 100),
    ],
    ids=["record", "csv"],
)
def test_a_read_gives_its_data(offer, tools, reply, data):
    offer(lambda: reply)
    assert tools.call("it") == {"status": "ok", "input": {}, "data": data}


def test_an_error_given_to_the_template_is_passed_on(offer, tools):
    offer(lambda: html(LINKED % "Order", error="Only buyers may."), effect="write")
    answer = tools.call("it")
    assert (answer["status"], answer["message"]) == ("submitted", "Only buyers may.")


def test_a_503_that_a_write_returns_invites_no_retry(offer, tools):
    offer(lambda: ("The mail server is down.", 503), effect="write")
    answer = tools.call("it")
    assert (answer["status"], answer["retryable"]) == ("unknown_outcome", False)


class Task(BaseModel):
    title: str = "Untitled"
    note: str = ""


def test_a_patch_sends_only_what_was_given(offer, tools):
    offer(lambda: request.json, effect="write", methods=["PATCH"], json=Task)
    answer = tools.call("it", {"note": "x"})
    assert answer["input"] == answer["data"] == {"note": "x"}


def test_a_write_that_reads_its_json_and_ends_at_the_login_is_no_bounce(app, offer, tools):
    add_login(app)
    offer(lambda: request.json and redirect("/login"), effect="write", json=Task)
    assert tools.call("it")["status"] == "submitted"


@pytest.mark.parametrize(
    ("body", "error"),
    [({"message": "No title."}, "No title."), ({"title": ["Too dull."]}, "title: Too dull.")],
)
def test_what_the_apps_own_handler_says_is_passed_on(app, offer, tools, body, error):
    app.errorhandler(ZeroDivisionError)(lambda error: (body, 400))
    offer(lambda: 1 / 0, effect="write", json=Task)
    assert tools.call("it")["error"] == error


def test_a_password_prompt_does_not_hold_the_call(offer, client):
    offer(lambda: ("", 401, {"WWW-Authenticate": "Basic"}))
    reply = client.get("/it", headers={"X-WebMCP-Tool": "it"})
    assert reply.json["status"] == "unauthenticated"
    assert "WWW-Authenticate" not in reply.headers


def test_flask_restful(app, tools):
    class Tasks(Resource):
        @expose(effect="read_only", description="Get a task.")
        def get(self):
            restful_abort(404, message="No such task.")

        @expose(effect="write", json=Task, description="Add a task.")
        def post(self):
            reqparse.RequestParser().add_argument("note", type=int, help="A number.").parse_args()

    Api(app).add_resource(Tasks, "/tasks")
    answer = tools.call("Tasks.get")
    assert (answer["status"], answer["error"]) == ("not_found", "No such task.")
    assert tools.call("Tasks.post")["fields"] == {"note": "A number."}


def test_one_name_for_two_views_of_a_class_raises(app, client):
    class Item(MethodView):
        @expose(effect="read_only", description="Get one.")
        def get(self):
            return {}

    for name in ("users", "stories"):
        app.add_url_rule(f"/{name}", view_func=Item.as_view(name))
    app.testing = True
    with pytest.raises(ValueError, match="both 'users' and 'stories'"):
        client.get("/")


def test_the_view_never_sees_the_parameter_that_keeps_caches_out(offer, client):
    offer(lambda: [request.query_string.decode()])
    for query, seen in [("_webmcp=1", ""), ("a=%20&_webmcp=1", "a=%20")]:
        assert client.get(f"/it?{query}", headers={"X-WebMCP-Tool": "it"}).json["data"] == [seen]
    assert client.get("/it?_webmcp=1").json == ["_webmcp=1"]


class Address(BaseModel):
    street: str
    floor: int = 0


class Whole(BaseModel):
    title: str
    done: bool = False
    note: str | None = None
    tags: list[str] = Field(default_factory=list)
    address: Address | None = None


def test_a_put_takes_no_default_in_place_of_what_the_record_has(offer, tools):
    offer(lambda: request.json, effect="write", methods=["PUT"], json=Whole)
    assert tools.tools()[0]["inputSchema"]["required"] == list(Whole.model_fields)
    answer = tools.call("it", {"title": "Tea", "address": {"street": "High"}})
    assert set(answer["fields"]) == {"done", "note", "tags", "address.floor"}
    whole = {"title": "Tea", "done": True, "note": None, "tags": [], "address": None}
    assert tools.call("it", whole)["data"] == whole


def test_a_put_of_changes_sends_only_those(offer, tools):
    changes = create_model("Changes", title=(str | None, None), done=(bool | None, None))
    offer(lambda: request.json, effect="write", methods=["PUT"], json=changes)
    assert tools.call("it", {"title": "Tea"})["data"] == {"title": "Tea"}
