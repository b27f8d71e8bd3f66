import gc

import pytest
from flask import Flask
from hypothesis import HealthCheck, is_hypothesis_test, settings

from flask_webmcp import WebMCP
from flask_webmcp.testing import ToolClient
from tests.servers import ROOT, redis_server
from tests.support import add_page

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full-size", action="store_true", help="Run the soak tests in full.")


def pytest_collection_modifyitems(items):
    for item in items:
        folders = item.path.relative_to(ROOT).parts
        if "browser" in folders:
            item.add_marker("browser")
        if "redis" in item.fixturenames:
            item.add_marker("redis")
        # The sample hashes a password as it starts, and an endpoint needs the model's libraries.
        is_slow_to_set_up = "sample" in folders or "endpoint" in item.fixturenames
        if is_slow_to_set_up or is_hypothesis_test(item.function):
            item.add_marker("slow")
        if "soak_size" in item.fixturenames:
            item.add_marker("soak")


def pytest_collection_finish():
    """The collector would go through all that has been imported, again and again."""
    gc.set_threshold(50_000)


@pytest.fixture
def soak_size(pytestconfig):
    """``soak_size(short, full)`` chooses how often a soak test repeats itself."""
    return lambda short, full: full if pytestconfig.getoption("--full-size") else short


@pytest.fixture
def bare_app(tmp_path):
    """An app with no extension and no routes. Exceptions give a 500, as in production."""
    app = Flask(__name__, instance_path=str(tmp_path / "instance"))
    app.secret_key = "for tests"
    return app


@pytest.fixture
def app(bare_app):
    WebMCP(bare_app)
    add_page(bare_app)
    return bare_app


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def tools(client):
    return ToolClient(client)


@pytest.fixture(scope="session")
def _redis(tmp_path_factory):
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis(_redis):
    _redis.client.flushall()
    return _redis


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.redis)])
def store_url(request, tmp_path):
    if request.param == "redis":
        return request.getfixturevalue("redis").url
    return f"sqlite:///{tmp_path / 'calls.sqlite3'}"
