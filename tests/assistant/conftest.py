import pytest

from flask_webmcp import WebMCP, tool
from tests.assistant.support import KEY, Tab
from tests.model.endpoint import model_endpoint
from tests.support import add_login, add_page


@pytest.fixture
def endpoint():
    with model_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def app(bare_app, endpoint):
    app = bare_app
    app.config.update(endpoint.settings, WEBMCP_ASSISTANT="everyone", WEBMCP_MODEL_KEY=KEY)
    app.config.update(WEBMCP_DECLARATIVE_FORMS=True)
    WebMCP(app)
    add_login(app)
    add_page(app)

    @tool(app, effect="read_only")
    def find_tea(kind: str) -> str:
        """Find a tea."""

    @tool(app, effect="read_only", untrusted_content=True)
    def reviews() -> str:
        """Read the reviews."""

    @tool(app, effect="write")
    def save() -> str:
        """Save."""

    @tool(app, effect="consequential")
    def pay() -> str:
        """Pay."""

    return app


@pytest.fixture
def tab(client):
    return Tab(client)
