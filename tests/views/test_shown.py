"""What a template withholds, ``returns`` withholds."""

import dataclasses
import datetime
from collections import namedtuple
from types import SimpleNamespace as Row
from typing import Annotated

import pytest
from flask import render_template, render_template_string, stream_template_string
from flask_login import current_user
from jinja2 import FileSystemBytecodeCache
from jinja2.sandbox import SandboxedEnvironment
from markdown_it import MarkdownIt
from markupsafe import Markup
from pydantic import AliasPath, BaseModel, Field, computed_field, create_model, field_validator
from typing_extensions import TypedDict

from flask_webmcp import Unshown, WebMCP, expose_endpoint
from flask_webmcp.testing import ToolClient
from tests.support import add_login, add_page, add_templates, html


class Author(BaseModel):
    id: int
    name: str
    email: str


class Post(BaseModel):
    id: int
    title: str
    status: str
    published: bool
    author: Author


ANN = Row(id=1, name="Ann", email="ann@example.org")
BOB = Row(id=2, name="Bob", email="bob@example.org")
PUBLIC = Row(id=7, title="Tea time", status="live", published=True, author=ANN)
#: Its title, its status and its author are all on the page, for other reasons.
DRAFT = Row(id=8, title="Tea", status="draft", published=False, author=ANN)


@pytest.fixture
def read(offer, tools):
    """``read(template, name=(type, value), ...)`` calls a tool that declares these variables."""

    def read(template, /, helpers=None, **declared):
        model = create_model("Page", **{name: kind for name, (kind, _) in declared.items()})
        variables = {name: value for name, (_, value) in declared.items()}
        offer(lambda: html(template, **variables, **helpers or {}), returns=model)
        return tools.call("it")

    return read


TITLE = "{{ p.title }} by {{ p.author.name }}"


@pytest.mark.parametrize(
    "loop",
    [
        "{% for p in posts if p.published %}ROW{% endfor %}",
        "{% for p in posts %}{% if p.status != 'draft' %}ROW{% endif %}{% endfor %}",
        "{% for p in posts | selectattr('published') %}ROW{% endfor %}",
        "{% for p in posts | sort(attribute='title') if p['published'] %}ROW{% endfor %}",
        "{% for p in posts[:1] %}ROW{% endfor %}",
        "{% for p in posts %}{% set t, a = p.title, p.author %}"
        "{% if p.published %}ROW{% endif %}{% endfor %}",
        "{% macro row(p) %}{% if p.published %}ROW{% endif %}{% endmacro %}"
        "{% for p in posts %}{{ row(p) }}{% endfor %}",
        "{% macro row(t, by, shown) %}{% if shown %}{{ t }} {{ by }}{% endif %}{% endmacro %}"
        "{% for p in posts %}{{ row(p.title, p.author.name, shown=p.published) }}{% endfor %}",
        "{% for p in posts %}{% with t = p.title, a = p.author %}"
        "{% if p.published %}{{ t | upper }} {{ a.name }}{% endif %}{% endwith %}{% endfor %}",
        "{% for p in posts %}{% include 'row.html' %}{% endfor %}",
    ],
)
def test_a_row_that_the_template_skips(app, read, loop):
    add_templates(app, row="{% if p.published %}" + TITLE + "{% endif %}")
    page = "<a>New draft</a> " + loop.replace("ROW", TITLE)
    (post,) = read(page, posts=(list[Post], [PUBLIC, DRAFT]))["data"]["posts"]
    assert (post["id"], post["title"], post["author"]) == (7, "Tea time", {"id": 1, "name": "Ann"})


@pytest.mark.parametrize(
    "page",
    [
        "{% if post.published %}{{ post.title }}{% for p in posts %}{{ p.title }}{% endfor %}"
        "{% else %}This draft is private.{% endif %}",
        "{{ posts | length }} posts. This draft is private.",
        "{% for p in posts if p.published %}{{ p.title }}{% endfor %}",
    ],
)
def test_a_page_that_withholds_everything_is_empty(read, page):
    count = Annotated[int, Unshown]
    answer = read(page, post=(Post, DRAFT), posts=(list[Post], [DRAFT]), count=(count, 99))
    assert answer == {"status": "empty", "input": {}}


