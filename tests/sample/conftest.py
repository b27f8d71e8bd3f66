import pytest

from sample_app import create_app


@pytest.fixture
def app(tmp_path):
    return create_app({"INSTANCE_PATH": tmp_path, "TESTING": True})


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def tools(client):
    from flask_webmcp.testing import ToolClient

    return ToolClient(client)
