import subprocess
import sys
from functools import partial, wraps

import pytest
from flask import Blueprint, Flask, g, render_template_string, request
from flask_login import login_required

from flask_webmcp import WebMCP, tool
from flask_webmcp._page.manifest import tools_in
from flask_webmcp.testing import ToolClient
from tests.support import add_login, add_page, add_templates, by_name, html, post


def make_blueprint(name="shop", tool_name="ping", page="/", **options):
    blueprint = Blueprint(name, __name__)
    if page:
        add_page(blueprint, page)

    @tool(blueprint, effect="read_only", name=tool_name, **options)
    def ping() -> str:
        """Say where this runs."""
        return request.script_root + request.path

    return blueprint


def names(client, page):
    return list(by_name(ToolClient(client).tools(page)))


def test_one_extension_and_one_blueprint_serve_several_apps_in_either_order():
    extension, blueprint = WebMCP(), make_blueprint()
    first, second = Flask(__name__), Flask(__name__)
    extension.init_app(first)
    first.register_blueprint(blueprint, url_prefix="/a")
    second.register_blueprint(blueprint, url_prefix="/b")
    extension.init_app(second)
    for app, prefix in [(first, "/a"), (second, "/b")]:
        answer = ToolClient(app.test_client()).call("ping", page=f"{prefix}/")
        assert answer["data"] == f"{prefix}/_webmcp/tools/ping"


def test_the_function_is_returned_unchanged(app):
    def double(number: int) -> int:
        """Double a number."""
        return 2 * number

    assert tool(app, effect="read_only")(double) is double


def test_scope(app, client):
    outer, inner = make_blueprint("outer", "of_outer"), make_blueprint("inner", "of_inner")
    outer.register_blueprint(inner, url_prefix="/inner")
    app.register_blueprint(outer, url_prefix="/outer")
    app.register_blueprint(make_blueprint("wide", "of_site", None, scope="site"))
    add_page(app, "/more", head="{{ webmcp_script(include=['outer', 'of_inner']) }}")

    assert names(client, "/") == ["of_site"]
    assert names(client, "/outer/") == ["of_outer", "of_site"]
    assert names(client, "/outer/inner/") == ["of_inner", "of_outer", "of_site"]
    assert names(client, "/more") == ["of_inner", "of_outer", "of_site"]


def test_an_unknown_include_is_named(app):
    with app.test_request_context(), pytest.raises(ValueError, match="'nope'"):
        render_template_string("{{ webmcp_script(include=['nope']) }}")


def test_a_blueprint_registered_twice_uses_the_pages_own_url(app, tools):
    blueprint = make_blueprint()
    for name in ("one", "two"):
        app.register_blueprint(blueprint, name=name, url_prefix=f"/{name}")
    assert tools.call("ping", page="/two/")["data"] == "/two/_webmcp/tools/ping"


def test_url_variables_come_from_the_page_and_never_from_the_agent(app, tools):
    blueprint = Blueprint("team", __name__, url_prefix="/<team>")
    add_page(blueprint)

    @tool(blueprint, effect="read_only")
    def members(team: str, role: str = "any") -> str:
        """List members."""
        return f"{team} {role}"

    app.register_blueprint(blueprint)
    assert list(tools.tools("/red/")[0]["inputSchema"]["properties"]) == ["role"]
    assert tools.call("members", page='/r"é d/')["data"] == 'r"é d any'
    assert "team" in tools.call("members", {"team": "blue"}, page="/red/")["fields"]


def test_a_language_prefix_does_not_break_other_pages(app, client, tools, caplog):
    blueprint = Blueprint("local", __name__, url_prefix="/<lang>")
    add_page(blueprint)
    blueprint.url_value_preprocessor(lambda _, values: setattr(g, "lang", values.pop("lang")))
    blueprint.url_defaults(lambda _, values: values.setdefault("lang", g.lang))

    @tool(blueprint, effect="read_only", scope="site")
    def language() -> str:
        """Give the language."""
        return g.lang

    app.register_blueprint(blueprint)
    assert tools.call("language", page="/fr/")["data"] == "fr"
    assert names(client, "/") == []
    assert "'language' is left off this page" in caplog.text


