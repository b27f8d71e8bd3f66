"""The measured Flask apps."""

from flask import Blueprint, Flask, Response, jsonify, request

from flask_webmcp import WebMCP, tool

from .work import TOOLS, Query, find_slots, find_times


def by_hand() -> Flask:
    """The usual view, and a route that does nothing, without the extension."""
    app = Flask(__name__)
    app.add_url_rule("/bare", "bare", lambda: "")

    @app.post("/slots")
    def slots() -> Response:
        query = Query.model_validate(request.get_json())
        found = find_slots(query.date, query.service, query.people)
        return jsonify([slot.model_dump(mode="json") for slot in found])

    @app.post("/times")
    def times() -> Response:
        query = Query.model_validate(request.get_json())
        return jsonify(find_times(query.date, query.service, query.people))

    return app


def with_tools(in_scope: int = TOOLS, out_of_scope: int = 0) -> Flask:
    app = by_hand()
    WebMCP(app)
    page = app.jinja_env.from_string("<!doctype html><title>Slots</title>{{ webmcp_script() }}")
    for name, count in [("slots", in_scope), ("other", out_of_scope)]:
        blueprint = Blueprint(name, __name__, url_prefix=None if name == "slots" else "/other")
        blueprint.add_url_rule("/", "page", lambda: page.render())
        for number in range(count):
            tool(blueprint, effect="read_only", name=f"{name}_{number}")(find_slots)
        app.register_blueprint(blueprint)
    return app
