"""Draft an app's tools as its developer would, and run the draft unedited."""

import sys
from types import ModuleType
from unittest.mock import patch


def draft(app, *arguments):
    return app.test_cli_runner().invoke(
        args=["webmcp", "draft", *arguments], catch_exceptions=False
    )


def run_draft(text, app):
    module = ModuleType("drafted_tools")
    with patch.dict(sys.modules, drafted_tools=module):
        exec(compile(text, "tools.py", "exec"), vars(module))
    module.init_app(app)
