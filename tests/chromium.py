"""Start Chromium, serve an app to it, and call tools as an agent does."""

import json
import os
import shutil
import threading
from contextlib import contextmanager

from werkzeug.serving import WSGIRequestHandler, make_server

from tests.support import NODE_MODULES

LIST_AGAIN = "Another page is about to load. Wait two seconds, then list the tools again."
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each new window would load its address bar's two pages, which takes longer than most tests do.
# This flag replaces Playwright's own, so it repeats those of its features that matter here.
_DISABLED = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "HttpsUpgrades", "PaintHolding"]
_DISABLED += ["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose"]
_DISABLED += [
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
]
QUIET.append(f"--disable-features={','.join(_DISABLED)}")


def executable(playwright):
    return (
        os.environ.get("CHROMIUM")
        or shutil.which("chromium")
        or playwright.chromium.executable_path
    )


def launch(playwright, *, webmcp=True, back_forward_cache=True):
    return playwright.chromium.launch(
        executable_path=executable(playwright),
        args=[*QUIET, "--enable-features=WebMCP"] if webmcp else QUIET,
        ignore_default_args=["--disable-back-forward-cache"] if back_forward_cache else [],
    )


class _Unlogged(WSGIRequestHandler):
    def log(self, *args):
        pass


@contextmanager
def serving(app):
    """Serve a WSGI app on a free loopback port, and give its URL."""
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Unlogged)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


def axe_violations(page, selector):
    """What axe-core finds wrong with the accessibility of an element."""
    page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text("utf-8"))
    return page.evaluate("async (selector) => (await axe.run(selector)).violations", selector)


def without_move(answer):
    """An answer without what it says of the page's leaving, which ``ToolClient`` has no part in."""
    rest = {key: value for key, value in answer.items() if key not in ("navigating", "message")}
    assert ("navigating" in answer) == answer.get("message", "").endswith(LIST_AGAIN)
    message = answer.get("message", "").removesuffix(LIST_AGAIN).rstrip()
    return rest | {"message": message} if message else rest


class Agent:
    """Uses a page's tools through ``document.modelContext`` and nothing else."""

    def __init__(self, page):
        self.page = page

    def tools(self):
        listed = self.page.evaluate(
            """async () => (await document.modelContext.getTools()).map(
                ({name, title, description, inputSchema, annotations}) =>
                ({name, title, description, inputSchema, annotations}))"""
        )
        return {tool["name"]: tool for tool in listed}

    def wait_for(self, *names):
        """Wait until the page's tools are exactly these."""
        self._until(lambda tools: set(tools) == set(names))

    def start(self, name, input=None):
        """Begin a call, and give a handle for ``finish`` or ``abort``."""
        self._until(lambda tools: name in tools)
        return self.page.evaluate_handle(
            """async ([name, input]) => {
                const context = document.modelContext;
                const tool = (await context.getTools()).find((tool) => tool.name === name);
                const control = new AbortController();
                const answer = context.executeTool(tool, JSON.parse(input), control);
                answer.catch(() => {});
                return {answer, control};
            }""",
            [name, json.dumps(input or {})],
        )

    def finish(self, call):
        return json.loads(call.evaluate("call => call.answer"))

    def abort(self, call):
        call.evaluate("call => call.control.abort()")

    def call(self, name, input=None):
        return self.finish(self.start(name, input))

    def confirm(self, name, input=None):
        """Call a consequential tool while the person presses the confirm button."""
        call = self.start(name, input)
        self.page.click("dialog[data-webmcp-confirm] button[value=confirm]")
        return self.finish(call)

    def _until(self, ready):
        for _ in range(500):
            if ready(tools := self.tools()):
                return
            self.page.wait_for_timeout(20)
        raise AssertionError(f"The page's tools stayed {sorted(tools)}.")