@pytest.mark.parametrize(
    "field",
    [
        "{% if user == me %}{{ user.email }}{% endif %}",
        "{% if user.email and user == me %}{{ user.email }}{% endif %}",
        "{% if user.email == me.email %}{{ user.email }}{% endif %}",
        "{% set email = user.email %}{% if user == me %}{{ email }}{% endif %}",
        "{% if user.email | length > 5 and '@' in user.email and user == me %}"
        "{{ user.email }}{% endif %}",
        "Write to bob@example.org for help. {{ user.email if user == me }}",
        "{{ user.email if user.email is not none and user.id == me.id }}",
    ],
)
def test_a_field_that_the_template_withholds(read, field):
    page = "{% for user in users %}{{ user.name }} " + field + "<br>{% endfor %}"
    assert read(page, {"me": ANN}, users=(list[Author], [ANN, BOB]))["data"]["users"] == [
        vars(ANN),
        {"id": 2, "name": "Bob"},
    ]


def test_a_record_that_is_shown_elsewhere_is_not_tied_to_this_one(read):
    page = """{% for p in posts %}{{ p.title }} {{ p.author.name if p.published }}{% endfor %}
        {% if revealed %}{{ winner.name }}{% endif %}"""
    data = read(page, posts=(list[Post], [PUBLIC, DRAFT]), winner=(Author, ANN))["data"]
    assert (["author" in post for post in data["posts"]], "winner" in data) == (
        [True, False],
        False,
    )


@pytest.mark.parametrize("count", ["poll.voters | length", "poll.voters.count()"])
def test_a_list_that_is_counted_does_not_say_who_is_in_it(read, count):
    voters = type("Query", (list,), {"count": list.__len__})([BOB])
    page = "{{ member.name }} {{ poll.text }} {{ " + count + " }}"
    poll = create_model("Poll", text=str, voters=list[Author]), Row(text="Yes", voters=voters)
    assert read(page, {"member": BOB}, poll=poll)["data"] == {"poll": {"text": "Yes"}}


@pytest.mark.parametrize(
    "page",
    [
        "{{ post.title }} {{ post.label }}",
        "{{ post.title }} {{ heading }}",
        "{{ post.title }} {{ describe(post) }}",
        "{{ post.title }} {{ describe(None) }}",
        "{% for status, group in [post] | groupby('status') %}{{ status }} {{ group[0].title }}"
        "{% endfor %}",
    ],
)
def test_a_field_whose_text_reaches_the_page_by_another_way(read, page):
    helpers = {"heading": "Now live!", "describe": lambda post: "It is <b>live</b>."}
    post = Row(**vars(PUBLIC), label="(live)")
    assert read(page, helpers, post=(Post, post))["data"]["post"]["status"] == "live"


@pytest.mark.parametrize(
    ("page", "record"),
    [
        ("{{ '%.2f' % row.get('price') }}", {"price": 1234.5, "cost": 3}),
        ("{{ '%.2f' % row[0] }}", namedtuple("Columns", "price cost")(1234.5, 3)),
        (
            "{% for k, v in row | dictsort if k > 'd' %}{{ '%.2f' % v }}{% endfor %}",
            {"price": 1234.5, "cost": 3},
        ),
    ],
)
def test_other_ways_to_read_a_field(read, page, record):
    model = create_model("Prices", price=float, cost=int)
    assert read(page, row=(model, record))["data"] == {"row": {"price": 1234.5}}


def test_an_iterator_that_the_template_used_up_is_not_called_empty(read):
    page = "{{ post.title }} {% for tag in post.tags %}{{ tag }}{% endfor %}"
    post = create_model("Post", title=str, tags=list[str]), Row(title="Hi", tags=iter("ab"))
    assert read(page, post=post)["data"] == {"post": {"title": "Hi"}}


