"""Everything that ``flask webmcp check`` looks at, in order."""

from __future__ import annotations

import base64
import datetime
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from flask import Flask
from werkzeug.routing import Rule

from .. import _protocol
from .._calls.gate import needs_store
from .._finding import Finding, Severity
from .._page.routes import tokens_of
from .._protocol import Envelope
from .._registry import Placement, require_registry
from .._settings import assistant_on
from .._source import names_in
from .._store import StoreError
from .._views.exposed import Exposed, handler_of
from .._views.page_data import left_out_note
from ..testing._browser import Exchange, Visit
from ..testing._visitor import Visitor
from .definitions import SET_UP_MISTAKES, about, check_definition, definition_of, is_offered_to
from .pages import check_page, size_of_page

_SETTING = "'WEBMCP_ORIGIN_TRIAL_TOKEN'"
_RENEW = "Get a new token from Chrome's origin trials console, and set the whole of it."
_NOTICE = datetime.timedelta(days=14)

_RENDERING = {"render", "render_template", "render_template_string", "stream_template"}


def check_app(
    visitor: Visitor, paths: Sequence[str], tell: Callable[[str], None]
) -> Iterator[Finding]:
    """:param tell: Takes a line about each page that is checked."""
    app = visitor.app
    for token in tokens_of(app):
        yield from check_token(token)
    view = app.config["WEBMCP_LOGIN_VIEW"]
    if view and "/" not in view and view not in app.view_functions:
        yield about(
            f"'WEBMCP_LOGIN_VIEW' is {view!r}, which is not an endpoint of the app.",
            "Name the endpoint at which people sign in, or give its path.",
        )
    try:
        placements = require_registry(app).placements()
    except SET_UP_MISTAKES as error:
        # Each of these states its own remedy, and no page can be rendered until it is applied.
        yield about(str(error), "")
        return
    for placement in placements:
        definition = definition_of(placement, visitor)
        # A tool may count on a user whom its ``when`` lets through.
        if "error" not in definition or is_offered_to(visitor, placement):
            yield from check_definition(definition)
    if not app.config["WEBMCP_ENABLED"]:
        yield about("No tool is offered: 'WEBMCP_ENABLED' is false.", "Set it to true.", "warning")
        return

    visits = []
    for path in paths or ["/"]:
        try:
            if paths and _may_act(visitor, path):
                yield about(
                    f"{path} was not requested, because its view seems to change something.",
                    "Name a page that links to it, or that it leads to.",
                    "warning",
                )
                continue
            # The command's own context would carry ``g`` from one request to the next.
            with app.app_context():
                visit = Visit(visitor.client(), path)
                yield from _check_arrival(visit, path) if paths else ()
                yield from check_page(visit, path)
        except Exception as error:
            yield about(f"The page {path} raised {error!r}.", "Mend the page.")
        else:
            visits.append(visit)
            tell(f"{path} has {size_of_page(visit)}.")
    yield from check_shown(app, placements, visits, were_named=bool(paths))
    yield from _check_store(app, placements, visits)
    for placement in placements:
        if isinstance(placement, Exposed):
            yield from check_view(placement, visits)


def _may_act(visitor: Visitor, path: str) -> bool:
    """``draft`` takes the path of a write, such as a link that deletes, so it may come here too."""
    # This loads the HTML parser, which an app's start-up does not need.
    from .._draft.pages import targets_of_request

    with visitor.request(path):
        targets = targets_of_request(visitor.app)
    return targets["GET"].view.acts_on_get if "GET" in targets else bool(targets)


def _check_store(app: Flask, placements: list[Placement], visits: list[Visit]) -> Iterator[Finding]:
    forms = [tool for visit in visits for tool in visit.tools.values() if "form" in tool]
    has_posting_form = any(form["effect"] != "read_only" for form in forms)
    has_write = any(needs_store(placement.tool) for placement in placements)
    if has_posting_form or has_write or assistant_on(app):
        try:
            require_registry(app).store.check()
        except StoreError as error:
            yield about(
                f"No write can run, because the call store cannot be written. {error}.",
                "Make the instance folder writable for the app's user, or mend 'WEBMCP_STORE_URL'.",
            )


def _check_arrival(visit: Visit, path: str) -> Iterator[Finding]:
    response = visit.response
    first = response.history[0] if response.history else response
    has_script = any("include" in manifest for manifest in visit.manifests)
    if response.status_code >= 400:
        yield about(f"The page {path} is answered with {response.status}.", "Check the path.")
    elif first.request.path.rstrip("/") != response.request.path.rstrip("/"):
        yield about(
            f"The page {path} redirects a visitor to {response.request.path}, which was checked in"
            " its place.",
            "To check a page behind a login, sign in with --user or --cookie.",
            "warning",
        )
    elif response.mimetype == "text/html" and not has_script:
        yield about(
            f"The page {path} does not load the script, so agents get no answers there.",
            "Put '{{ webmcp_script() }}' in its template, if it should have tools.",
            "warning",
        )


