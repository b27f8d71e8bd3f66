"""The ``flask webmcp draft`` command. Standard output is the module, and nothing else."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout

import click
from flask import Flask
from flask.cli import ScriptInfo, pass_script_info

from .._assistant.model import Model
from .._assistant.problems import ModelError
from .._registry import registry_of
from .definitions import SET_UP_MISTAKES
from .signing_in import sign_in_options, visitor_of


@click.command("draft")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@sign_in_options
@click.option("--describe", is_flag=True, help="Have WEBMCP_MODEL word the names and descriptions.")
@pass_script_info
def draft(
    info: ScriptInfo,
    paths: tuple[str, ...],
    user: str | None,
    cookies: tuple[str, ...],
    describe: bool,
) -> None:
    """Print a module that offers what a person can do on these pages, or else on "/".

    Only these pages are requested, with GET. Standard error says what was left out, and which
    other pages there are. The exit status is 1 if none of them could be used.
    """
    # This loads the HTML parser, which an app's start-up does not need.
    from .._draft import Draft

    # An app may print while it is imported, and in its views.
    with redirect_stdout(sys.stderr):
        app = info.load_app()
        model = _prepare(app, describe)
        drafted = Draft(visitor_of(app, user, cookies))
        used = [path for path in paths or ["/"] if drafted.add(path)]
        module = drafted.finish(model)
    # As bytes, it is UTF-8 on any system, which is how Python will read it.
    click.echo(module.encode(), nl=False)
    click.echo(drafted.report, err=True)
    if not used:
        raise SystemExit(1)


def _prepare(app: Flask, needs_model: bool) -> Model | None:
    try:
        if registry_of(app).initialised:
            registry_of(app).complete()
        return Model.from_app(app) if needs_model else None
    except (ModelError, *SET_UP_MISTAKES) as error:
        raise click.ClickException(str(error)) from error
