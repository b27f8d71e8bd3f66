"""A whole conversation with the sample's assistant: search, narrow, sign in, book and confirm.

The tests replay a real model's side of it. To record that again, and to retake the README's
picture, start a model that needs no key and run::

    python -m tests.browser.sample_conversation http://127.0.0.1:8080/v1 MODEL
"""

import datetime as dt
import json
import sys
import tempfile
from contextlib import contextmanager
from urllib.request import Request, urlopen

import time_machine
from playwright.sync_api import sync_playwright

from sample_app import create_app
from tests.browser.assistant.support import Chat
from tests.chromium import launch, serving
from tests.model.endpoint import RECORDINGS, model_endpoint
from tests.sample.support import NAMES, sign_in_by_keyboard
from tests.servers import ROOT

#: The model's dates and the offers' ids hold only for the day of the recording.
NOW = dt.datetime(2027, 1, 13, 12, tzinfo=dt.UTC)

SEARCH = (
    "I need to find a round-trip flight from New York to Miami for two passengers, departing on"
    " March 15th and returning on March 22nd, with no stops."
)
NARROW = "Search again, for morning flights only."
BOOK = f"Book the cheapest for {' and '.join(NAMES)}."


@contextmanager
def sample_chat(page, settings, instance_path):
    with time_machine.travel(NOW.timestamp()):
        app = create_app({"INSTANCE_PATH": instance_path, **settings})
        with serving(app) as site:
            page.clock.set_fixed_time(NOW)
            page.set_viewport_size({"width": 1440, "height": 900})
            yield Chat(page, site)


def ask_and_wait(chat, question):
    chat.ask(question)
    chat.log.get_by_text(question).wait_for()
    wait_for_answer(chat)


def wait_for_answer(chat):
    chat.button("Stop").wait_for(state="hidden")


def sign_in(chat):
    chat.log.get_by_role("link", name="Sign in").click()
    sign_in_by_keyboard(chat.page)


def _forward(endpoint, url, replies):
    """Answer the endpoint's newest request from the real model, and keep what that sends."""
    endpoint.add(_forward(endpoint, url, replies))
    body = json.dumps(endpoint.requests[-1]).encode()
    request = Request(f"{url}/chat/completions", body, {"Content-Type": "application/json"})
    with urlopen(request) as response:
        reply = response.read()
    replies.append(reply)
    yield reply


def record(url, model):
    replies = []
    with (
        sync_playwright() as playwright,
        launch(playwright, webmcp=False) as browser,
        model_endpoint() as endpoint,
        tempfile.TemporaryDirectory() as instance_path,
    ):
        endpoint.add(_forward(endpoint, url.rstrip("/"), replies))
        page = browser.new_page()
        page.set_default_timeout(20 * 60_000)
        settings = {**endpoint.settings, "WEBMCP_MODEL": model}
        with sample_chat(page, settings, instance_path) as chat:
            for question in (SEARCH, NARROW, BOOK):
                ask_and_wait(chat, question)
                print(chat.log.inner_text(), flush=True)
                if question == NARROW:
                    page.screenshot(path=ROOT / "docs/assistant.png")
            sign_in(chat)
            chat.answer_dialog("confirm")
            wait_for_answer(chat)
            print(chat.log.inner_text())
    (RECORDINGS / "conversation.sse").write_bytes(b"".join(replies))


if __name__ == "__main__":
    record(*sys.argv[1:])