def test_script_name(app):
    app.register_blueprint(make_blueprint(page=None, scope="site"))
    app.config["APPLICATION_ROOT"] = "/mounted"
    client = app.test_client()
    assert ToolClient(client).call("ping")["data"] == "/mounted/_webmcp/tools/ping"
    assert 'src="/mounted/_webmcp/static/' in client.get("/").text


def test_a_tool_on_another_subdomain_is_left_out():
    app = Flask(__name__, subdomain_matching=True)
    app.config["SERVER_NAME"] = "site.test"
    WebMCP(app)
    add_page(app)
    app.register_blueprint(make_blueprint(scope="site"), subdomain="shop")
    assert names(app.test_client(), "http://site.test/") == []
    assert ToolClient(app.test_client()).call("ping", page="http://shop.site.test/")["data"]


@pytest.mark.parametrize("name", ["a.b", "..", "x-1"])
def test_any_valid_name_has_a_route(app, tools, name):
    app.register_blueprint(make_blueprint(tool_name=name), url_prefix="/shop")
    assert tools.call(name, page="/shop/")["status"] == "ok"


def test_async_functions_even_behind_a_sync_wrapper(app, tools):
    def passing(function):
        return wraps(function)(lambda **arguments: function(**arguments))

    async def later(number: int) -> int:
        """Add one."""
        return number + 1

    tool(app, effect="read_only")(later)
    tool(app, effect="read_only", name="wrapped")(passing(later))
    assert [tools.call(name, {"number": 1})["data"] for name in ("later", "wrapped")] == [2, 2]


def described() -> None:
    """Do nothing."""


def undescribed() -> None: ...


def untyped(x) -> None:
    """Do nothing."""


def starred(*values: int) -> None:
    """Do nothing."""


def unresolved(x: "Missing") -> None:  # noqa: F821
    """Do nothing."""


