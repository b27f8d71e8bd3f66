"""How the time to read a reply grows with the page."""

import tempfile
from collections.abc import Callable, Iterator

from flask import Flask, flash, render_template, render_template_string, request
from jinja2 import DictLoader
from pydantic import BaseModel

from flask_webmcp import WebMCP, expose_endpoint
from flask_webmcp.testing import ToolClient
from tests.support import form_header

from .timing import Row, side_by_side, wsgi_request

Call = Callable[[], object]


class Note(BaseModel):
    title: str


class Bill(BaseModel):
    id: int
    what: str
    payer: str


class Bills(BaseModel):
    bills: list[Bill]


def app_with(folder: str, view: Callable[[], str], **config: object) -> Flask:
    app = Flask(__name__, instance_path=folder)
    app.config.update(SECRET_KEY="for benchmarks", **config)
    WebMCP(app)
    app.add_url_rule("/", "home", lambda: render_template_string("{{ webmcp_script() }}"))
    app.add_url_rule("/it", "it", view, methods=["GET", "POST"])
    return app


def tool_call(app: Flask, expected: set[str], input: object = None, **options: object) -> Call:
    expose_endpoint(app, "it", description="Do it.", **{"effect": "read_only", **options})
    tools = ToolClient(app.test_client())
    assert tools.call("it", input)["status"] in expected
    return lambda: tools.call("it", input)


def text_of(folder: str, page: str) -> Call:
    app = app_with(folder, lambda: f"<main>{page}</main>")
    return tool_call(app, {"ok", "partial"}, text="main")


def numbered_list(folder: str, size: int) -> Call:
    return text_of(folder, "<ol>" + "".join(f"<li>Step {n}</li>" for n in range(size)))


def table(folder: str, size: int) -> Call:
    rows = (f"<tr><td>{n}</td><td>Lunch for {n % 9}</td><td>$12.50</td></tr>" for n in range(size))
    return text_of(folder, "<table>" + "".join(rows))


def declared_rows(folder: str, size: int) -> Call:
    bills = [{"id": n, "what": f"Lunch {n}", "payer": f"Payer {n}"} for n in range(size)]
    page = "{% for bill in bills %}<p>{{ bill.what }}</p>{% endfor %}"
    app = app_with(folder, lambda: render_template_string(page, bills=bills))
    return tool_call(app, {"ok", "partial"}, returns=Bills)


def flashed_errors(folder: str, size: int) -> Call:
    """The page has 2.5 KB for each error."""
    filler = "<p>Some <b>words</b> &amp; more of them, as any page has.</p>" * 42 * size

    def view() -> str:
        for number in range(size):
            flash(f"Row {number} is not valid.", "error")
        return filler + render_template_string("{{ get_flashed_messages() | join(' ') }}")

    client = app_with(folder, view, WEBMCP_DECLARATIVE_FORMS=True).test_client()
    assert len(client.post("/it", headers=form_header("it")).json["messages"]) == size
    return lambda: client.post("/it", headers=form_header("it"))


def unclosed_cells(folder: str, size: int) -> Call:
    page = "<form method=post><input name=title value=a><table><tr>" + "<td>A cell" * size
    app = app_with(folder, lambda: request.form.to_dict() or page)
    return tool_call(app, {"ok"}, {"title": "b"}, effect="write", form=Note, edit=True)


CASES = [
    ("`text=` of a numbered list, {:,} items / {:,}", numbered_list, 500),
    ("`text=` of a table, {:,} rows / {:,}", table, 2500),
    ("`returns=`, {:,} rows / {:,}", declared_rows, 500),
    ("A form tool that flashes {:,} errors on 1 MB / {:,} on 100 KB", flashed_errors, 40),
    ("An edit whose page has {:,} unclosed `<td>` / {:,}", unclosed_cells, 3000),
]


def persons_page(has_tool: bool) -> Call:
    app = Flask(__name__)
    page = "{% for bill in bills %}<p>{{ bill.id }} {{ bill.what }} {{ bill.payer }}{% endfor %}"
    app.jinja_loader = DictLoader({"bills.html": page})
    bills = [Bill(id=n, what=f"Lunch {n}", payer=f"Payer {n}") for n in range(200)]
    app.add_url_rule("/", "it", lambda: render_template("bills.html", bills=bills))
    if has_tool:
        WebMCP(app)
        expose_endpoint(app, "it", effect="read_only", description="List.", returns=Bills)
        assert b'"payer"' in wsgi_request(app, "/", headers={"X-WebMCP-Tool": "it"})()
    return wsgi_request(app, "/")


def reading() -> Iterator[Row]:
    times = side_by_side(persons_page(True), persons_page(False), rounds=201)
    yield Row("A person's page of 200 rows, with `returns=` / no extension", *times, 1.05)
    for measure, make, size in CASES:
        with tempfile.TemporaryDirectory() as folder:
            times = side_by_side(make(folder, 10 * size), make(folder, size), repeats=1, rounds=7)
        yield Row(measure.format(10 * size, size), *(time / 1000 for time in times), 12, "ms")
