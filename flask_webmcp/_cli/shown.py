"""Find the tools that no page shows."""

from __future__ import annotations

from collections.abc import Iterator

from flask import Flask
from werkzeug.routing import Rule

from .._client.visit import Visit
from .._finding import Finding, Severity
from .._registry import Placement
from .definitions import about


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
