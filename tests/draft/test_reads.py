import datetime
import decimal
import enum
import sqlite3
from collections import namedtuple
from contextlib import closing
from dataclasses import dataclass, field

import pytest
from flask import render_template, render_template_string, request

from tests.draft.support import add_page
from tests.support import html


class Mood(enum.Enum):
    CALM = "calm"


@dataclass
class Person:
    name: str
    email: str = "someone@example.org"

    def __str__(self):
        return self.name


@dataclass
class Note:
    id: int
    text: str
    author: Person = field(default_factory=lambda: Person("Quill"))
    is_flagged: bool = True
    replies: list = field(default_factory=list)


NOTES = [Note(1, "Buy lemons"), Note(2, "Mend the gate")]


def rows(body):
    return "{% for note in notes %}<p>" + body + "</p>{% endfor %}"


def test_only_printed_fields_are_in_the_model(app, drafted):
    app.add_template_filter(lambda email: len(email), "avatar")
    body = """{{ note.text }} by {{ note.author.name }} <img src="/{{ note.author.email|avatar }}">
    {% if note.is_flagged %}!{% endif %}{% if note.id == 2 %}?{% endif %}"""
    add_page(app, "/", "index", rows(body), notes=NOTES)
    result = drafted("/")
    first = result.call("list_notes")["data"]["notes"][0]
    assert first == {"text": "Buy lemons", "author": {"name": "Quill"}}
    assert "only tests or counts: notes.id, notes.is_flagged." in result.stderr
    assert "does not show as it is: notes.author.email." in result.stderr


def test_the_layouts_use_of_the_user_is_not_the_pages(app, drafted):
    app.context_processor(lambda: {"me": NOTES[0].author, "menu": [{"label": "Home"}]})
    body = "{{ me.email }} {{ menu[0].label }}" + rows("{{ note.author.name }}")
    add_page(app, "/", "index", body, notes=NOTES[:1])
    assert drafted("/").call("list_notes")["data"] == {"notes": [{"author": {"name": "Quill"}}]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "given"),
    [
        (datetime.date(2030, 4, 12), "2030-04-12"),
        (datetime.datetime(2030, 4, 12, 9, 30), "2030-04-12T09:30:00"),
        (decimal.Decimal("1.50"), "1.50"),
        (Mood.CALM, "calm"),
        (Person("Quill"), "Quill"),
        (2.5, 2.5),
        (True, True),
    ],
)
@pytest.mark.parametrize(
    "name", ["value", "class", "copy", "str", "datetime", "_x", "model_x", "é"]
)
def test_any_printed_value_under_any_name(app, drafted, name, value, given):
    add_page(app, "/", "index", rows(f"{{{{ note['{name}'] }}}}"), notes=[{name: value}])
    assert drafted("/").call("list_notes")["data"] == {"notes": [{name: given}]}


def test_later_records_may_differ_from_those_seen(app, drafted):
    notes = [
        {"text": "One", "cost": 3, "due": None, "tag": "red"},
        {"text": "Two", "cost": 1, "due": None},
    ]
    add_page(
        app,
        "/",
        "index",
        rows("{{ note.text }} {{ note.cost }} {{ note.due }} {{ note.tag }}"),
        notes=notes,
    )
    result = drafted("/")
    notes[:] = [{"text": "Three", "cost": 2.5, "due": datetime.date(2030, 4, 12)}]
    assert result.call("list_notes")["data"]["notes"] == [
        {"text": "Three", "cost": 2.5, "due": "2030-04-12"}
    ]


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        (rows("{{ note.text }}"), lambda: iter(NOTES)),
        (rows("{{ note[0] }}"), [namedtuple("Row", "text")(note.text) for note in NOTES]),
        ("{% macro m(n) %}{{ n.text }}{% endmacro %}" + rows("{{ m(note) }}"), NOTES),
        (
            "{% set own = notes|list %}{% for n in own %}{{ n.text }}{% endfor %}",
            NOTES,
        ),
    ],
)
def test_the_ways_in_which_a_template_gets_at_records(app, drafted, body, notes):
    add_page(app, "/", "index", body, notes=notes)
    data = drafted("/").call("list_notes")["data"]
    assert data == {"notes": [{"text": "Buy lemons"}, {"text": "Mend the gate"}]}


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("{{ notes }}", "Buy lemons"),
        (rows("{{ note[1] }}"), [(1, "Buy lemons")]),
        ("{% for key, n in notes.items() %}{{ key }} {{ n }}{% endfor %}", {"Buy lemons": 3}),
        (
            rows("{{ note }} {{ note.count }}{% for k in note %}{{ note[k] }}{% endfor %}"),
            [{"Buy lemons": 3}],
        ),
        ("Buy lemons" + rows("{{ note.text }}"), []),
        (rows("{% for r in note.replies %}{{ r.text }}{% endfor %}"), [Note(3, "", replies=NOTES)]),
    ],
)
def test_what_no_model_fits_is_read_as_text(app, drafted, body, notes):
    add_page(app, "/", "notes", body, notes=notes)
    result = drafted("/")
    assert ('text="main"' in result.stdout, "lemons" in result.stdout) == (True, False)
    data = result.call("list_notes")["data"]
    assert ("Buy lemons" in data, "Menu" in data) == (True, False)