def check_shown(
    app: Flask, placements: list[Placement], visits: list[Visit], *, were_named: bool
) -> Iterator[Finding]:
    """Report the tools that neither the pages checked nor their own blueprint's pages can show.

    Only some pages are requested, since a GET can have effects. So this is an error only if the
    developer named the pages, or if the app has no others.
    """
    is_certain = were_named or all(rule.rule == "/" for rule in _pages_of(app))
    severity: Severity = "error" if is_certain else "warning"
    if placements and not any(visit.manifests for visit in visits):
        names = ", ".join(sorted({placement.tool.name for placement in placements}))
        yield about(
            f"No page shows any tool ({names}): none of those checked loads the script.",
            "Put '{{ webmcp_script() }}' in the base template, or name a page that has it.",
            severity,
        )
        return

    shown = {name for visit in visits for name in visit.tools}
    for placement in placements:
        tool, blueprint = placement.tool, placement.blueprint
        if placement.is_everywhere or tool.name in shown or tool.when is not None:
            continue
        if not any(rule.endpoint.startswith(f"{blueprint}.") for rule in _pages_of(app)):
            yield about(
                f"No page shows the tool {tool.name!r}: its blueprint {blueprint!r} serves no"
                " pages, and none of those checked includes it.",
                f"Give it scope='site', call webmcp_script(include=[{blueprint!r}]) on a page, or"
                " name the page that does.",
                severity,
            )


def _pages_of(app: Flask) -> Iterator[Rule]:
    for rule in app.url_map.iter_rules():
        is_ours = rule.endpoint.startswith("webmcp.")
        is_static = rule.endpoint.rpartition(".")[2] == "static"
        if "GET" in (rule.methods or ()) and not (is_ours or is_static):
            yield rule


def check_token(token: str) -> Iterator[Finding]:
    try:
        # A version byte, a 64-byte signature, the payload's length in 4 bytes, and the payload.
        raw = base64.b64decode(token, validate=True)
        payload = json.loads(raw[69:])
        expiry = datetime.datetime.fromtimestamp(payload["expiry"], datetime.UTC)
        feature = str(payload["feature"])
        is_whole = raw[0] in (2, 3) and int.from_bytes(raw[65:69]) == len(raw) - 69
    except (ValueError, LookupError, TypeError, OverflowError):
        is_whole = False
    if not is_whole:
        yield about(f"{_SETTING} is malformed: it is not an origin-trial token.", _RENEW)
        return

    if "webmcp" not in feature.lower():
        yield about(f"{_SETTING} is for the trial {feature!r}, not for WebMCP.", _RENEW)
    left = expiry - datetime.datetime.now(datetime.UTC)
    if left <= datetime.timedelta():
        yield about(f"{_SETTING} expired on {expiry:%Y-%m-%d}.", _RENEW)
    elif left < _NOTICE:
        yield about(f"{_SETTING} expires on {expiry:%Y-%m-%d}.", _RENEW, "warning")


def check_view(view: Exposed, visits: list[Visit]) -> Iterator[Finding]:
    """Warn of an exposed view that works, but not as its developer is likely to expect."""
    name, options = view.tool.name, view.options
    is_read = view.tool.effect == "read_only"
    answer = _try_as_visitor(view, visits) if is_read else None
    if answer and answer["status"] == "failed":
        yield about(
            f"The read tool {name!r} fails when a visitor calls it with no input.",
            "The app's log has the cause.",
            "warning",
        )
    elif is_read and (path := _page_that_fails(view, visits)):
        yield about(f"The read tool {name!r} fails at {path}.", "The app's log has the cause.")
    is_undeclared = options.returns is None and options.text is None
    if is_read and is_undeclared and _gives_no_data(view, answer):
        yield about(
            f"The read tool {name!r} can return no data, because its view answers with a page.",
            "Give it returns= or text=, or call set_result in the view.",
            "warning",
        )
    if is_read and options.returns and view.left_out:
        yield about(*left_out_note(view, view.left_out), "warning")
    for problem in view.unusable_declarations:
        yield about(
            f"Some input that the view of {name!r} declares is left out of the tool. {problem}",
            "Describe what an agent may send with query=, json= or form=.",
            "warning",
        )


def _gives_no_data(view: Exposed, answer: Envelope | None) -> bool:
    """Go by a visitor's answer, if they could get one. Otherwise look at the view's code."""
    if answer and "error" not in answer:
        return answer["status"] == "submitted" and "data" not in answer
    names = names_in(handler_of(view.view, view.method))
    return not names.isdisjoint(_RENDERING) and names.isdisjoint({"set_result", "jsonify"})


def _page_that_fails(view: Exposed, visits: list[Visit]) -> str | None:
    """Call a read at each of its pages that was checked. That also fills its ``left_out``."""
    for visit in visits:
        with suppress(Exception), view.app.app_context():
            # For any other view, the answer is that there is no such tool.
            reply = visit.fetch(visit.url, {_protocol.TOOL: view.tool.name})
            if reply.headers.get(_protocol.STATUS) == "failed":
                return visit.response.request.path
    return None


def _try_as_visitor(view: Exposed, visits: list[Visit]) -> Envelope | None:
    for visit in visits:
        tool = visit.tools.get(view.tool.name)
        if tool is not None and not tool["inputSchema"].get("required"):
            with suppress(Exception), view.app.app_context():
                return Exchange(visit, tool, "check", False, {}).run(b"{}")
            break
    return None
