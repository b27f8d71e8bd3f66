"""Each test runs in Chromium with WebMCP, and in a browser that has only ``registerTool``."""

import pytest

from tests.browser.forms_app import create_app
from tests.chromium import without_move

# Chromium 156 has no switch for form tools alone, so this stands in for a browser without them.
ONLY_REGISTER_TOOL = """{
    const tools = new Map();
    document.modelContext = {
        async registerTool(tool, {signal}) {
            if (tools.has(tool.name)) throw new DOMException("Duplicate tool name");
            tools.set(tool.name, tool);
            signal.addEventListener("abort", () => tools.delete(tool.name));
        },
        getTools: async () => [...tools.values()],
        executeTool: async (tool, input, {signal}) =>
            JSON.stringify(await tool.execute(input, {signal})),
    };
}"""


@pytest.fixture(params=["native", "registerTool"])
def kind(request):
    return request.param


@pytest.fixture
def page(request, kind):
    browser = request.getfixturevalue("browser" if kind == "native" else "plain_browser")
    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        if kind == "registerTool":
            context.add_init_script(ONLY_REGISTER_TOOL)
        yield context.new_page()


@pytest.fixture
def app(tmp_path):
    return create_app(tmp_path)


@pytest.fixture
def visit(app, serve, page):
    site = serve(app)

    def visit(path, state="networkidle"):
        page.goto(site + path, wait_until=state)

    return visit


@pytest.fixture
def call(page, agent):
    """Call a form's tool, and wait for the page that follows."""

    def call(name, input):
        with page.expect_navigation():
            answer = agent.call(name, input)
        assert page.url.endswith(answer["navigating"])
        return without_move(answer)

    return call


@pytest.fixture
def show(app, visit):
    """Open a page with the form ``order``, which has these controls and attributes."""

    def show(controls, attributes="toolautosubmit", head=""):
        app.order = {"controls": controls, "attributes": attributes, "head": head}
        visit("/order")

    return show
