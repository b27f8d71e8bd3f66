"""marshmallow schemas as input, given by hand or declared through flask-smorest and APIFlask."""

import enum
from http import HTTPStatus
from io import BytesIO
from typing import Annotated

import flask_smorest
import pytest
from apiflask.fields import File
from flask import request
from flask.views import MethodView
from marshmallow import Schema, fields, validate
from pydantic import AfterValidator, BaseModel

from flask_webmcp import expose_endpoint, tool
from flask_webmcp.testing import ToolClient
from tests.apps import apiflask, smorest
from tests.support import by_name

Size = enum.Enum("Size", {"small": "s", "large": "l"})


class Line(Schema):
    sku = fields.String(required=True, validate=validate.NoneOf(["gone"], error="Sold out."))


class Order(Schema):
    id = fields.Integer(dump_only=True)
    name = fields.String(required=True, data_key="for", metadata={"description": "Who gets it."})
    count = fields.Integer(load_default=1, validate=validate.Range(1, 9))
    weight = fields.Float()
    day = fields.Date()
    size = fields.Enum(Size)
    gift = fields.Boolean(load_default=True)
    tags = fields.List(fields.String(validate=validate.OneOf(["a", "b"])))


@pytest.fixture
def offer(app):
    def offer(view, **options):
        app.add_url_rule("/it", "it", view, methods=["POST"])
        expose_endpoint(app, "it", effect="write", description="Order.", **options)

    return offer


@pytest.mark.parametrize("option", ["json", "form", "query"])
def test_a_schema_describes_any_part(offer, tools, option):
    def view():
        sent = request.json if option == "json" else request.values.to_dict()
        sent |= {} if option == "json" else {"tags": request.values.getlist("tags")}
        return Order().dump(Order().load(sent))

    offer(view, **{option: Order})
    schema = tools.tools()[0]["inputSchema"]
    assert (schema["required"], "id" in schema["properties"]) == (["for"], False)
    assert schema["properties"]["for"] == {"type": "string", "description": "Who gets it."}
    input = {"for": "A", "day": "2030-04-12", "size": "large", "gift": False, "tags": ["a", "b"]}
    assert tools.call("it", input)["data"] == input | {"count": 1}
    assert set(tools.call("it", {"count": 10, "tags": ["c"]})["fields"]) == {
        "for",
        "count",
        "tags.0",
    }


def test_nested_errors_become_dotted_fields(offer, tools):
    class Basket(Schema):
        lines = fields.Nested(Line, many=True)

    offer(lambda: ({"errors": {"json": Basket().validate(request.json)}}, 422), json=Basket())
    answer = tools.call("it", {"lines": [{"sku": "a"}, {"sku": "gone"}]})
    assert answer["fields"] == {"lines.1.sku": "Sold out."}


@pytest.mark.parametrize("framework", [smorest, apiflask], ids=["flask-smorest", "APIFlask"])
class TestDeclaredInput:
    @pytest.fixture
    def app(self, framework, tmp_path):
        return framework.create_app(tmp_path)

    def test_the_view_needs_no_options(self, app):
        listed = by_name(ToolClient(app.test_client()).tools())
        create, edit = (listed[name]["inputSchema"] for name in ("create_post", "edit_post"))
        assert list(create["properties"]) == ["title", "body", "pinned"]
        assert (create["required"], edit["required"]) == (["title"], ["id"])
        assert listed["edit_post"]["description"] == "Change a post. Changes data."
        assert "page" in listed["list_posts"]["inputSchema"]["properties"]

    def test_refusals(self, tools):
        assert tools.call("create_post", {"title": "x"})["fields"] == {"title": "Invalid input."}
        assert tools.call("create_post")["fields"] == {"title": "Give a value: it is required."}
        assert list(tools.call("list_posts", {"page": "x"})["fields"]) == ["page"]
        assert tools.call("edit_post", {"id": 9, "title": "A"})["status"] == "not_found"

    def test_null_clears_a_field_in_a_patch(self, tools):
        data = tools.call("edit_post", {"id": 1, "body": None})["data"]
        assert data == {"id": 1, "title": "Post 1", "body": None, "pinned": True}

    @pytest.mark.filterwarnings("ignore::UserWarning:apispec")
    def test_our_routes_stay_out_of_the_openapi_document(self, app, client, tools):
        tool(app, effect="read_only", name="ping", description="Ping.")(lambda: "pong")
        tools.call("read_post", {"id": 1})
        paths = client.get("/openapi.json").json["paths"]
        assert set(paths) - {"/"} == {"/api/posts/", "/api/posts/{id}"}
        assert set(paths["/api/posts/{id}"]) >= {"get", "patch", "delete"}


def test_a_patch_leaves_nested_defaults_out(app, tools):
    class Address(Schema):
        city = fields.String(required=True)
        country = fields.String(load_default="US")

    app.add_url_rule("/it", "it", lambda: request.json, methods=["PATCH"])
    schema = Schema.from_dict({"home": fields.Nested(Address)})(partial=True)
    expose_endpoint(app, "it", effect="write", description="Move.", json=schema)
    for input in ({"home": {"city": "Oslo"}}, {"home": {"country": "NO"}}):
        assert tools.call("it", input) == {"status": "ok", "input": input, "data": input}