def opaque(x: Flask) -> None:
    """Do nothing."""


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (described, {"name": "two words"}, "'two words' needs another 'name'"),
        (described, {"effect": "read"}, "'described' has the effect 'read'"),
        (described, {"scope": "page"}, "'described' has the scope 'page'"),
        (described, {"confirm": str}, "'described' has 'confirm' but would never ask"),
        (described, {"when": True}, "'described' needs a function for 'when'"),
        (partial(described), {}, "A tool is a typed function"),
        (undescribed, {}, "'undescribed' has no description"),
        (untyped, {}, "'x' of the tool 'untyped' has no type"),
        (starred, {}, "'starred' takes '\\*values"),
        (unresolved, {}, "'unresolved' cannot be read.*module level"),
        (opaque, {}, "'opaque' cannot be described as JSON"),
        (login_required(described), {"effect": "consequential"}, "decorator below '@tool'"),
    ],
)
def test_mistakes_raise_at_once(app, function, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tool(app, **{"effect": "read_only", **options})(function)


def test_clashing_names_raise(app):
    app.register_blueprint(make_blueprint("first", page=None))
    with pytest.raises(ValueError, match="'ping' and would have one URL"):
        app.register_blueprint(make_blueprint("second", page=None))
    with pytest.raises(ValueError, match="'ping' and would be on one page"):
        app.register_blueprint(make_blueprint("third", scope="site"), url_prefix="/third")


unguarded = Blueprint("unguarded", __name__)


@tool(unguarded, effect="read_only")
def secret_plans() -> str:
    """Give the plans."""
    return "the plans"


secret_plans = login_required(secret_plans)


def test_a_guard_that_is_added_afterwards_raises_and_nothing_leaks(app, client, caplog):
    add_login(app)
    app.register_blueprint(unguarded)
    assert "the plans" not in post(client, "secret_plans").text
    assert "'secret_plans' has a decorator above '@tool'" in caplog.text


def test_setting_up_twice_or_never_raises(app, caplog):
    with pytest.raises(RuntimeError, match="already set up"):
        WebMCP(app)
    forgetful = Flask(__name__)
    forgetful.register_blueprint(make_blueprint())
    assert post(forgetful.test_client(), "ping").status_code == 500
    assert "Call 'WebMCP(app)'" in caplog.text


@pytest.mark.parametrize(
    ("key", "value"),
    [("WEBMCP_ENABLED", "False"), ("WEBMCP_MAX_INPUT_BYTES", 0), ("WEBMCP_STORE_URL", "memory://")],
)
def test_a_bad_setting_is_named(bare_app, key, value):
    bare_app.config[key] = value
    with pytest.raises(ValueError, match=key):
        WebMCP(bare_app)


def test_switched_off_nothing_is_offered_or_run(app, client):
    app.config["WEBMCP_ENABLED"] = False
    app.register_blueprint(make_blueprint(page=None, scope="site"))
    assert "webmcp" not in client.get("/").text
    assert post(client, "ping").status_code == 404
    assert client.get("/_webmcp/client.js").status_code == 404


def test_the_script_works_in_a_macro_and_is_empty_outside_a_request(app, client):
    add_templates(app, macros="{% macro head() %}{{ webmcp_script() }}{% endmacro %}")
    app.get("/macro")(lambda: html("", "{% import 'macros.html' as m %}{{ m.head() }}"))
    assert "runtime.js" in client.get("/macro").text
    with app.app_context():
        assert render_template_string("{{ webmcp_script() }}") == ""


def test_the_origin_trial_token_goes_with_pages_only(app, client):
    app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] = "token\n"
    app.get("/data")(lambda: {})
    assert client.get("/").headers["Origin-Trial"] == "token"
    assert "Origin-Trial" not in client.get("/data").headers
    app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] = ["for\r\n  Chrome", "forEdge"]
    assert client.get("/").headers.getlist("Origin-Trial") == ["forChrome", "forEdge"]


def test_other_routes_are_answered_exactly_as_before():
    def replies(*extensions):
        app = Flask(__name__)
        app.add_url_rule("/", "home", lambda: "<form toolname=a tooldescription=b></form>")
        app.add_url_rule("/broken", "broken", lambda: 1 / 0)
        for extension in extensions:
            extension(app)
        responses = [app.test_client().get(path) for path in ("/", "/broken", "/missing")]
        return [(r.status, list(r.headers), r.data) for r in responses]

    assert replies(WebMCP) == replies()


@pytest.mark.slow
def test_the_core_imports_no_optional_package():
    program = """
import sys, flask, flask_webmcp
app = flask.Flask("app")
flask_webmcp.WebMCP(app)
app.get("/")(lambda: flask.render_template_string(
    "{{ webmcp_script() }}<form {{ webmcp_form('a', 'b') }}>"))
assert app.test_client().get("/").text.endswith("<form >")
print({"bs4", "selectolax", "regress", "redis", "wtforms", "flask_login"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_each_tool_of_a_blueprint_has_its_own_url(app, client):
    blueprint = Blueprint("shop", __name__, url_prefix="/<shop>")
    blueprint.url_defaults(lambda _, values: values.setdefault("back", "/tools/a"))
    add_page(blueprint)
    for name in ("a", "tools", ".."):
        tool(blueprint, effect="read_only", name=name, description="Read.")(lambda: 1)
    app.register_blueprint(blueprint)
    for shop in ("red", "blue"):
        assert [entry["url"] for entry in tools_in(client.get(f"/{shop}/").text)] == [
            f"/{shop}/_webmcp/tools/{name}?back=/tools/a" for name in ("a", "tools", "~..")
        ]
