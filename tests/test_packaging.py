"""Each way to install gives a working library, in a clean environment outside the checkout."""

import json
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.docs import PAGES, blocks
from tests.servers import ROOT

pytestmark = pytest.mark.slow

USE = r"""
import importlib.util, json, re
from flask_webmcp.testing import ToolClient
from app import app

client = app.test_client()
script = re.search(r'src="(.*?)"', client.get("/").text)[1]
print(json.dumps([
    ToolClient(client).call("find_slots", {"date": "2030-04-12"})["data"],
    "registerTool" in client.get(script).text,
    list(filter(importlib.util.find_spec, ["regress", "redis", "sample_app", "wtforms"])),
]))
"""


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The working tree as a wheel, an sdist and a Git URL."""
    copy = tmp_path_factory.mktemp("source") / "flask-webmcp"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "dist", "instance", "node_modules")
    shutil.copytree(ROOT, copy, ignore=ignored)
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        run("git", *command, cwd=copy)
    run(sys.executable, "-m", "build", cwd=copy)
    (wheel,), (sdist,) = copy.glob("dist/*.whl"), copy.glob("dist/*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{copy.as_uri()}"}


def install(requirement, folder):
    """Install into a new environment, and give its Python."""
    venv.create(folder / "env", symlinks=True)
    python = folder / "env/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", requirement, cwd=folder)
    return python


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_readmes_example_runs(sources, kind, tmp_path):
    python = install(sources[kind], tmp_path)
    (tmp_path / "app.py").write_text(dict(blocks(PAGES[0]))["python"])
    assert json.loads(run(python, "-c", USE, cwd=tmp_path)) == [["10:30", "14:00"], True, []]
    assert not (tmp_path / "instance").exists()


def test_the_wheel_holds_the_typed_library_alone(sources):
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        names = wheel.namelist()
    assert "flask_webmcp/py.typed" in names
    assert all(name.startswith("flask_webmcp") for name in names)


@pytest.mark.parametrize(
    "extra", ["", "declarative", pytest.param("redis", marks=pytest.mark.redis)]
)
def test_each_extra_is_enough_for_its_feature(request, sources, extra, tmp_path):
    python = install(f"{sources['wheel']}[{extra}]".removesuffix("[]"), tmp_path)
    url = request.getfixturevalue("redis").url if extra == "redis" else ""
    assert run(python, ROOT / "tests/use_extra.py", extra, url, cwd=tmp_path) == "works\n"
