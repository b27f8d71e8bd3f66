"""The extension's own routes, and the origin-trial header on the app's pages."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from flask import Flask, Request, Response, abort, current_app, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.routing import RequestRedirect

from .. import _protocol
from .._integrations import apiflask, flask_wtf
from .._integrations.flask_internals import set_waiting_flashes, waiting_flashes
from .._settings import chat_on, inspector_on
from . import assets
from .manifest import Page, UnknownInclude, included_names, script_json

_NO_STORE = {"Cache-Control": "no-store"}
_CLIENT = """{
  const block = document.createElement("script");
  block.type = "application/json";
  block.dataset.webmcp = "";
  block.append(JSON.stringify(%s));
  document.documentElement.append(block);
  for (const url of %s) import(url);
}
"""


def add_routes(app: Flask) -> None:
    # Flask-Limiter exempts an endpoint whose name ends in "static".
    add_route(app, "/static/<version>/<path:name>", "static", _static)
    add_route(app, "/client.js", "client", _client)
    add_route(app, "/csrf", "csrf", _csrf_token)


def add_route(app: Flask, path: str, name: str, view: Callable[..., Any], **options: Any) -> None:
    """Add a route on every host and subdomain that the app serves, since calls are same-origin."""
    places: list[dict[str, Any]] = [{}]
    if app.url_map.host_matching:
        places = [{"host": "<webmcp_host>"}]
    elif app.subdomain_matching:
        places.append({"subdomain": "<webmcp_host>"})
    apiflask.hide(view)
    for place in places:
        app.add_url_rule(_protocol.PREFIX + path, f"webmcp.{name}", view, **place, **options)


def refresh_manifest(
    app: Flask, request: Request, preprocess: Callable[[], object]
) -> Response | None:
    """Answer a page's URL with its manifest alone, if the runtime asks for that. No view runs.

    The page's ``before_request`` functions run, because ``when`` may need what they load. Should
    they turn the request away, the page is open all the same and must learn which tools are gone.
    """
    error = request.routing_exception
    is_asked = _protocol.MANIFEST_KEY in request.environ and request.method == "GET"
    if not is_asked or isinstance(error, RequestRedirect):
        return None
    _require_own_page()
    if isinstance(error, MethodNotAllowed):
        # The page is the reply to a POST.
        adapter: Any = app.create_url_adapter(request)
        method = max(error.valid_methods or ())
        request.url_rule, request.view_args = adapter.match(method=method, return_rule=True)
    flashes = waiting_flashes()
    with suppress(HTTPException):
        preprocess()
    set_waiting_flashes(flashes)
    page = _page([name for _, name in parse_qsl(request.headers[_protocol.MANIFEST])])
    headers = {**_NO_STORE, "Vary": _protocol.MANIFEST, _protocol.STATUS: "ok"}
    return Response(_manifest_of(page), mimetype="application/json", headers=headers)


def _static(version: str, name: str, **host: str) -> Response:
    is_on = {"assistant": chat_on, "inspector": inspector_on}.get(name.partition("/")[0])
    hidden = is_on is not None and not is_on(current_app)
    # A file of another release would not fit the runtime that asks for it.
    is_known = version == assets.VERSION and name in assets.SOURCES
    if hidden or not is_known or not current_app.config["WEBMCP_ENABLED"]:
        abort(404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(assets.SOURCES[name], mimetype="text/javascript", headers=headers)


def _client(**host: str) -> Response:
    _require_own_page()
    page = _page(included_names(request.args.getlist("include")))
    manifest = _manifest_of(page)
    urls = [assets.asset_url(page.root, name) for name in page.modules]
    script = _CLIENT % (manifest, script_json(urls))
    return Response(script, mimetype="text/javascript", headers=_NO_STORE)


def _csrf_token(**host: str) -> Response:
    _require_own_page()
    if not flask_wtf.header_name(current_app):
        abort(404)
    headers = {**_NO_STORE, _protocol.STATUS: "ok"}
    return Response(
        script_json({"token": flask_wtf.token()}), mimetype="application/json", headers=headers
    )


def _page(include: list[str]) -> Page:
    return Page(current_app, request, include)


def _manifest_of(page: Page) -> str:
    try:
        return page.manifest_json()
    except UnknownInclude as error:
        abort(Response(str(error), 400, mimetype="text/plain"))


def _require_own_page() -> None:
    if not current_app.config["WEBMCP_ENABLED"]:
        abort(404)
    if not _protocol.is_same_origin(request):
        abort(403)


def tokens_of(app: Flask) -> list[str]:
    """The configured tokens, without the line breaks and spaces that pasting adds."""
    setting = app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] or []
    listed = setting if isinstance(setting, str) else ",".join(filter(None, setting))
    return [token for token in re.sub(r"[^!-~]", "", listed).split(",") if token]


def add_tokens(app: Flask, response: Response) -> None:
    config = app.config
    if config["WEBMCP_ORIGIN_TRIAL_TOKEN"] and config["WEBMCP_ENABLED"]:
        for token in tokens_of(app) if response.mimetype == "text/html" else ():
            response.headers.add("Origin-Trial", token)
