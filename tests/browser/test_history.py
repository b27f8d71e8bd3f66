"""Each address that a result gives is a step in the history, and the page agrees with it."""

import pytest
from flask import Blueprint, request
from playwright.sync_api import expect

from flask_webmcp import Fragment, Result, tool
from tests.browser.test_swaps import LIBRARIES
from tests.chromium import Agent, launch
from tests.support import add_node_modules, add_page, add_templates, html


@pytest.fixture(scope="module", params=["cache on", "cache off"])
def history_browser(request, playwright, browser):
    if request.param == "cache on":
        yield browser
    else:
        with launch(playwright, back_forward_cache=False) as uncached:
            yield uncached


def add_search(app, library="none"):
    source, boost = LIBRARIES[library]
    head = (f'<script src="/npm/{source}"></script>' if source else "") + "{{ webmcp_script() }}"
    links = f'<nav {boost}><a href="/other">other</a></nav> <a href="#out">results</a>'
    add_node_modules(app)
    add_templates(app, out="{{ q }}")

    @app.get("/search")
    def search_page():
        return html(links + "<p id=out>{{ q }}</p>", head, q=request.args.get("q", "nothing"))

    @app.get("/other")
    def other():
        return html("<p id=out>other</p>", head)

    @tool(app, effect="read_only")
    def search(q: str) -> Result[str]:
        """Search."""
        return Result(q, show=[Fragment("#out", "out.html", q=q)], url=f"/search?q={q}")


@pytest.mark.parametrize("library", LIBRARIES)
def test_back_and_forward_agree_with_the_address(app, serve, history_browser, library):
    add_search(app, library)
    site = serve(app)
    with history_browser.new_context() as context:
        page = context.new_page()
        agent = Agent(page)

        def arrive_at(address, text):
            expect(page.locator("#out")).to_have_text(text)
            page.wait_for_function("document.readyState === 'complete'")
            assert (page.url, page.inner_text("#out")) == (site + address, text)

        def go(steps, address, text):
            page.evaluate(f"setTimeout(() => history.go({steps}))")
            arrive_at(address, text)

        page.goto(f"{site}/search")
        for q in ("one", "two", "two"):
            agent.call("search", {"q": q})
        go(-1, "/search?q=one", "one")
        go(-1, "/search", "nothing")
        go(2, "/search?q=two", "two")

        # The library now takes a snapshot of a page that the result has changed.
        agent.call("search", {"q": "three"})
        page.click("text=other")
        arrive_at("/other", "other")
        go(-2, "/search?q=two", "two")
        go(2, "/other", "other")
        go(-1, "/search?q=three", "three")
        go(-1, "/search?q=two", "two")


def test_a_link_within_the_page_reloads_nothing(app, serve, page, agent):
    add_search(app)
    page.goto(serve(app) + "/search")
    agent.call("search", {"q": "one"})
    page.evaluate("window.sameDocument = true")
    page.click("text=results")
    page.go_back()
    assert agent.call("search", {"q": "one"})["data"] == "one"
    assert page.evaluate("[window.sameDocument, navigation.canGoForward]") == [True, True]


def test_a_results_address_keeps_the_pages_tools(app, serve, page, agent):
    books = Blueprint("books", __name__, url_prefix="/books")
    add_page(books)
    show = tool(books, effect="read_only", name="show", description="Show a book.")
    show(lambda: Result("Emma", url="/elsewhere"))
    app.register_blueprint(books)
    page.goto(serve(app) + "/books/")
    agent.call("show")
    page.evaluate("flaskWebMCP.refresh()")
    assert (page.url.endswith("/elsewhere"), list(agent.tools())) == (True, ["show"])
