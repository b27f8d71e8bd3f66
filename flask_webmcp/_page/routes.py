"""The extension's own routes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from flask import Flask, Request, Response, abort, current_app, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.routing import RequestRedirect

from .. import _wire
from .._integrations import apiflask, flask_wtf
from .._integrations.flask_internals import set_waiting_flashes, waiting_flashes
from .._settings import inspector_on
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
        app.add_url_rule(_wire.PREFIX + path, f"webmcp.{name}", view, **place, **options)


def refresh_manifest(
    app: Flask, request: Request, preprocess: Callable[[], object]
) -> Response | None:
    """Answer a page's URL with its manifest alone, if the runtime asks for that. No view runs.

    The page's ``before_request`` functions run, because ``when`` may need what they load. Should
    they turn the request away, the page is open all the same and must learn which tools are gone.
    """
    error = request.routing_exception
    is_asked = _wire.MANIFEST_KEY in request.environ and request.method == "GET"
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
    page = _page([name for _, name in parse_qsl(request.headers[_wire.MANIFEST])])
    headers = {**_NO_STORE, "Vary": _wire.MANIFEST, _wire.STATUS: "ok"}
    return Response(_manifest_of(page), mimetype="application/json", headers=headers)


def _static(version: str, name: str, **host: str) -> Response:
    hidden = name.startswith("inspector") and not inspector_on(current_app)
    if hidden or name not in assets.SOURCES or not current_app.config["WEBMCP_ENABLED"]:
        abort(404)
    # A page from before an upgrade gets today's file, but must not keep it under the old hash.
    caching = "max-age=31536000, immutable" if version == assets.VERSION else "no-store"
    headers = {"Cache-Control": caching}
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
    if not flask_wtf.is_protected(current_app):
        abort(404)
    headers = {**_NO_STORE, _wire.STATUS: "ok"}
    return Response(
        script_json({"token": flask_wtf.token()}), mimetype="application/json", headers=headers
    )


def _page(include: list[str]) -> Page:
    return Page(current_app, request, include)


def _manifest_of(page: Page) -> str:
    try:
        return page.manifest()
    except UnknownInclude as error:
        abort(Response(str(error), 400, mimetype="text/plain"))


def _require_own_page() -> None:
    if not current_app.config["WEBMCP_ENABLED"]:
        abort(404)
    if not _wire.is_same_origin(request):
        abort(403)
