"""Calls and page loads in Chromium, ours and the peers', each under gunicorn on loopback."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack

from playwright.sync_api import Browser, sync_playwright

from tests.chromium import launch
from tests.servers import gunicorn

from .timing import Row
from .work import INPUT, TOOLS

OURS = "flask-webmcp"
THREADS = ["--threads", "2"]
APPS = {
    OURS: ("with_flask:with_tools()", THREADS, "/"),
    "fastapi-webmcp": ("with_fastapi:app", ["-k", "uvicorn_worker.UvicornWorker"], "/agent/"),
    "webmcp-django": ("with_django:app", THREADS, "/"),
}
WHEN_REGISTERED = f"""window.registered = new Promise((resolve) => {{
    let count = 0;
    document.modelContext.ontoolchange = () => ++count === {TOOLS} && resolve(performance.now());
}})"""
TIME_CALLS = """async (input) => {
    const context = document.modelContext;
    const execute = async (input) => {
        const [headers, body] = [{"Content-Type": "application/json"}, JSON.stringify(input)];
        return (await fetch("/slots", {method: "POST", headers, body})).json();
    };
    const [{description, inputSchema}] = await context.getTools();
    await context.registerTool({name: "by_hand", description, inputSchema, execute});
    const tools = await context.getTools();
    const times = {slots_0: [], by_hand: []};
    for (let round = 0; round < 2000; round++) {
        for (const name of round % 2 ? ["slots_0", "by_hand"] : ["by_hand", "slots_0"]) {
            const tool = tools.find((tool) => tool.name === name);
            const start = performance.now();
            const answer = await context.executeTool(tool, input);
            times[name].push(performance.now() - start);
            if (!answer.includes("14:30")) throw new Error(answer);
        }
    }
    return Object.values(times);
}"""


def middle_mean(times: list[float]) -> float:
    """The mean of the middle half. A page's clock is too coarse for a median."""
    return statistics.mean(sorted(times)[len(times) // 4 : -len(times) // 4])


def first_visit(browser: Browser, url: str) -> float:
    """Milliseconds from the start of a navigation, with an empty cache, until the last tool."""
    with browser.new_context() as context:
        context.add_init_script(WHEN_REGISTERED)
        page = context.new_page()
        page.goto(url)
        return float(page.evaluate("registered"))


def calls(browser: Browser, url: str) -> list[float]:
    with browser.new_context() as context:
        context.add_init_script(WHEN_REGISTERED)
        page = context.new_page()
        page.goto(url)
        page.evaluate("registered")
        return [middle_mean(times) for times in page.evaluate(TIME_CALLS, INPUT)]


def in_chromium() -> Iterator[Row]:
    with ExitStack() as stack:
        browser = stack.enter_context(launch(stack.enter_context(sync_playwright())))
        urls = {}
        for name, (app, options, path) in APPS.items():
            server = gunicorn(f"benchmarks.{app}", workers=1, options=options)
            urls[name] = stack.enter_context(server).url + path

        for name, url in urls.items():
            measure = f"`executeTool`: {name} / by hand, on its framework"
            yield Row(measure, *calls(browser, url), 1.03 if name == OURS else None, "ms")

        rounds = [[first_visit(browser, url) for url in urls.values()] for _ in range(31)]
        ours, *peers = map(statistics.median, zip(*rounds, strict=True))
        for name, time in zip(list(urls)[1:], peers, strict=True):
            yield Row(f"Until 20 tools are registered: {OURS} / {name}", ours, time, 1, "ms")
