"""Draft an app's tools as its developer would, and run the draft unedited."""

import sys
from importlib import import_module
from types import ModuleType
from typing import NamedTuple
from unittest.mock import patch

from flask_webmcp import WebMCP


def draft(app, *arguments):
    return app.test_cli_runner().invoke(
        args=["webmcp", "draft", *arguments], catch_exceptions=False
    )


def run_draft(text, app):
    module = ModuleType("drafted_tools")
    with patch.dict(sys.modules, drafted_tools=module):
        exec(compile(text, "tools.py", "exec"), vars(module))
    module.init_app(app)


class About(NamedTuple):
    #: The pages that its developer names.
    pages: list[str]
    #: The request that signs in, if it has a login.
    sign_in: dict | None
    create: str
    edit: str
    start: str = "/"
    #: What its tool to delete calls a post's number.
    key: str = "id"


_AS_AUTHOR = {"path": "/login?as=author"}
APPS = {
    "blog": About(
        ["/", "/posts/1", "/create", "/posts/1/edit"], _AS_AUTHOR, "create_post", "update_post"
    ),
    "admin": About(["/admin/post/"], _AS_AUTHOR, "create_post", "edit_post", "/admin/post/"),
    "smorest": About(["/api/posts/", "/api/posts/1"], None, "add_post", "update_post"),
    "apiflask": About(["/api/posts", "/api/posts/1"], None, "create_post", "edit_post"),
    "htmx": About(["/", "/posts/1", "/posts/1/form"], None, "create_post", "update_post"),
    "plain": About(
        ["/", "/post?id=1", "/door"],
        {"path": "/enter", "method": "POST", "data": {"who": "author", "word": "open"}},
        "add_post",
        "change_post",
        key="post_id",
    ),
}


def drafted_app(kind, folder):
    """Give a client that is signed in to the app with its drafted tools, and the draft."""
    about, app = APPS[kind], import_module(f"tests.apps.{kind}").create_bare_app(folder)
    WebMCP(app)
    client, options = app.test_client(), []
    if about.sign_in:
        client.open(**about.sign_in)
        cookie = f"session={client.get_cookie('session').value}"
        options = ["--user", "author"] if about.sign_in is _AS_AUTHOR else ["--cookie", cookie]
    module = draft(app, *about.pages, *options).stdout
    run_draft(module, app)
    return client, module