@pytest.mark.parametrize(
    "elsewhere",
    [
        "{% for user in users %}{{ user.name }}{% endfor %}",
        "{% for number in range(9) %}{{ number }}{% endfor %}",
        "{% set count = 4 + 4 %}{{ count }} {{ row(8, 'Ann', true) }}",
        "{% macro pager(size=8) %}{{ size }}{% endmacro %}{{ pager() }}",
    ],
)
def test_a_value_that_a_macro_dropped_is_not_shown_by_its_twin(read, elsewhere):
    page = """{% macro row(id, by, shown) %}{% if shown %}{{ id }} {{ by }}{% endif %}{% endmacro %}
        {% for p in posts %}{{ row(p.id, p.author.name, p.published) }}{% endfor %}"""
    posts = [PUBLIC, Row(**vars(PUBLIC) | {"id": 9}), DRAFT]
    data = read(page + elsewhere, {"users": [ANN]}, posts=(list[Post], posts))["data"]
    assert [(post["id"], post["author"]["name"]) for post in data["posts"]] == [
        (7, "Ann"),
        (9, "Ann"),
    ]


@pytest.mark.parametrize(
    "part",
    [
        "{{ p.body | truncate(20) }}",
        "{{ p.body | striptags | truncate(20) | upper }}",
        "{{ p.body[:20] }}",
        "{{ p.body[-4:] }} {{ p.body.split('!')[0] if '!' in p.body }}",
        "{% set teaser = p.body[:20] %}{{ teaser }}",
        "{% macro teaser(text) %}{{ text | truncate(20) }}{% endmacro %}{{ teaser(p.body) }}",
    ],
)
def test_a_text_that_the_page_cuts_goes_only_if_all_of_it_is_there(read, part):
    posts = [Row(id=1, body="Free"), Row(id=2, body="It begins like this! And this is paid for.")]
    model = create_model("Article", id=int, body=str)
    page = "{% for p in posts %}<p>{{ p.id }} {{ 'Free' if p.id == 1 }} " + part + "{% endfor %}"
    data = read(page, posts=(list[model], posts))["data"]
    assert data == {"posts": [{"id": 1, "body": "Free"}, {"id": 2}]}


def mask(text):
    return f"{text[0]}***{text[-12:]}"


@pytest.mark.parametrize(
    "use",
    [
        "{{ TEXT | mask }}",
        "{{ TEXT | lower | mask | e }}",
        "{{ mask(text=TEXT) }}",
        "{{ TEXT.replace('bob', '***') }}",
        "{{ TEXT | replace('bob', '') }}",
        "<img src='/avatar/{{ TEXT | hash }}'>",
        "{{ TEXT | minutes_to_read }}",
        "{% set hidden = mask(TEXT) %}{{ hidden }}",
        "{% macro cell(text) %}{{ text | mask }}{% endmacro %}{{ cell(TEXT) }}",
        "{% macro box(text) %}{{ text }}{{ caller() }}{% endmacro %}"
        "{% call box(mask(TEXT)) %}!{% endcall %}",
        "{% filter upper %}{{ TEXT | mask }}{% endfilter %}",
        "{% filter mask %}{{ TEXT }}{% endfilter %}",
        "{% set block %}{{ TEXT }}{% endset %}{{ block | mask }}",
        "{% set block %}{{ TEXT }}{% endset %}{% if is_staff %}{{ block }}{% endif %}",
    ],
)
def test_a_text_that_the_app_masks_is_left_out(app, read, use):
    app.jinja_env.filters.update(mask=mask, hash=lambda text: f"{hash(text):x}")
    app.jinja_env.filters["minutes_to_read"] = len
    texts = ("user.email", "row.get('email')", "contact", "each")
    uses = [use.replace("TEXT", text) for text in texts]
    page = "{{ user.name }} {{ row.name }} ONE TWO THREE {% for each in others %}FOUR{% endfor %}"
    for mark, text in zip(("ONE", "TWO", "THREE", "FOUR"), uses, strict=True):
        page = page.replace(mark, text)
    answer = read(
        page,
        {"mask": mask},
        user=(Author, BOB),
        row=(Author, vars(BOB) | {"email": "2bob@example.org"}),
        contact=(str, "3bob@example.org"),
        others=(list[str], ["4bob@example.org"]),
    )
    bob = {"id": 2, "name": "Bob"}
    assert answer["data"] == {"user": bob, "row": bob, "others": []}


