import subprocess
import sys
from pathlib import Path

from flask import render_template, request
from jinja2 import DictLoader

LAYOUT = "<!doctype html><title>Test</title>{{ webmcp_script() }}<nav>Menu</nav><main>BODY</main>"


def ruff_accepts(module):
    """Under its default settings, ruff neither reformats the draft nor objects to it."""
    for command in (["format", "--diff"], ["check", "--extend-select", "I"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "-"]
        done = subprocess.run(
            ruff, input=module.encode(), capture_output=True, cwd=Path(__file__).parent
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()


def add_page(app, rule, endpoint, body, **variables):
    """A page whose template is in a file, as an app's are. A variable may be a function."""
    templates = app.extensions.setdefault("templates", {})
    templates[f"{endpoint}.html"] = LAYOUT.replace("BODY", body)
    app.jinja_loader = DictLoader(templates)

    def view(**url_values):
        values = {k: v(**url_values) if callable(v) else v for k, v in variables.items()}
        return render_template(f"{endpoint}.html", **values)

    app.add_url_rule(rule, endpoint, view)


def add_receiver(app, rule, endpoint, methods=("POST",)):
    """A view that answers with what it was sent."""

    def view(**url_values):
        return {"url": url_values, "query": request.args, "form": request.form.to_dict(flat=False)}

    app.add_url_rule(rule, endpoint, view, methods=methods)
