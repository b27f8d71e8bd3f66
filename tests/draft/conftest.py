import pytest

from flask_webmcp import WebMCP
from flask_webmcp.testing import ToolClient
from tests.apps.drafting import draft, run_draft
from tests.draft.support import ruff_accepts


@pytest.fixture
def app(bare_app):
    WebMCP(bare_app)
    return bare_app


@pytest.fixture
def drafted(app):
    """Drafts for these arguments, and gives the command's result with ``call`` for its tools."""

    def drafted(*arguments):
        result = draft(app, *arguments)
        ruff_accepts(result.stdout)
        run_draft(result.stdout, app)
        tools = ToolClient(app.test_client())
        result.call = lambda name, page="/", /, **input: tools.call(name, input, page, confirm=True)
        result.names = lambda: [tool["name"] for tool in tools.tools()]
        return result

    return drafted
