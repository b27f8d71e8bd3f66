"""The ``flask webmcp eval`` command: its options, its progress and its report."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import BinaryIO

import click
from flask import current_app
from flask.cli import with_appcontext

from .._assistant.model import Model
from .._assistant.problems import ModelError
from .._evals import OpenPage, Verdict, clock_set_to, require_expected_tools, run_case
from .._evals.cases import Case, CaseError, read_cases
from .._protocol import Json
from .._registry import require_registry
from .definitions import SET_UP_MISTAKES
from .signing_in import sign_in_options, visitor_of


class _NoScore(click.ClickException):
    """Exit status 1 means a low score, so a run that gave no score has another."""

    exit_code = 2


@click.command("eval")
@click.argument("file", type=click.File("rb"), metavar="CASES.json")
@click.option("--page", "path", default="/", show_default=True, help="The page whose tools to use.")
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="How many times to run each case.",
)
@click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The date for the model, the page and the tools' validators.",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=1.0,
    show_default=True,
    help="The share of runs that must pass.",
)
@click.option("--json", "as_json", is_flag=True, help="Give every run's verdict as JSON.")
@sign_in_options
@with_appcontext
def evaluate(
    file: BinaryIO,
    path: str,
    runs: int,
    today: datetime | None,
    min_score: float,
    as_json: bool,
    user: str | None,
    cookies: tuple[str, ...],
) -> None:
    """Test whether a model makes the expected calls.

    CASES.json is in the format of Google's webmcp-evals. WEBMCP_MODEL names the model. No tool
    is run. The exit status is 1 if the score is too low, and 2 if there is none. If the endpoint
    fails, the results so far are still given.
    """
    day = today.date() if today else None
    try:
        require_registry(current_app)
    except SET_UP_MISTAKES as error:
        raise _NoScore(str(error)) from error
    try:
        cases = read_cases(file.read())
        model = Model.from_app(current_app)
        # A session that is signed today would have expired, or not yet begun, on another day.
        with clock_set_to(day):
            visitor = visitor_of(current_app, user, cookies)
        page = OpenPage(visitor, path, day)
        require_expected_tools(cases, page)
    except (CaseError, ModelError) as error:
        raise _NoScore(str(error)) from error

    verdicts: list[Verdict] = []
    fault = None
    try:
        for verdict in _run_each([case for case in cases for _ in range(runs)], model, page):
            verdicts.append(verdict)
    except ModelError as error:
        fault = str(error)

    passed, total = sum(verdict.failure is None for verdict in verdicts), len(cases) * runs
    score = passed / total
    if as_json:
        report = {
            "model": model.name,
            "page": path,
            "today": (day or date.today()).isoformat(),
            "passed": passed,
            "total": total,
            "score": None if fault else score,
            "error": fault,
            "results": [_as_json(verdict) for verdict in verdicts],
        }
        click.echo(json.dumps(report, indent=2, ensure_ascii=False))
    else:
        for verdict in verdicts:
            if verdict.failure is not None:
                _show_failure(verdict)
        if fault:
            click.echo(f"\nNo score: {len(verdicts)} of {total} ran, and {passed} of those passed.")
        else:
            click.echo(f"\nScore: {passed} of {total} ({score:.0%}) with {model.name}.")
    if fault:
        raise _NoScore(fault)
    if score < min_score:
        raise SystemExit(1)


def _run_each(cases: list[Case], model: Model, page: OpenPage) -> Iterator[Verdict]:
    """Progress goes to standard error, which leaves standard output to the report."""
    for number, case in enumerate(cases, 1):
        click.echo(f"[{number}/{len(cases)}] {case.name} ... ", nl=False, err=True)
        try:
            verdict = run_case(case, model, page)
        except ModelError:
            click.secho("error", fg="red", err=True)
            raise
        word, colour = ("passed", "green") if verdict.failure is None else ("FAILED", "red")
        click.secho(word, fg=colour, err=True)
        yield verdict


def _show_failure(verdict: Verdict) -> None:
    click.secho(f"\n{verdict.case.name}: {verdict.failure}", fg="red")
    click.echo(f"  expected  {_describe(verdict.case.expected)}")
    click.echo(f"  got       {_describe(verdict.calls)}")
    if verdict.text:
        click.echo(f"  said      {json.dumps(verdict.text, ensure_ascii=False)}")


def _describe(calls: list[Json], separator: str = ", then ") -> str:
    return separator.join(map(_describe_one, calls)) or "no call"


def _describe_one(call: Json) -> str:
    if "ordered" in call:
        return f"({_describe(call['ordered'])})"
    if "unordered" in call:
        return f"({_describe(call['unordered'], ' and ')}, in any order)"
    arguments = json.dumps(call.get("arguments") or {}, ensure_ascii=False)
    return f"{'optionally ' if call.get('optional') else ''}{call['functionName']} {arguments}"


def _as_json(verdict: Verdict) -> Json:
    return {
        "name": verdict.case.name,
        "passed": verdict.failure is None,
        "failure": verdict.failure,
        "expected": verdict.case.expected,
        "got": verdict.calls,
        "text": verdict.text,
    }
