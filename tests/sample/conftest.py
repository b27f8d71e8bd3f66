import pytest

from sample_app import create_app


@pytest.fixture
def app(tmp_path):
    return create_app({"INSTANCE_PATH": tmp_path, "TESTING": True})
