"""Programs that we did not write drive the sample."""

import itertools
import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

from sample_app import create_app
from tests.chromium import QUIET, Agent, executable
from tests.docs import blocks
from tests.sample.support import NAMES, TO_MIAMI, TO_SHANGHAI, sign_in_by_keyboard
from tests.servers import ROOT, free_port, running
from tests.support import NODE, NODE_MODULES

POLYFILL = NODE_MODULES / "@mcp-b/webmcp-polyfill/dist/index.iife.js"


@pytest.fixture
def site(serve, tmp_path):
    return serve(create_app({"INSTANCE_PATH": tmp_path}))


@pytest.fixture
def devtools(playwright):
    """Gives a function that calls a tool of the chrome-devtools-mcp server, and gives its text."""
    command = [NODE, NODE_MODULES / ".bin/chrome-devtools-mcp", "--headless", "--isolated"]
    command += [f"--executable-path={executable(playwright)}", "--category-experimental-webmcp"]
    command += ["--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"]
    flags = ["--enable-features=WebMCP", *QUIET, *["--no-sandbox"] * (os.geteuid() == 0)]
    command += [f"--chrome-arg={flag}" for flag in flags]
    off = ("UPDATE_CHECKS", "USAGE_STATISTICS", "CONFIG_DISCOVERY")
    env = os.environ | {f"CHROME_DEVTOOLS_MCP_NO_{name}": "1" for name in off}
    ids = itertools.count()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with running(command, env=env, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=(id := next(ids)), method=method, params=params)
            return next(r for r in map(json.loads, server.stdout) if r.get("id") == id)["result"]

        client = {"name": "tests", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield lambda name, **arguments: ask("tools/call", name=name, arguments=arguments)[
            "content"
        ][0]["text"]


def test_chrome_devtools_mcp(site, devtools):
    def execute(path, name, input):
        devtools("navigate_page", type="url", url=site + path)
        assert any(name in devtools("list_webmcp_tools") for _ in range(100))
        text = devtools("execute_webmcp_tool", toolName=name, input=json.dumps(input))
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]["output"]

    found = execute("/", "search_flights", TO_MIAMI)
    assert (found["status"], found["data"]["destination"]) == ("ok", "Miami (MIA), United States")
    assert "New York (JFK, LGA), United States to Miami (MIA)" in devtools("take_snapshot")
    status = execute("/status", "flight_status", TO_SHANGHAI)
    assert (status["status"], status["input"]) == ("ok", TO_SHANGHAI)
    assert len(status["data"]) > 1


def test_the_polyfill_with_no_browser_flag(site, plain_page):
    page = plain_page

    def execute(path, name, input):
        page.goto(site + path)
        page.wait_for_load_state("networkidle")
        script = """async ([name, input]) => {
            const tool = (await document.modelContext.getTools()).find((t) => t.name === name);
            return document.modelContext.executeTool(tool, JSON.stringify(input));
        }"""
        return json.loads(page.evaluate(script, [name, input]))

    page.goto(site)
    assert page.evaluate("'modelContext' in document") is False
    page.add_init_script(path=POLYFILL)
    assert execute("/", "search_flights", TO_SHANGHAI)["status"] == "ok"
    expect(page.locator("#summary")).to_contain_text("Beijing (PEK), China to Shanghai (SHA)")
    status = execute("/status", "flight_status", TO_SHANGHAI)
    assert (status["status"], status["input"]) == ("ok", TO_SHANGHAI)
    page.wait_for_url("**/status?origin=PEK*")


def test_playwright(site, page):
    def open_page(path):
        page.goto(site + path)
        page.wait_for_load_state("networkidle")
        return {tool["name"]: tool for tool in page.webmcp.tools()}

    tools = open_page("/")
    assert tools["search_flights"]["annotations"]["readOnly"]
    assert tools["book_flight"]["annotations"]["consequential"]
    assert page.webmcp.call_tool("search_flights", TO_MIAMI)["status"] == "ok"
    expect(page.locator("#summary")).to_contain_text(
        "New York (JFK, LGA), United States to Miami (MIA)"
    )
    refused = page.webmcp.call_tool("search_flights", {**TO_MIAMI, "passengers": 12})
    assert (refused["status"], list(refused["fields"])) == ("invalid_input", ["passengers"])

    assert "flight_status" in open_page("/status")
    status = page.webmcp.call_tool("flight_status", TO_SHANGHAI)
    assert (status["status"], status["input"]) == ("ok", TO_SHANGHAI)
    page.wait_for_url("**/status?origin=PEK*")


def test_the_playwright_examples_in_the_docs(site, page):
    examples = {}
    for language, text in blocks(ROOT / "docs/testing.md"):
        if language == "py":
            exec(text, examples)
    page.goto(f"{site}/sign-in")
    sign_in_by_keyboard(page)

    examples["test_the_page_follows_a_search"](page, site)
    offer = page.webmcp.call_tool("search_flights", TO_MIAMI)["data"]["offers"][0]
    order = {"offer_id": offer["id"], "passengers": NAMES}
    booked = examples["call_and_confirm"](page, "book_flight", order)
    assert (booked["status"], booked["data"]["passengers"]) == ("ok", NAMES)


AUDITS = ["webmcp-form-coverage", "webmcp-registered-tools", "webmcp-schema-validity"]


def test_lighthouse_on_each_page_of_the_sample(site, playwright, tmp_path):
    port = free_port()
    flags = [*QUIET, "--enable-features=WebMCP", f"--remote-debugging-port={port}"]
    command = [NODE, NODE_MODULES / "lighthouse/cli/index.js", f"--port={port}", "--quiet"]
    command += [f"--only-audits={','.join(AUDITS)}", "--output=json", "--disable-storage-reset"]
    command += ["--no-enable-error-reporting", "--disable-full-page-screenshot"]

    def audit(path):
        report = subprocess.run([*command, site + path], capture_output=True, check=True).stdout
        report = json.loads(report)
        assert report["finalDisplayedUrl"].partition("?")[0] == site + path
        assert [report["audits"][name]["score"] for name in AUDITS] == [1, 1, 1], path
        (section,) = report["audits"]["webmcp-registered-tools"]["details"]["items"]
        assert section["title"] == "Imperative Tools"
        return [row["tool"] for row in section["value"]["items"]]

    options = {"executable_path": executable(playwright), "args": flags}
    with playwright.chromium.launch_persistent_context(tmp_path / "profile", **options) as context:
        audit("/sign-in")
        audit("/sign-up")
        page = context.new_page()
        page.goto(f"{site}/sign-in")
        sign_in_by_keyboard(page)
        offer = Agent(page).call("search_flights", TO_SHANGHAI)["data"]["offers"][0]
        for path in ("/", "/bookings/", f"/bookings/new/{offer['id']}"):
            assert "book_flight" in audit(path)
        assert audit("/status").count("flight_status") == 1
        assert audit("/assistance").count("request_assistance") == 1
