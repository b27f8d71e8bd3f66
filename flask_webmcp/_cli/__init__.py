"""The ``flask webmcp`` commands."""

from __future__ import annotations

import json

import click
from flask import current_app
from flask.cli import AppGroup

from .._protocol import Json
from .._registry import Placement, require_registry
from .check import check_app
from .definitions import SET_UP_MISTAKES, definition_of
from .evaluate import evaluate

group = AppGroup("webmcp", help="List, check and evaluate the app's WebMCP tools.")
group.add_command(evaluate)


@group.command("list")
@click.option("--json", "as_json", is_flag=True, help="Give the full definitions as JSON.")
@click.option(
    "--evals", "for_evals", is_flag=True, help="Give a tools file for Google's webmcp-evals."
)
def list_tools(as_json: bool, for_evals: bool) -> None:
    """List each tool with its effect, scope and route."""
    try:
        placements = require_registry(current_app).placements()
    except SET_UP_MISTAKES as error:
        raise click.ClickException(str(error)) from error
    placements.sort(key=lambda placement: placement.tool.name)
    if for_evals:
        click.echo(json.dumps({"tools": _for_evals(placements)}, indent=2, ensure_ascii=False))
        return
    if as_json:
        click.echo(json.dumps(list(map(definition_of, placements)), indent=2, ensure_ascii=False))
        return
    rows = [("Name", "Effect", "Scope", "Route")]
    for placement in placements:
        scope = "site" if placement.is_everywhere else f"blueprint {placement.blueprint}"
        rows.append((placement.tool.name, placement.tool.effect, scope, placement.route))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    click.echo("\n".join(lines) if placements else "This app has no tools.")


def _for_evals(placements: list[Placement]) -> list[Json]:
    """That harness offers a model every tool in the file, so each needs a schema and one name."""
    tools: dict[str, Json] = {}
    for definition in map(definition_of, placements):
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
def check(paths: tuple[str, ...]) -> None:
    """Check the tools, and the pages at these paths or else the one at "/".

    Pages are requested as a visitor who is not signed in. An error gives exit status 1.
    """
    findings = list(dict.fromkeys(check_app(current_app, paths, click.echo)))
    for finding in findings:
        click.secho(str(finding), fg="red" if finding.severity == "error" else "yellow")
    if not findings:
        click.echo("No problems found.")
    if any(finding.severity == "error" for finding in findings):
        raise SystemExit(1)