def test_models_are_shared_and_extended(app, drafted):
    add_page(app, "/", "index", rows("{{ note.id }}"), notes=NOTES)
    add_page(app, "/old", "archive", rows("{{ note.id }}"), notes=NOTES)
    add_page(
        app, "/<int:id>", "show", "{{ note.id }} {{ note.text }}", note=lambda id: NOTES[id - 1]
    )
    result = drafted("/", "/old", "/1", "/2")
    classes = [line for line in result.stdout.splitlines() if line.startswith("class")]
    assert classes == [
        "class NoteSummary(BaseModel):",
        "class NoteList(BaseModel):",
        "class Note(NoteSummary):",
        "class NotePage(BaseModel):",
    ]
    assert len(result.names()) == 3


def test_a_search_form_and_the_views_own_code_give_the_query(app, drafted):
    form = """<form action="/find"><label>Words <input name="words" required></label>
    <select name="order"><option value="new" selected>New<option value="old">Old</select></form>"""
    add_page(app, "/", "index", form)

    @app.get("/find")
    def search():
        limit = request.args.get("limit", 5, type=int)
        return render_template_string("<main>{{ request.args.to_dict() }} {{ n }}</main>", n=limit)

    result = drafted("/")
    found = result.call("search_find", words="tea", order="old", limit=2)["data"]
    assert found == "{'limit': '2', 'words': 'tea', 'order': 'old'} 2"
    assert result.call("search_find", order="odd")["fields"].keys() == {"words", "order"}


def test_json_needs_no_model_and_a_docstring_describes_it(app, drafted):
    add_page(app, "/", "index", "")

    @app.get("/stock/<code>")
    def stock(code):
        """Count what is left of an article."""
        return {"code": code}

    result = drafted("/stock/1")
    assert "description=" not in result.stdout
    assert result.call("read_stock", code=7)["data"] == {"code": "7"}


def test_a_missing_object_is_not_the_text_none_and_an_enum_is_as_printed(app, drafted):
    notes = [{"by": Person("Quill"), "mood": Mood.CALM}, {"by": None, "mood": Mood.CALM}]
    add_page(app, "/", "index", rows("{{ note.by or '' }} {{ note.mood.name }}"), notes=notes)
    first, second = drafted("/").call("list_notes")["data"]["notes"]
    assert (first, second.get("by")) == ({"by": "Quill", "mood": {"name": "CALM"}}, None)


def test_what_filters_print_is_given_or_reported(app, drafted):
    notes = [{"id": 1, "tags": [{"name": "tea"}], "fans": NOTES, "body": "Long words " * 20}]
    body = """{{ note.id }} {{ note.tags|map(attribute="name")|join }} {{ note.fans|length }}
      {{ note.body|truncate(20) }}"""
    add_page(app, "/", "index", rows(body), notes=notes)
    result = drafted("/")
    assert result.call("list_notes")["data"] == {"notes": [{"id": 1, "tags": [{"name": "tea"}]}]}
    assert "only tests or counts: notes.fans." in result.stderr
    assert "does not show as it is: notes.body." in result.stderr


def test_a_record_that_the_query_names_is_read_by_its_number(app, drafted):
    def note():
        return NOTES[int(request.args["noteId"]) - 1]

    add_page(app, "/", "show", "{{ note.text }}", note=note)
    answer = drafted("/?noteId=1").call("read_note", "/?noteId=1", noteId=2)
    assert answer["data"] == {"note": {"text": "Mend the gate"}}


def test_a_page_is_not_taken_for_a_write_by_its_name(app, drafted):
    @app.get("/")
    def archive():
        with closing(sqlite3.connect(":memory:")) as connection:
            (count,) = connection.execute("SELECT 3").fetchone()
        return html("{{ count }} old notes", count=count)

    assert drafted("/").call("read_archive")["data"] == "3 old notes"


def test_a_list_that_the_view_leaves_out_when_there_is_none_is_empty(app, drafted):
    notes = list(NOTES)
    add_page(app, "/other", "index", rows("{{ note.text }}") + "{{ message }}")

    @app.get("/")
    def board():
        if notes:
            return render_template("index.html", notes=notes)
        return render_template("index.html", message="None yet.")

    result = drafted("/")
    assert len(result.call("list_board_notes")["data"]["notes"]) == 2
    notes.clear()
    assert result.call("list_board_notes")["status"] == "empty"


def test_a_user_whom_the_view_gives_counts_only_beyond_the_navigation(app, drafted):
    me, other = Person("Quill", "q@example.org"), Person("Reed")
    app.context_processor(lambda: {"me": me})
    bar = "<h1>Club</h1><nav>{{ user.email }}</nav>"
    add_page(app, "/", "about", bar + "Since 1990.", user=me)
    add_page(app, "/me", "profile", bar + "{{ user.name }}", user=me)
    body = bar + "{% for person in members %}{{ person.name }}{% endfor %}"
    add_page(app, "/all", "members", body, user=me, members=[me, other])
    result = drafted("/", "/me", "/all")
    assert "Since 1990." in result.call("read_about")["data"]
    assert result.call("read_profile")["data"]["user"]["name"] == "Quill"
    assert result.call("list_members")["data"]["members"] == [{"name": "Quill"}, {"name": "Reed"}]
    assert "Club" not in result.stdout


def test_a_record_that_writes_its_own_markup_is_read_as_text(app, drafted):
    class Article(Person):
        def __html__(self):
            return "<p>The whole story.</p>"

    add_page(app, "/", "story", "<h1>{{ article.name }}</h1>{{ article }}", article=Article("Tea"))
    assert drafted("/").call("read_story")["data"] == "# Tea\n\nThe whole story."


def test_a_text_that_may_be_cut_is_reported(app, drafted):
    add_page(app, "/", "index", rows("{{ note.id }} {{ note.text[:40] }}"), notes=NOTES)
    assert "so long that the template cuts it: notes.text." in drafted("/").stderr
