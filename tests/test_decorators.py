"""A decorator that a tool's calls would skip is refused at set-up."""

from functools import partial

import pytest
from flask import Blueprint, abort, request
from flask_wtf import CSRFProtect

import flask_webmcp
from flask_webmcp import tool
from tests.guards import SHAPES, WITH_WRAPS, plain

ADMIN_VIEWS = set()
read_tool = partial(tool, effect="read_only", description="Read.")


def refuse():
    abort(403)


def marking(function):
    function.admin_only = True
    return function


def remembering(function):
    ADMIN_VIEWS.add(function)
    return function


GUARDS = {name: shape(refuse) for name, shape in SHAPES.items()}
GUARDS |= {"marking": marking, "remembering": remembering}


@pytest.mark.parametrize("guard", GUARDS.values(), ids=GUARDS)
def test_a_guard_above_tool_in_a_factory(app, guard):
    with pytest.raises(TypeError, match=r"'plans' has the decorator '@guard'.* 'decorators="):

        @guard
        @tool(app, effect="read_only")
        def plans() -> str:
            """Give the plans.
A line that is not indented."""  # fmt: skip


def test_a_marking_guard_above_tool_at_module_level(tmp_path, monkeypatch):
    (tmp_path / "guarded_module.py").write_text(
        "from flask import Blueprint\n"
        "from flask_webmcp import tool as agent_tool\n"
        "from tests.test_decorators import marking\n"
        "@marking\n"
        "@agent_tool(Blueprint('a', 'a'), effect='read_only', description='Read.')\n"
        "def plans() -> str: ...\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(TypeError, match="'@marking'"):
        __import__("guarded_module")


def test_a_guard_above_the_apps_own_name_for_tool(app):
    offer = read_tool(app)
    with pytest.raises(TypeError, match="'@marking'"):

        @marking
        @offer
        def plans() -> str: ...


def test_a_guard_below_tool_that_knows_the_function_by_identity(app):
    with pytest.raises(TypeError, match="'@remembering'"):

        @read_tool(app)
        @remembering
        def plans() -> str: ...


def test_a_mark_that_no_source_shows_raises_at_first_use(app, client):
    marking(read_tool(app, name="plans")(lambda: "the plans"))
    app.testing = True
    with pytest.raises(RuntimeError, match="'plans' has a decorator above '@tool'"):
        client.get("/")


def test_the_decorators_that_calls_do_meet_are_allowed(app, tools):
    csrf, offer = CSRFProtect(app), read_tool(app)

    @app.before_request
    def guard():
        if getattr(app.view_functions[request.endpoint], "admin_only", False):
            abort(403)

    @flask_webmcp.tool(Blueprint("other", __name__), effect="read_only", description="Read.")
    @read_tool(app)
    @marking
    def marked() -> str: ...

    @offer
    @plain(refuse)
    def wrapped() -> str: ...

    @read_tool(app)
    @csrf.exempt
    def exempt() -> str:
        return "open"

    statuses = [tools.call(name)["status"] for name in ("marked", "wrapped", "exempt")]
    assert statuses == ["forbidden", "forbidden", "ok"]


@pytest.mark.parametrize("shape", WITH_WRAPS.values(), ids=WITH_WRAPS)
def test_one_shape_below_tool_and_in_its_decorators(app, tools, shape):
    checked = []
    guard = shape(lambda: checked.append(1))

    @read_tool(app, decorators=[guard])
    @guard
    def double(number: int) -> int:
        return 2 * number

    assert (tools.call("double", {"number": 2})["data"], checked) == (4, [1, 1])