@pytest.fixture
def api(tmp_path):
    return apiflask.create_app(tmp_path)


def test_a_declared_models_validator_applies_once(api):
    class Price(BaseModel):
        cents: Annotated[int, AfterValidator(lambda dollars: dollars * 100)]

    @api.post("/price")
    @api.input(Price)
    def price(json_data):
        return {"cents": json_data.cents}

    expose_endpoint(api, "price", effect="write", description="Set.")
    assert ToolClient(api.test_client()).call("price", {"cents": 5})["data"] == {"cents": 500}


def test_a_declared_upload(api):
    @api.post("/photo")
    @api.input({"photo": File(required=True), "note": fields.String()}, location="form_and_files")
    def photo(form_and_files_data):
        return [form_and_files_data["note"], form_and_files_data["photo"].filename]

    expose_endpoint(api, "photo", effect="write", description="Set.")
    tools, files = ToolClient(api.test_client()), {"photo": (BytesIO(b"a"), "a.png")}
    assert tools.call("photo", {"note": "Me"})["status"] == "declined"
    assert tools.call("photo", {"note": "Me"}, files=files)["data"] == ["Me", "a.png"]


def test_a_declaration_that_no_request_can_carry_breaks_nothing(api):
    @api.get("/find")
    @api.input({"where": fields.Dict()}, location="query")
    def find(query_data):
        return [1]

    expose_endpoint(api, "find", effect="read_only", description="Find.")
    assert ToolClient(api.test_client()).call("find")["data"] == [1]
    assert "left out of the tool" in api.test_cli_runner().invoke(args=["webmcp", "check"]).output


class Colour(enum.StrEnum):
    RED = "r"
    BLUE = "b"


@pytest.mark.parametrize(
    ("field", "default"),
    [
        (fields.Enum(Colour, load_default=Colour.RED), "RED"),
        (fields.Enum(Colour, by_value=True, load_default=Colour.RED), "r"),
        (fields.Enum(Size, load_default=Size.large), "large"),
        (fields.Enum(HTTPStatus, load_default=HTTPStatus.OK), "OK"),
        (fields.String(load_default="", validate=validate.OneOf(["a", "b"])), None),
    ],
)
def test_a_default_is_one_of_the_choices(app, tools, field, default):
    schema = Schema.from_dict({"choice": field})
    app.get("/it", endpoint="it")(lambda: list(schema().load(request.args)))
    expose_endpoint(app, "it", effect="read_only", description="Read.", query=schema)
    assert tools.tools()[0]["inputSchema"]["properties"]["choice"].get("default") == default
    assert tools.call("it")["data"] == ["choice"]


@pytest.fixture
def offer_api(app):
    """``offer_api(blueprint, endpoint, ...)`` exposes a view of a smorest blueprint."""

    def offer_api(blueprint, endpoint, **options):
        app.config.update(API_TITLE="API", API_VERSION="1", OPENAPI_VERSION="3.1.0")
        flask_smorest.Api(app).register_blueprint(blueprint)
        expose_endpoint(app, endpoint, name="it", description="Do it.", scope="site", **options)

    return offer_api


@pytest.mark.parametrize("effect", ["write", "consequential"])
def test_a_body_that_is_a_list(offer_api, tools, effect):
    lines = flask_smorest.Blueprint("lines", __name__)
    lines.post("/lines", endpoint="add")(lines.arguments(Line(many=True))(lambda given: given))
    offer_api(lines, "lines.add", effect=effect)
    assert tools.tools()[0]["inputSchema"]["required"] == ["items"]
    given = {"items": [{"sku": "a"}, {"sku": "b"}]}
    answer = tools.call("it", given, confirm=True)
    assert answer == {"status": "ok", "input": given, "data": given["items"]}
    refusal = tools.call("it", {"items": [{"sku": "a"}, {"sku": "gone"}]}, confirm=True)
    assert refusal["fields"] == {"items.1.sku": "Sold out."}


@pytest.mark.parametrize("effect", ["write", "consequential"])
@pytest.mark.parametrize("method", ["PUT", "PATCH", "DELETE"])
def test_a_change_under_an_etag(app, offer_api, tools, effect, method):
    lines, stored, meanwhile = flask_smorest.Blueprint("lines", __name__), {"sku": "a"}, {}

    @lines.route("/lines/<int:id>")
    @lines.etag
    class OneLine(MethodView):
        @lines.response(200, Line)
        def get(self, id):
            return dict(stored)

        @lines.arguments(Line)
        @lines.response(200, Line)
        def put(self, given, id):
            lines.check_etag(stored | meanwhile, Line)
            stored.update(given)
            return stored

        patch = delete = put

    offer_api(lines, "lines.OneLine", effect=effect, method=method)
    assert tools.call("it", {"id": 1, "sku": "b"}, confirm=True)["data"] == stored == {"sku": "b"}
    meanwhile["sku"] = "someone else's"
    assert tools.call("it", {"id": 1, "sku": "c"}, confirm=True)["status"] == "conflict"
