"""Imitations of the browsers and agents that people have. None of the real ones can run here."""

from pathlib import Path

import pytest

from tests.chromium import Agent


class Host(Agent):
    """Lists and calls tools through an imitation. Names are given as the page has them."""

    def tools(self):
        prefix, listed = self.page.evaluate("async () => [host.prefix ?? '', await host.list()]")
        return {tool["name"].removeprefix(prefix): tool for tool in listed}

    def start(self, name, input=None):
        self._until(lambda tools: name in tools)
        script = "([name, input]) => ({answer: host.call((host.prefix ?? '') + name, input)})"
        return self.page.evaluate_handle(script, [name, input or {}])

    def finish(self, call):
        return call.evaluate("call => call.answer")

    @property
    def registrations(self):
        return self.page.evaluate("host.registrations")


@pytest.fixture(params=["chatgpt", "chrome_160", "leo"])
def host(request):
    return request.param


@pytest.fixture
def page(request, host):
    browser = request.getfixturevalue("browser" if host == "leo" else "plain_browser")
    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        context.add_init_script(path=Path(__file__).with_name(f"{host}.js"))
        yield context.new_page()


@pytest.fixture
def agent(page):
    return Host(page)
