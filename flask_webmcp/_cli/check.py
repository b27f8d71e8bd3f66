"""Everything that ``flask webmcp check`` looks at, in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flask import Flask
from werkzeug.routing import Rule

from .._client.visit import Visit
from .._finding import Finding, Severity
from .._registry import Placement, require_registry
from .definitions import SET_UP_MISTAKES, about, check_definition, definition_of
from .pages import check_page
from .trial import check_token


def check_app(app: Flask, paths: Sequence[str]) -> Iterator[Finding]:
    if token := app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"]:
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
    is_complete = bool(paths) or all(rule.rule == "/" for rule in _pages_of(app))
    yield from _check_shown(app, placements, visits, "error" if is_complete else "warning")


def _check_shown(
    app: Flask, placements: list[Placement], visits: list[Visit], severity: Severity
) -> Iterator[Finding]:
    """Report the tools that neither the pages checked nor their own blueprint's pages can show."""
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
