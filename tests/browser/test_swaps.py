"""The registered tools stay equal to the page's, however the page changes."""

import pytest
from flask import Blueprint, render_template_string, session

from flask_webmcp import tool
from tests.support import add_node_modules, add_page

SCRIPT = "{{ webmcp_script() }}"
LINKS = '<a href="/a/">a</a> <a href="/b/">b</a>'
LIBRARIES = {
    "htmx 2": ("htmx2/dist/htmx.js", "hx-boost=true"),
    "htmx 4": ("htmx.org/dist/htmx.js", "hx-boost:inherited=true"),
    "Turbo": ("@hotwired/turbo/dist/turbo.es2017-umd.js", ""),
    "none": (None, ""),
}


def offer(owner, name, function=lambda: 1, effect="read_only", **options):
    tool(owner, effect=effect, name=name, description="Do it.", **options)(function)


def add_sections(app, library, script_in_head):
    source, boost = LIBRARIES[library]
    head = f'<script src="/npm/{source}"></script>' if source else ""
    add_node_modules(app)
    offer(app, "everywhere")
    for name in "ab":
        section = Blueprint(name, __name__, url_prefix=f"/{name}")
        body = f"<nav {boost}>{LINKS}</nav><h1>{name}</h1>"
        add_page(
            section, "/", *((body, head + SCRIPT) if script_in_head else (body + SCRIPT, head))
        )
        offer(section, f"only_{name}")
        offer(section, "shared", (lambda: "a") if name == "a" else (lambda: "b"))
        app.register_blueprint(section)


@pytest.mark.parametrize("script_in_head", [True, False], ids=["head", "body"])
@pytest.mark.parametrize("library", LIBRARIES)
def test_links_and_history(app, serve, page, agent, errors, library, script_in_head):
    def arrive_at(name):
        page.wait_for_selector(f"h1:text('{name}')")
        agent.wait_for("everywhere", "shared", f"only_{name}")
        assert agent.call("shared")["data"] == name

    add_sections(app, library, script_in_head)
    page.goto(serve(app) + "/a/")
    page.evaluate("window.sameDocument = true")
    arrive_at("a")
    for name in "bab":
        page.click(f"a:text('{name}')")
        arrive_at(name)
    assert page.evaluate("!!window.sameDocument") == (library != "none")
    page.evaluate("history.back()")
    arrive_at("a")
    page.evaluate("history.forward()")
    arrive_at("b")
    assert errors == []


@pytest.mark.parametrize("library", ["htmx 2", "htmx 4"])
def test_a_swap_that_leaves_the_script_behind(app, serve, page, agent, errors, library):
    source, boost = LIBRARIES[library]
    inherited = ":inherited" if library == "htmx 4" else ""
    swap = f"hx-select{inherited}=main hx-target{inherited}=main hx-swap{inherited}=outerHTML"
    add_node_modules(app)
    for name in "ab":
        # The server escapes the "@" of this path, and the browser does not.
        section = Blueprint(name, __name__, url_prefix=f"/@{name}")
        links = LINKS.replace('"/', '"/@')
        body = f"<nav {boost} {swap}>{links}</nav><main>{name}</main>{SCRIPT}"
        add_page(section, "/", body, f'<script src="/npm/{source}"></script>')
        offer(section, f"only_{name}")
        app.register_blueprint(section)

    page.goto(serve(app) + "/@a/")
    page.evaluate("window.sameDocument = true")
    for name in "bab":
        page.click(f"a:text('{name}')")
        page.wait_for_selector(f"main:text('{name}')")
        agent.wait_for(f"only_{name}")
    assert (page.evaluate("window.sameDocument"), errors) == (True, [])


def test_a_fragment_brings_its_tools_and_takes_them_away(app, serve, page, agent, errors):
    add_node_modules(app)
    cart = Blueprint("cart", __name__, url_prefix="/cart")
    offer(cart, "in_cart")
    cart.add_url_rule("/", "open", lambda: render_template_string(SCRIPT))
    cart.add_url_rule("/close", "close", lambda: "closed")
    app.register_blueprint(cart)
    offer(app, "everywhere")
    buttons = "".join(
        f'<button hx-get="/cart/{path}" hx-target="#cart">{text}</button>'
        for path, text in [("", "Open"), ("close", "Close")]
    )
    head = '<script src="/npm/htmx2/dist/htmx.js"></script>' + SCRIPT
    add_page(app, "/shop", f"{buttons}<div id=cart></div>", head)
    page.goto(serve(app) + "/shop")
    for _ in range(2):
        page.click("text=Open")
        agent.wait_for("everywhere", "in_cart")
        page.click("button:text('Close')")
        agent.wait_for("everywhere")
    assert errors == []


@pytest.fixture
def accounts(app, serve):
    offer(app, "sign_in", lambda: session.update(user=1), "write", when=lambda: not session)
    offer(app, "sign_out", lambda: session.clear(), "write", when=lambda: bool(session))
    add_page(app, "/other")
    return serve(app)


def test_signing_in_and_out_by_a_tool(accounts, page, agent, errors):
    page.goto(accounts)
    for name, other in [("sign_in", "sign_out"), ("sign_out", "sign_in")] * 2:
        assert agent.call(name)["status"] == "ok"
        agent.wait_for(other)
    assert errors == []


def test_a_restored_page_learns_of_a_sign_in_elsewhere(accounts, page, agent, errors):
    page.goto(accounts)
    page.evaluate("window.restored = true")
    page.goto(f"{accounts}/other")
    agent.call("sign_in")
    page.evaluate("history.back()")
    page.wait_for_function("window.restored")
    agent.wait_for("sign_out")
    assert errors == []
