"""Small pieces that the tests' apps share."""

from importlib.resources import files
from pathlib import Path
from unittest.mock import ANY

from flask import render_template_string, request, send_from_directory
from flask_login import LoginManager, UserMixin, login_user, logout_user
from jinja2 import DictLoader

from flask_webmcp._store.sqlite_connection import connection
from flask_webmcp.declarative._submission import write_header

# A distribution's own Node.js is often too old for the outside clients.
NODE = files("playwright") / "driver" / "node"
NODE_MODULES = Path(__file__).parent / "node_modules"


def html(body="", head="{{ webmcp_script() }}", /, **context):
    start = (
        '<!doctype html><html lang="en"><head><title>Test</title><link rel="icon" href="data:,">'
    )
    return render_template_string(f"{start}{head}</head><body>{body}</body></html>", **context)


def add_page(owner, path="/", body="", head="{{ webmcp_script() }}"):
    owner.add_url_rule(path, f"page{path}".replace(".", "_"), lambda **values: html(body, head))


def add_templates(app, **templates):
    app.jinja_loader = DictLoader({f"{name}.html": text for name, text in templates.items()})


def add_node_modules(app):
    app.add_url_rule(
        "/npm/<path:name>", "npm", lambda name: send_from_directory(NODE_MODULES, name)
    )


class User(UserMixin):
    def __init__(self, id):
        self.id = id


def add_login(app):
    """Flask-Login. ``/login?as=NAME`` signs in, and ``/logout`` signs out."""
    manager = LoginManager(app)
    manager.login_view = "login"
    manager.user_loader(User)

    @app.get("/login")
    def login():
        if name := request.args.get("as"):
            login_user(User(name))
        return html("Sign in. {{ get_flashed_messages() | join(' ') }}")

    @app.get("/logout")
    def logout():
        logout_user()
        return html("Signed out.")


def post(client, name, input=None, *, id=None, approval=None, prefix="", headers=None):
    """One request of a call, as the runtime makes it."""
    marks = {"X-WebMCP-Tool": name, "X-WebMCP-Call": id, "X-WebMCP-Approval": approval}
    marks = {key: value for key, value in marks.items() if value}
    url = f"{prefix}/_webmcp/tools/{name}"
    return client.post(url, json=input or {}, headers=marks | (headers or {}))


def replayed(answer):
    """What a repeat of a write gets, given the first answer."""
    return answer | {"repeated": True, "first_answered": ANY}


def by_name(tools):
    return {tool["name"]: tool for tool in tools}


def form_header(name, **fields):
    """The header that marks an annotated form's request as a call."""
    return {"X-WebMCP-Form": write_header(name, fields)}


#: A template that shows a WTForms form, as ``html(FORM, form=form)``.
FORM = '<form method="post">{% for field in form %}{{ field() }}{% endfor %}</form>'


def stored_bytes(folder):
    """All that a store has in this folder, once its log has been copied into its file."""
    connection.close()
    return b"".join(path.read_bytes() for path in Path(folder).iterdir())
