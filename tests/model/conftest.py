import pytest

from tests.model.endpoint import model_endpoint


@pytest.fixture
def endpoint(app):
    with model_endpoint() as endpoint:
        app.config.update(endpoint.settings)
        yield endpoint
