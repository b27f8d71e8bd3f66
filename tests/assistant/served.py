"""An app with the assistant for gunicorn to serve, and a visitor's conversation with it."""

import json
from urllib.request import Request, urlopen

from flask import Flask

from flask_webmcp import WebMCP, tool
from tests.assistant.support import OK, URL, body_for
from tests.support import add_page

APP = "tests.assistant.served:create_app()"


def create_app():
    app = Flask(__name__)
    # All of the visitors come from one address.
    budget = {"person": 10**9, "site": 10**9}
    app.config.update(SECRET_KEY="a", WEBMCP_ASSISTANT="everyone", WEBMCP_ASSISTANT_BUDGET=budget)
    app.config.from_prefixed_env()
    WebMCP(app)
    add_page(app)
    tool(app, effect="read_only", name="find", description="Find.")(lambda: "found")
    return app


def environment_for(endpoint, store_url):
    settings = {**endpoint.settings, "WEBMCP_STORE_URL": store_url}
    return {f"FLASK_{name}": value for name, value in settings.items()}


def fetch(url, body=None):
    data = body and json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"}), timeout=120) as response:
        return response.read().decode()


def converse(site):
    """Open the page, ask, and send the result of the model's one call. Give its next reply."""
    page = fetch(site)

    def reply_to(body):
        return json.loads(fetch(site + URL, body).splitlines()[-1])["reply"]

    first = reply_to(body_for(page, "Find it"))
    return reply_to(body_for(page, ticket=first["ticket"], results=[OK]))