@pytest.mark.parametrize(
    "use",
    [
        "{% for e in user.emails %}{{ e[:2] }}{% endfor %}",
        "{{ user.emails | map('first') | join }}",
    ],
)
def test_the_agent_is_told_of_a_list_whose_texts_are_cut(read, use):
    user = create_model("User", name=str, emails=list[str]), Row(name="Bob", emails=[BOB.email])
    answer = read("{{ user.name }} " + use, user=user)
    assert (BOB.email in str(answer), answer["message"].endswith(": user.emails.")) == (False, True)


def test_a_text_in_a_block_that_is_printed_goes(read):
    page = "{% set block %}{{ user.name }} {{ user.email }}{% endset %}{{ block }}"
    assert read(page, user=(Author, BOB))["data"] == {"user": vars(BOB)}


@pytest.mark.parametrize(
    "test", ["p.status == 'live'", "'live' != p.status", "p.status in ['live']"]
)
def test_a_text_that_is_compared_goes_only_if_it_is_equal(read, test):
    page = "{% for p in posts %}{{ p.title }} {{ '!' if " + test + " }}{% endfor %}"
    answer = read(page, posts=(list[Post], [PUBLIC, DRAFT]))
    assert [post.get("status") for post in answer["data"]["posts"]] == ["live", None]
    assert answer["message"].endswith(": posts.status.")


def test_the_agent_is_told_of_a_text_that_the_page_has_in_part(read):
    answer = read("{{ user.name }} {{ user.email[:3] }}", user=(Author, BOB))
    assert answer["message"] == "Left out where the page does not show the whole text: user.email."


@pytest.mark.parametrize(
    ("text", "use"),
    [
        (
            "# Tea & cake\n\n1. *Boil* it\n2. [A pot](/pots/é?a=1)\n\n```py\nx<y\n```",
            "markdown",
        ),
        ("Straße", "upper"),
        ("Émile Zola", "urlencode"),
        ("5551234567", "batch(3) | map('join') | join('-')"),
        ("2030-04-12 10:30:00", "month"),
        ("1234.5", "float | round | int"),
        ("", "default('none', true)"),
    ],
)
def test_a_text_that_is_only_formatted_goes(app, read, text, use):
    app.jinja_env.filters.update(markdown=MarkdownIt().render, month=lambda text: "April")
    note = create_model("Note", text=str), Row(text=text)
    assert read("{{ note.text | " + use + " }}", note=note)["data"] == {"note": {"text": text}}


def test_a_text_that_a_loop_splits_goes(read):
    note = create_model("Note", id=int, tags=str), Row(id=1, tags="tea,cake")
    page = "{{ note.id }} {% for tag in note.tags.split(',') %}<b>{{ tag }}</b>{% endfor %}"
    assert read(page, note=note)["data"] == {"note": {"id": 1, "tags": "tea,cake"}}


@pytest.mark.parametrize(
    "test", ["lamp.cost > 10", "lamp.cost == 0", "lamp.cost in (1, 2)", "lamp.cost != ''"]
)
def test_a_number_that_is_only_compared_is_left_out(read, test):
    lamp = create_model("Lamp", name=str, cost=int), Row(name="Desk", cost=20)
    page = "{{ lamp.name }} {% if " + test + " %}!{% endif %}"
    assert read(page, lamp=lamp)["data"] == {"lamp": {"name": "Desk"}}


