"""Each way to install gives a working library, in a clean environment outside the checkout."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from itertools import chain

import pytest
from packaging.requirements import Requirement

from tests.docs import PAGES, blocks
from tests.model.endpoint import calls, model_endpoint, says
from tests.sample.support import TO_MIAMI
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
SEARCH = """
import json, sys
from flask_webmcp.testing import ToolClient
from sample_app import create_app

tools = ToolClient(create_app().test_client())
print(tools.call("search_flights", json.loads(sys.argv[1]))["status"])
"""


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The working tree as a wheel, an sdist and a Git URL."""
    copy = tmp_path_factory.mktemp("source") / "flask-webmcp"
    made = ["__pycache__", "_build", "dist", "instance", "node_modules"]
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", *made))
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
    run(sys.executable, "-m", "uv", "pip", "install", "--python", python, requirement, cwd=folder)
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
    "extra", ["", "declarative", "model", pytest.param("redis", marks=pytest.mark.redis)]
)
def test_each_extra_is_enough_for_its_feature(request, sources, extra, tmp_path):
    python = install(f"flask-webmcp[{extra}] @ {sources['wheel']}", tmp_path)
    url = request.getfixturevalue("redis").url if extra == "redis" else ""
    with model_endpoint() as endpoint:
        endpoint.add(calls(("save", {})), says("Done."))
        command = [python, ROOT / "tests/use_extra.py", extra, url or endpoint.url]
        assert run(*command, cwd=tmp_path) == "works\n"


def test_the_sample_runs_with_its_extra(sources, tmp_path):
    python = install(f"flask-webmcp[sample] @ {sources['git']}", tmp_path)
    for folder in ("sample_app", "static"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    assert run(python, "-c", SEARCH, json.dumps(TO_MIAMI), cwd=tmp_path) == "ok\n"


def test_the_lock_files_fit_and_name_no_registry():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lock = (ROOT / "requirements-dev.txt").read_text("utf-8")
    pins = re.findall(r"^([\w-]+)==(\S+)", lock, re.MULTILINE)
    for text in chain(project["dependencies"], *project["optional-dependencies"].values()):
        if (wanted := Requirement(text)).name != project["name"]:
            versions = [version for name, version in pins if name == wanted.name]
            assert versions, f"{text} is not locked. Run 'make lock'."
            assert all(version in wanted.specifier for version in versions), text
    assert "://" not in lock
    assert '"resolved"' not in (ROOT / "tests/package-lock.json").read_text("utf-8")
