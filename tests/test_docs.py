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
from tests.docs import DOCS, PAGES, blocks
from tests.servers import ROOT

GUIDE = DOCS / "existing-views.md"
WITH_EXAMPLES = [page for page in PAGES if dict(blocks(page)).keys() & {"python", "pycon"}]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)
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
            session = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            runner.run(session, clear_globs=False)
            names |= session.globs
    tests = [test for name, test in names.items() if name.startswith("test_")]
    for test in tests:
        test()
    assert runner.failures == 0
    assert runner.tries or tests, "Nothing checks what this page's examples give."


def test_each_example_that_needs_an_app_or_a_browser_has_a_test():
    """These are fenced as ``py``. This module, test_ask and test_outside_clients run them."""
    found = [name_of(page) for page in PAGES for language, _ in blocks(page) if language == "py"]
    assert found == ["docs/existing-views.md"] * 2 + ["docs/testing.md"] * 3


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_has_each_setting_and_endpoint(app):
    public = [key for key in app.config if key.startswith("WEBMCP_")]
    public += [name for name in app.view_functions if name.startswith("webmcp.")]
    rows = re.findall(r"^\| `(\S+)` \|", (DOCS / "reference.md").read_text("utf-8"), re.M)
    assert set(public) - set(rows) == set()


def test_the_api_page_has_each_public_name(app):
    public = [*flask_webmcp.__all__, *testing.__all__, *declarative.__all__]
    public += [name for name in app.jinja_env.globals if name.startswith("webmcp_")]
    shown = re.findall(r"^\.\. auto\w+:: (\w+)", (DOCS / "api.md").read_text("utf-8"), re.M)
    assert sorted(shown) == sorted(public)


def test_each_option_of_a_tool_is_described():
    tool, expose = flask_webmcp.tool, flask_webmcp.expose
    options = {*inspect.signature(tool).parameters, *inspect.signature(expose).parameters}
    assert options == set(re.findall(r":param (\w+):", tool.__doc__ + expose.__doc__))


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
