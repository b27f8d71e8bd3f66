import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.chromium import Agent, launch, serving

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    with launch(playwright) as browser:
        yield browser


@pytest.fixture(scope="package")
def plain_browser(playwright):
    """Chromium without WebMCP."""
    with launch(playwright, webmcp=False) as browser:
        yield browser


def _new_page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        yield context.new_page()


@pytest.fixture
def page(browser):
    yield from _new_page(browser)


@pytest.fixture
def plain_page(plain_browser):
    yield from _new_page(plain_browser)


@pytest.fixture
def agent(page):
    return Agent(page)


@pytest.fixture
def errors(page):
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    return errors


@pytest.fixture
def serve():
    """``serve(app)`` gives the URL of a server that lasts for the test."""
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(serving(app))


@pytest.fixture
def gate():
    """Holds a reply or a tool back until the test sets it."""
    gate = threading.Event()
    yield gate
    gate.set()
