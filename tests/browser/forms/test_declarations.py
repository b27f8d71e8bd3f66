"""Which forms get our tool, and how they are described."""

import gzip
import json

import pytest
from flask import Response, request

from flask_webmcp import Fragment, Result, tool
from flask_webmcp.declarative._serve import form_entries
from tests.browser.test_scanner_parity import PageMaker
from tests.declarative.test_scan import CASES
from tests.support import add_page, add_templates, html

NATIVE = pytest.mark.parametrize("kind", ["native"])
BOOM = "<form action=/search toolname=late tooldescription=Go toolautosubmit><input name=q></form>"
SLIDER = "<input type=range name=level max=10>"


def assert_is_ours(agent):
    """Chromium's own tool would answer ``null``."""
    agent._until(lambda tools: tools.get("late", {}).get("annotations"))
    assert agent.call("late", {"q": "boom"})["status"] == "failed"


def test_a_form_that_a_script_adds(app, visit, page, agent):
    add_page(app, "/empty")
    visit("/empty")
    page.evaluate("(form) => document.body.insertAdjacentHTML('beforeend', form)", BOOM)
    assert_is_ours(agent)


def test_a_form_that_a_script_annotates(app, visit, page, agent):
    add_page(app, "/plain", "<form action=/search toolautosubmit><input name=q></form>")
    visit("/plain")
    for attribute in ("toolname", "tooldescription"):
        page.locator("form").evaluate("(form, name) => form.setAttribute(name, 'late')", attribute)
    assert_is_ours(agent)


def test_a_form_in_a_fragment(app, visit, agent):
    add_templates(app, form=BOOM)
    add_page(app, "/empty", "<div id=out></div>")
    shown = Result(1, show=[Fragment("#out", "form.html")])
    tool(app, effect="read_only", name="open", description="Open.")(lambda: shown)
    visit("/empty")
    agent.call("open")
    assert_is_ours(agent)


@pytest.mark.parametrize("way", ["streamed", "compressed"])
def test_a_form_in_a_reply_that_the_server_cannot_scan(app, visit, agent, errors, way):
    @app.get("/unscanned")
    def unscanned():
        if way == "streamed":
            return iter([html(BOOM)])
        return Response(gzip.compress(html(BOOM).encode()), headers={"Content-Encoding": "gzip"})

    visit("/unscanned")
    assert errors == []
    assert_is_ours(agent)


def test_a_browser_with_no_webmcp_lists_an_added_form_to_the_pages_scripts(app, serve, plain_page):
    add_page(app, "/empty")
    plain_page.goto(serve(app) + "/empty")
    plain_page.evaluate("(form) => document.body.insertAdjacentHTML('beforeend', form)", BOOM)
    plain_page.wait_for_function("flaskWebMCP.tools().length")
    assert plain_page.evaluate("flaskWebMCP.call('late', {q: 'a'})")["data"] == ["a"]


@NATIVE
def test_with_the_flag_off_a_form_keeps_chromiums_tool(app, visit, page, agent):
    app.config["WEBMCP_DECLARATIVE_FORMS"] = False
    add_page(app, "/form", BOOM)
    visit("/form")
    assert agent.tools()["late"]["annotations"] is None


@NATIVE
@pytest.mark.parametrize(
    "markup",
    [
        "<form {}><input name=q autofocus></form>",
        "<table><form {}><tr><td><input name=q autofocus></td></tr></form></table>",
        "<form {}><input name=q autofocus><count-me></count-me></form>",
    ],
    ids=["plain", "misnested", "custom element"],
)
def test_taking_a_form_over_leaves_the_page_as_it_was(app, visit, page, agent, markup):
    attributes = 'action=/search toolname=late tooldescription="Find." toolautosubmit'
    script = """<script>
        let connections = 0;
        customElements.define("count-me", class extends HTMLElement {
            connectedCallback() { connections++ }
        });
        document.querySelector("input").focus();
        addEventListener("DOMContentLoaded", () => {
            window.found = document.querySelector("form[toolname=late][tooldescription]") !== null;
        });
    </script>"""
    add_page(app, "/form", markup.format(attributes) + script)
    visit("/form")
    state = "[found, connections < 2, document.activeElement.name, document.forms[0].length]"
    assert page.evaluate(state) == [True, True, "q", 1]
    assert_is_ours(agent)


@pytest.mark.parametrize(
    "change",
    [
        "form.setAttribute('tooldescription', 'Other.')",
        "form.append(Object.assign(document.createElement('input'), {name: 'more'}))",
        "document.body.append(form)",
        "form.replaceWith(form.cloneNode(true))",
        "form.big.append(new Option('more')); form.big.after(document.createElement('label'))",
    ],
)
def test_a_form_that_keeps_changing_stays_ours(show, page, agent, errors, change):
    show(f"{SLIDER}<select name=big>{''.join(f'<option>{n}' for n in range(60))}</select>")
    for _ in range(3):
        page.locator("form").evaluate(f"(form) => {{ {change} }}")
        agent._until(lambda tools: tools.get("order", {}).get("annotations"))
        page.wait_for_timeout(50)
        assert agent.call("order", {"level": 50})["status"] == "invalid_input"
    assert errors == []


def test_a_change_of_autosubmit_reaches_the_description_and_the_call(app, visit, page, agent):
    visit("/manual")
    page.locator("form").evaluate("(form) => form.toggleAttribute('toolautosubmit')")
    agent._until(lambda tools: tools.get("note", {}).get("description") == "Leave a note.")
    page.wait_for_timeout(50)
    assert agent.call("note", {"text": "quiet"})["status"] == "ok"


@pytest.mark.parametrize("kind", ["registerTool"])
def test_the_page_describes_a_form_as_the_server_does(app, serve, page):
    pages = [case["html"] for case in CASES if "shadowrootmode" not in case["html"]]
    # Chromium drops a field that shares an image button's name. The page has no need to.
    generated = (PageMaker(seed).page(misnested=False) for seed in range(25))
    pages += [markup.replace('type="image"', 'type="submit"') for markup in generated]

    @app.get("/case")
    def case():
        # The reply is streamed, so that only the page describes its forms.
        return iter([html("").removesuffix("</body></html>") + pages[int(request.args["n"])]])

    site, different, parameters = serve(app), [], 0
    script = """async (expected) => {
        await (await import(document.querySelector("script[src]").src)).load("forms");
        const tools = flaskWebMCP.tools().toSorted((a, b) => (a.name < b.name ? -1 : 1));
        return [tools, JSON.parse(expected)].map((each) => JSON.stringify(each));
    }"""
    for number, markup in enumerate(pages):
        page.goto(f"{site}/case?n={number}")
        entries = form_entries("<!doctype html><body>" + markup)
        parameters += sum(len(entry["inputSchema"]["properties"]) for entry in entries)
        actual, expected = page.evaluate(script, json.dumps(entries))
        different += [(markup, actual, expected)] if actual != expected else []
    assert (different, parameters > 400) == ([], True)


@NATIVE
def test_a_call_that_reaches_chromiums_tool_in_between_sends_nothing(app, show, page):
    show("<input name=a>")
    answer = page.evaluate("""async () => {
        const context = document.modelContext;
        const list = context.getTools.bind(context);
        // The runtime cannot see that it has lost the name.
        context.getTools = () => new Promise(() => {});
        document.forms[0].setAttribute("tooltitle", "New");
        await new Promise((resolve) => setTimeout(resolve, 100));
        return context.executeTool((await list())[0], {a: "1"});
    }""")
    assert (json.loads(answer)["status"], app.received) == ("unavailable", [])
