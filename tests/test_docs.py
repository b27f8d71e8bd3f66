import doctest
import inspect
import re
import sys
from types import ModuleType

import pytest

import flask_webmcp
from flask_webmcp import declarative, testing
from flask_webmcp._page.form_helpers import webmcp_form, webmcp_param
from flask_webmcp._page.manifest import webmcp_script
from tests.apps.drafting import drafted_app
from tests.docs import PAGES, blocks
from tests.servers import ROOT

GUIDE = ROOT / "docs/existing-views.md"
WITH_EXAMPLES = [page for page in PAGES if "python" in dict(blocks(page))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    module = ModuleType("example")
    module.__file__ = str(tmp_path / "example.py")
    monkeypatch.setitem(sys.modules, "example", module)
    monkeypatch.setattr("flask.Flask.auto_find_instance_path", lambda app: str(tmp_path))
    (tmp_path / "templates").mkdir()
    names, runner = vars(module), doctest.DocTestRunner()

    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "jinja":
            (tmp_path / "templates" / re.match(r"{# (\S+) #}", text)[1]).write_text(text)
        elif language == "pycon":
            runner.run(doctest.DocTestParser().get_doctest(text, names, page.name, None, 0))
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()
    assert (runner.failures, runner.tries > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_names_everything_public(app):
    public = [*flask_webmcp.__all__, *testing.__all__, *declarative.__all__]
    public += [key for key in app.config if key.startswith("WEBMCP_")]
    for function in (flask_webmcp.tool, flask_webmcp.expose):
        public += inspect.signature(function).parameters
    words = re.findall(r"\w+", (ROOT / "docs/reference.md").read_text("utf-8"))
    assert set(public) - set(words) == set()


@pytest.mark.parametrize(
    "public",
    [
        *(
            getattr(module, name)
            for module in (flask_webmcp, testing, declarative)
            for name in module.__all__
        ),
        *(webmcp_script, webmcp_form, webmcp_param),
    ],
)
def test_each_public_name_has_its_parameters_and_an_example(public):
    assert ":param " in public.__doc__ or not inspect.signature(public).parameters
    assert ".. code-block::" in public.__doc__


def test_the_guide_shows_the_real_draft(tmp_path):
    shown, example = (text for language, text in blocks(GUIDE) if language == "py")
    client, module = drafted_app("blog", tmp_path)
    assert shown == module.replace("tests.apps.", "")
    exec(example, names := {})
    names["test_renaming"](client)