def test_a_cut_text_shows_its_record_and_a_cut_date_goes(read):
    model = create_model("Note", id=int, body=str, day=datetime.date)
    note = Row(id=1, body="A long note", day=datetime.date(2030, 1, 2))
    page = "{{ note.body[:3] }} {{ note.day.isoformat()[5:] }}"
    assert read(page, note=(model, note))["data"] == {"note": {"id": 1, "day": "2030-01-02"}}


@pytest.mark.parametrize("test", ["o.correct and finished", "o.points == 1 and finished"])
def test_a_test_whose_answer_another_may_hide(read, test):
    options = [Row(text="Paris", correct=True, points=1), Row(text="Rome", correct=False, points=0)]
    model = create_model("Option", text=str, correct=bool, points=int)
    page = "{% for o in options %}{{ o.text }} {% if " + test + " %}✓{% endif %}{% endfor %}"
    data = read(page, {"finished": False}, options=(list[model], options))["data"]
    assert data == {"options": [{"text": "Paris"}, {"text": "Rome"}]}


def test_a_field_that_is_read_goes_in_whatever_format(read):
    class Event(BaseModel):
        name: str
        at: datetime.datetime
        price: float
        state: str
        free: bool
        note: str | None

    event = Row(name="Gala", at=datetime.datetime(2030, 1, 2), price=5.0, state="on", free=False)
    event.note = None
    page = """{{ e.name | upper }} {{ e.at.strftime("%d %b") }} {{ "%.2f" % e.price }}
        {{ "Open" if e.state == "on" }} {% if e.free or e.note %}!{% endif %}"""
    expected = vars(event) | {"at": "2030-01-02T00:00:00"}
    assert read(page, e=(Event, event))["data"] == {"e": expected}


def test_variables_that_are_no_records(read):
    page = "{{ total + 1 }} {% if is_admin %}{{ revenue }}{% endif %} {{ tags[:2] | join(', ') }}"
    answer = read(page, total=(int, 5), revenue=(int, 700), tags=(list[str], ["a", "b", "c"]))
    assert answer["data"] == {"total": 5, "tags": ["a", "b"]}


@pytest.mark.parametrize(
    "page",
    [
        "{% for p in posts if p.published %}{{ card(p) }}{% endfor %}",
        "{% for p in posts[:1] %}{{ card(p) }}{% endfor %}",
        "{{ ready_made }}",
        "{{ posts | selectattr('published') | map(attribute='title') | join(', ') }}",
    ],
)
def test_a_record_that_python_writes_into_the_page(read, page):
    card = Markup("<h2>{0.title}</h2>").format
    other = Row(**vars(DRAFT) | {"title": "Plans"})
    helpers = {"card": card, "ready_made": card(PUBLIC)}
    (post,) = read(page, helpers, posts=(list[Post], [PUBLIC, other]))["data"]["posts"]
    assert (post["id"], post["title"], "author" in post) == (7, "Tea time", False)


def test_a_list_that_is_only_counted_is_not_called_empty(read):
    page = "{{ title }} {{ counted | length }} {% for p in looped if p.published %}.{% endfor %}"
    answer = read(
        page, title=(str, "Hi"), counted=(list[Post], [DRAFT]), looped=(list[Post], [DRAFT])
    )
    assert answer["data"] == {"title": "Hi", "looped": []}


def test_unshown_goes_with_each_shown_record(read):
    class Card(BaseModel):
        title: str
        author: Annotated[Author, Unshown]
        status: Annotated[str, Unshown] | None

    page = "{% for p in posts if p.published %}{{ p.title }}{% endfor %}"
    answer = read(page, posts=(list[Card], [PUBLIC, DRAFT]), total=(Annotated[int, Unshown], 1))
    card = {"title": "Tea time", "author": vars(ANN), "status": "live"}
    assert answer["data"] == {"posts": [card], "total": 1}


