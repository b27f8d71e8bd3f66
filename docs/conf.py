"""Build the manual as a site, with no network. ``make docs`` treats each warning as an error."""

import sys
from importlib.metadata import version as version_of
from types import ModuleType

from flask import Flask

from flask_webmcp import WebMCP

project = html_title = "flask-webmcp"
release = version_of(project)

extensions = ["myst_parser", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]

# Headings get the anchors that a repository browser gives them, so one link works in both.
myst_heading_anchors = 4

# An unknown name in a docstring is an error. Flask's names would need its inventory from the web.
nitpicky = True
nitpick_ignore_regex = [("py:.*", r"flask\..*"), ("py:exc", "RuntimeError|ValueError")]

add_module_names = False
autodoc_member_order = "bysource"
# The annotations hold private aliases, and the docstrings say what each parameter takes.
autodoc_typehints = "none"

html_theme = "furo"
html_copy_source = False
html_show_copyright = False
html_use_index = False


def jinja_globals():
    """The Jinja globals as a template has them: with no private module, and no ``app``."""
    app, module = Flask("flask_webmcp"), ModuleType("templates")
    WebMCP(app)
    for name, helper in app.jinja_env.globals.items():
        if name.startswith("webmcp_"):
            setattr(module, name, helper)
    return module


def setup(sphinx):
    sys.modules["templates"] = jinja_globals()
    # Read every page each time, or a second build would pass over a link that is still broken.
    sphinx.connect("env-get-outdated", lambda app, env, *changes: list(env.found_docs))
