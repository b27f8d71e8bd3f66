"""Everything that ``flask webmcp check`` looks at, in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flask import Flask

from .._calls.gate import needs_store
from .._client.visit import Visit
from .._finding import Finding
from .._page.origin_trial import tokens_of
from .._registry import Placement, require_registry
from .._store import StoreError
from .._views.exposed import Exposed
from .definitions import SET_UP_MISTAKES, about, check_definition, definition_of
from .pages import check_page
from .shown import check_shown
from .trial import check_token
from .views import check_view


def check_app(app: Flask, paths: Sequence[str]) -> Iterator[Finding]:
    for token in tokens_of(app):
        yield from check_token(token)
    try:
        placements = require_registry(app).placements()
    except SET_UP_MISTAKES as error:
        # Each of these states its own remedy, and no page can be rendered until it is applied.
        yield about(str(error), "")
        return
    for placement in placements:
        definition = definition_of(placement)
        # A tool with ``when`` may count on a user, whom this command does not have.
        if placement.tool.when is None or "error" not in definition:
            yield from check_definition(definition)
    if not app.config["WEBMCP_ENABLED"]:
        yield about("No tool is offered: 'WEBMCP_ENABLED' is false.", "Set it to true.", "warning")
        return

    visits = []
    for path in paths or ["/"]:
        try:
            # The command's own context would carry ``g`` from one request to the next.
            with app.app_context():
                visit = Visit(app.test_client(), path)
                yield from _check_arrival(visit, path) if paths else ()
                yield from check_page(visit, path)
        except Exception as error:
            yield about(f"The page {path} raised {error!r}.", "Mend the page.")
        else:
            visits.append(visit)
    yield from check_shown(app, placements, visits, were_named=bool(paths))
    yield from _check_store(app, placements, visits)
    for placement in placements:
        if isinstance(placement, Exposed):
            yield from check_view(placement, visits)


def _check_store(app: Flask, placements: list[Placement], visits: list[Visit]) -> Iterator[Finding]:
    forms = [tool for visit in visits for tool in visit.tools.values() if "form" in tool]
    has_posting_form = any(form["effect"] != "read_only" for form in forms)
    if has_posting_form or any(needs_store(placement.tool) for placement in placements):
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
    if response.status_code >= 400:
        yield about(f"The page {path} is answered with {response.status}.", "Check the path.")
    elif first.request.path.rstrip("/") != response.request.path.rstrip("/"):
        yield about(
            f"The page {path} redirects a visitor to {response.request.path}, which was checked in"
            " its place.",
            "To check a page behind a login, use check_forms and ToolClient in a test.",
            "warning",
        )
    elif all("include" not in manifest for manifest in visit.manifests):
        yield about(
            f"The page {path} does not load the script, so agents get no answers there.",
            "Put '{{ webmcp_script() }}' in its template, if it should have tools.",
            "warning",
        )
