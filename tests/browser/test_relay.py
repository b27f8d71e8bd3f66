"""The official MCP client uses the sample through ``@mcp-b/webmcp-local-relay``, on loopback."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from flask import request
from playwright.sync_api import expect

from sample_app import create_app
from tests.browser.test_confirm import CONFIRM, DIALOG
from tests.browser.test_retries import wait_until
from tests.docs import blocks
from tests.sample.support import NAMES, TO_MIAMI, TO_SHANGHAI, sign_in_by_keyboard
from tests.servers import ROOT, free_port, running
from tests.support import NODE, NODE_MODULES

RELAY = NODE_MODULES / "@mcp-b/webmcp-local-relay/dist"
(SCRIPTS,) = (text for kind, text in blocks(ROOT / "docs/agents.md") if kind == "html")


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, method, **parameters):
        print(json.dumps([method, parameters]), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def names(self):
        self.send("listTools")
        return {tool["name"] for tool in self.receive()["tools"]}

    def start(self, name, input):
        self.send("callTool", name=name, arguments=input)

    def finish(self):
        """What a model would read."""
        return self.receive()["content"][0]["text"]

    def call(self, name, input):
        self.start(name, input)
        return json.loads(self.finish())


@pytest.fixture
def client(serve, tmp_path, plain_page):
    """The sample has the scripts that the docs give, and the person has signed in."""
    port = free_port()
    app = create_app({"INSTANCE_PATH": tmp_path})
    app.static_folder = shutil.copytree(app.static_folder, tmp_path / "static")
    folder = shutil.copytree(RELAY / "browser", tmp_path / "static/relay")
    shutil.copy(NODE_MODULES / "@mcp-b/webmcp-polyfill/dist/index.iife.js", folder / "polyfill.js")

    def add_relay(response):
        if request.path.endswith("widget.html"):
            # The relay's frame looks for it on other ports too, which are none of our business.
            response.headers["Content-Security-Policy"] = f"connect-src ws://127.0.0.1:{port}"
        elif response.mimetype == "text/html":
            del response.headers["Content-Security-Policy"]
            scripts = SCRIPTS.replace("9333", str(port))
            response.set_data(response.get_data(as_text=True).replace("<head>", f"<head>{scripts}"))
        return response

    # Flask runs the first of these last, so it sees the sample's policy.
    app.after_request_funcs[None].insert(0, add_relay)
    site = serve(app)
    command = [NODE, Path(__file__).with_name("mcp_client.mjs"), NODE, RELAY / "cli.js"]
    command += ["--port", str(port), "--widget-origin", site]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        client = Client(process)
        client.site = site
        assert "search_flights" not in client.names()
        plain_page.goto(f"{site}/sign-in")
        sign_in_by_keyboard(plain_page)
        wait_until(plain_page, lambda: "book_flight" in client.names())
        yield client
        plain_page.close()
        process.stdin.close()
        process.wait(15)


def order_of(client):
    offer = client.call("search_flights", TO_MIAMI)["data"]["offers"][0]
    return {"offer_id": offer["id"], "passengers": NAMES}


def test_list_search_book_and_use_a_form(client, plain_page):
    order = order_of(client)
    expect(plain_page.locator("#summary")).to_contain_text(
        "New York (JFK, LGA), United States to Miami (MIA)"
    )
    client.start("book_flight", order)
    plain_page.click(CONFIRM)
    booked = json.loads(client.finish())
    assert (booked["status"], booked["data"]["passengers"]) == ("ok", NAMES)

    plain_page.goto(f"{client.site}/status")
    wait_until(plain_page, lambda: "flight_status" in client.names())
    plain_page.wait_for_load_state("networkidle")
    assert client.call("flight_status", TO_SHANGHAI)["input"] == TO_SHANGHAI


def test_a_person_who_confirms_after_the_relay_has_given_up(client, plain_page):
    order = order_of(client)
    client.start("book_flight", order)
    plain_page.wait_for_selector(DIALOG)
    assert "timeout" in client.finish()
    with plain_page.expect_response("**/book_flight"):
        plain_page.click(CONFIRM)
    plain_page.wait_for_timeout(300)
    again = client.call("book_flight", order)
    assert (again["status"], again["repeated"]) == ("ok", True)