def test_a_model_of_only_unshown_fields_sends_them(read):
    assert read("", user=(Annotated[Author, Unshown], ANN))["data"] == {"user": vars(ANN)}


def test_a_method_reads_as_a_field_and_is_called_by_us_only_if_unshown(read):
    calls = []

    class User:
        name = "Ann"

        def followers_count(self):
            calls.append("count")
            return 1200

        def unread(self):
            calls.append("unread")

        def rank(self):
            return 4

        @property
        def best(self):
            return Row(id=3, name="Cat", email="cat@example.org")

    model = create_model(
        "User",
        name=str,
        followers_count=int,
        unread=int,
        best=Author,
        rank=(Annotated[int, Unshown], ...),
    )
    page = "{{ user.name }} {{ user.followers_count() // 1000 }}K {{ user.best.name | upper }}"
    user = {"name": "Ann", "followers_count": 1200, "best": {"id": 3, "name": "Cat"}, "rank": 4}
    assert (read(page, user=(model, User()))["data"], calls) == ({"user": user}, ["count"])


@pytest.mark.parametrize(
    "declared", [(Author, None), (list[Author], None), (int, None), (Author, current_user)]
)
def test_a_variable_that_is_nothing_for_a_visitor(app, read, declared):
    add_login(app)
    page = "{{ title }} {% if me and me.is_authenticated %}{{ me.name }}{% endif %}"
    assert read(page, title=(str, "Home"), me=declared)["data"] == {"title": "Home"}


def test_only_a_shown_record_must_fit(read):
    unfinished = Row(id=9, published=False)
    page = "{% for p in posts if p.published %}{{ p.title }}{% endfor %}"
    assert len(read(page, posts=(list[Post], [unfinished, PUBLIC]))["data"]["posts"]) == 1


def test_a_shown_record_that_does_not_fit(read, caplog):
    assert read("{{ post.title }}", post=(Post, Row(title="Hi")))["status"] == "failed"
    assert "post.status" in caplog.text


@dataclasses.dataclass
class AsDataclass:
    name: str
    email: str


class AsTypedDict(TypedDict):
    name: str
    email: str


@pytest.mark.parametrize(
    ("kind", "user"),
    [
        (AsDataclass, AsDataclass("Ann", ANN.email)),
        (AsTypedDict, vars(ANN)),
        (dict[str, object], vars(ANN)),
        (Author, Author(**vars(ANN))),
        (Author | None, vars(ANN)),
    ],
)
def test_each_kind_of_record(read, kind, user):
    data = read("{{ user.name | upper }}", user=(kind, user))["data"]["user"]
    assert (data["name"], "email" in data) == ("Ann", False)


def test_records_that_a_loop_takes_apart(read):
    page = """{% for key, users in groups.items() if key != "staff" %}{% for user in users %}
        {{ user.name | upper }}{% endfor %}{% endfor %}
        {% for word, count in pairs %}{{ word | upper }} {{ count * 2 }}{% endfor %}"""
    groups = dict[str, list[Author]], {"all": [ANN], "staff": [BOB]}
    answer = read(page, groups=groups, pairs=(list[tuple[str, int]], [("tea", 3000)]))
    assert answer["data"] == {
        "groups": {"all": [{"id": 1, "name": "Ann"}]},
        "pairs": [["tea", 3000]],
    }


def test_a_models_aliases_validators_and_computed_fields(offer, tools):
    class Line(BaseModel):
        heading: str = Field(validation_alias="title", serialization_alias="h")
        writer: str = Field(validation_alias=AliasPath("author", "name"))
        contact: str = Field(validation_alias=AliasPath("author", "email"))

        @computed_field
        def mail(self) -> str:
            return f"mailto:{self.contact}"

    class Lines(BaseModel):
        posts: list[Line]

        @field_validator("posts")
        def last_first(cls, posts):
            return posts[::-1]

    page = "{% for p in posts if p.published %}" + TITLE + "{% endfor %}"
    offer(lambda: html(page, posts=[PUBLIC, DRAFT]), returns=Lines)
    assert tools.call("it")["data"] == {"posts": [{"h": "Tea time", "writer": "Ann"}]}


