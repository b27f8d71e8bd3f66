"""The ``flask webmcp`` commands."""

from __future__ import annotations

import json

import click
from flask import current_app
from flask.cli import AppGroup

from .._protocol import Json
from .._registry import require_registry
from .check import check_app
from .definitions import SET_UP_MISTAKES, definition_of, is_offered_to
from .draft import draft
from .evaluate import evaluate
from .signing_in import sign_in_options, visitor_of

group = AppGroup("webmcp", help="Draft, list, check and evaluate the app's WebMCP tools.")
group.add_command(draft)
group.add_command(evaluate)


@group.command("list")
@click.option("--json", "as_json", is_flag=True, help="Give the full definitions as JSON.")
@click.option(
    "--evals", "for_evals", is_flag=True, help="Give a tools file for Google's webmcp-evals."
)
@sign_in_options
def list_tools(as_json: bool, for_evals: bool, user: str | None, cookies: tuple[str, ...]) -> None:
    """List each tool with its effect, scope and route.

    With --user or --cookie, list only those that are offered to that user.
    """
    try:
        placements = require_registry(current_app).placements()
    except SET_UP_MISTAKES as error:
        raise click.ClickException(str(error)) from error
    placements.sort(key=lambda placement: placement.tool.name)
    visitor = visitor_of(current_app, user, cookies)
    if not visitor.is_anonymous:
        placements = [placement for placement in placements if is_offered_to(visitor, placement)]
    if for_evals or as_json:
        definitions = [definition_of(placement, visitor) for placement in placements]
        listed = {"tools": _for_evals(definitions)} if for_evals else definitions
        click.echo(json.dumps(listed, indent=2, ensure_ascii=False))
        return
    rows = [("Name", "Effect", "Scope", "Route")]
    for placement in placements:
        scope = "site" if placement.is_everywhere else f"blueprint {placement.blueprint}"
        rows.append((placement.tool.name, placement.tool.effect, scope, placement.route))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    for_whom = "" if visitor.is_anonymous else " for this user"
    click.echo("\n".join(lines) if placements else f"This app has no tools{for_whom}.")


def _for_evals(definitions: list[Json]) -> list[Json]:
    """That harness offers a model every tool in the file, so each needs a schema and one name."""
    tools: dict[str, Json] = {}
    for definition in definitions:
        name = definition["name"]
        if "error" in definition:
            click.echo(f"Left out {name}: {definition['error']}", err=True)
            continue
        tool = {key: definition[key] for key in ("name", "description", "inputSchema")}
        if tools.setdefault(name, tool) != tool:
            click.echo(f"Left out {name} at {definition['route']}: its name is taken.", err=True)
    return list(tools.values())


@group.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@sign_in_options
def check(paths: tuple[str, ...], user: str | None, cookies: tuple[str, ...]) -> None:
    """Check the tools, and the pages at these paths or else the one at "/".

    Without --user or --cookie, nobody is signed in. An error gives exit status 1.
    """
    visitor = visitor_of(current_app, user, cookies)
    findings = list(dict.fromkeys(check_app(visitor, paths, click.echo)))
    for finding in findings:
        click.secho(str(finding), fg="red" if finding.severity == "error" else "yellow")
    if not findings:
        click.echo("No problems found.")
    if any(finding.severity == "error" for finding in findings):
        raise SystemExit(1)