class Profile(BaseModel):
    user: Author


@pytest.mark.parametrize("render", [render_template_string, stream_template_string])
def test_what_an_email_has_read_is_not_on_the_page(offer, tools, render):
    def view():
        render_template_string("{{ user.email }}", user=ANN)
        return render("{{ user.name | upper }}", user=ANN)

    offer(view, returns=Profile)
    assert tools.call("it")["data"] == {"user": {"id": 1, "name": "Ann"}}


@pytest.mark.parametrize("debug", [True, False])
def test_the_log_and_check_name_what_was_left_out(app, offer, tools, caplog, debug):
    app.debug = debug
    offer(lambda id: html("{{ user.name }}", user=ANN), "/users/<int:id>", returns=Profile)
    tools.call("it", {"id": 1})
    said = "The tool 'it' left out user.email, which its page did not show."
    assert (said in caplog.text, "Unshown" in caplog.text) == (debug, debug)


@pytest.mark.parametrize(("rule", "paths"), [("/me", []), ("/users/<int:id>", ["/users/1"])])
def test_check_names_what_is_left_out(app, offer, rule, paths):
    offer(lambda id=0: html("{{ user.name }}", user=ANN), rule, returns=Profile)
    output = app.test_cli_runner().invoke(args=["webmcp", "check", *paths]).output
    assert "left out user.email, which its page did not show" in output


EVERYTHING = """{% extends "base.html" %}{% from "macros.html" import box with context %}
{% block body %}{{ super() }}{% set ns = namespace(n=0) %}
{% call(x) box(user) %}{{ x }}{% endcall %}
{% for a in [[1, [2]], 3] recursive %}{{ loop(a) if a is iterable else a ~ loop.index }}
{% set ns.n = ns.n + 1 %}{% else %}none{% endfor %}{{ ns.n }} {{ user.nope | default("d") }}
{% with n = user["name"] %}{{ n[1:] }}{{ "<b>" }}{{ {"a": "<"}.a }}{% endwith %}
{% filter upper %}{{ user.name.lower() }}{% endfilter %}{{ self.title() }}{% endblock %}"""


@pytest.mark.parametrize("options", [{}, {"enable_async": True}, "sandbox"])
def test_a_traced_page_is_the_persons_page_and_theirs_is_not_traced(bare_app, tmp_path, options):
    app, pages = bare_app, []
    if options == "sandbox":
        app.jinja_environment = type("Both", (app.jinja_environment, SandboxedEnvironment), {})
    else:
        app.jinja_options = options | {"bytecode_cache": FileSystemBytecodeCache(str(tmp_path))}
    WebMCP(app)
    add_page(app)
    base = "{% block title %}T{% endblock %}{% block body %}B{% endblock %}"
    macros = "{% macro box(u) %}[{{ caller(u.name) }}]{% endmacro %}"
    add_templates(app, page=EVERYTHING, base=base, macros=macros)

    @app.get("/it")
    def it():
        pages.append(render_template("page.html", user=ANN))
        return pages[-1]

    expose_endpoint(app, "it", effect="read_only", description="Read.", returns=Profile)
    client = app.test_client()
    assert ToolClient(client).call("it")["data"] == {"user": {"id": 1, "name": "Ann"}}
    assert [client.get("/it").text] * 2 == pages
    constants = app.jinja_env.get_template("page.html").blocks["body"].__code__.co_consts
    assert not any("webmcp" in str(constant) for constant in constants)


def test_check_names_a_read_that_fails(app, offer):
    offer(lambda: html("{{ person.name }}", person=ANN), returns=Profile)
    assert (
        "'it' fails when a visitor" in app.test_cli_runner().invoke(args=["webmcp", "check"]).output
    )
