"""Following ``next`` until it is absent gives every row and every word once."""

import jsonschema
import pytest
from flask import request
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, create_model

from flask_webmcp import WebMCP, expose_endpoint
from flask_webmcp._envelope import length_of, size_of
from flask_webmcp._views import pieces
from flask_webmcp.testing import ToolClient
from tests.apps import admin, apiflask, common, smorest
from tests.support import by_name, html


def follow(tools, name="it", input=None, limit=20_000, page="/"):
    """Every answer, from the first to the one that has no ``next``."""
    schema = by_name(tools.tools(page))[name]["inputSchema"]
    answers = [tools.call(name, input, page)]
    while "next" in answers[-1]:
        assert (answers[-1]["status"], len(answers) < 200) == ("partial", True)
        jsonschema.validate(answers[-1]["next"], schema)
        answers.append(tools.call(name, answers[-1]["next"], page))
    assert answers[-1]["status"] == "ok"
    assert max(map(length_of, answers)) <= limit
    return answers


class Row(BaseModel):
    id: int
    title: str


class Rows(BaseModel):
    posts: list[Row]


LOOP = "<main>{% for post in posts %}<p>{{ post.title }}</p>{% endfor %}</main>"


def paginated():
    return html(LOOP, posts=common.db.paginate(common.newest_first(), per_page=50))


def through_a_helper():
    return paginated()


def with_only_a_link():
    found = common.db.paginate(common.newest_first(), per_page=50)
    link = "{% if more %}<a href='?sort=new&amp;page={{ more }}'>Older</a>{% endif %}"
    return html(LOOP + link, posts=found.items, more=found.next_num)


def by_another_name():
    page = request.args.get("p", 1, int)
    return html(LOOP, posts=common.db.paginate(common.newest_first(), page=page, per_page=50))


def by_path(page=1):
    found = common.db.paginate(common.newest_first(), page=page, per_page=50)
    link = "<a href='/posts/{{ more }}'>Older</a>"
    return html(LOOP + link, posts=found.items, more=found.next_num)


@pytest.fixture
def blog(tmp_path):
    def blog(view, limit=20_000, rules=("/",), **options):
        app = common.make_app(tmp_path, {}, posts=133, WEBMCP_MAX_OUTPUT_CHARS=limit)
        WebMCP(app)
        for rule in rules:
            app.add_url_rule(rule, "it", view)
        expose_endpoint(app, "it", effect="read_only", description="List.", **options)
        return ToolClient(app.test_client())

    return blog


@pytest.mark.slow
@pytest.mark.parametrize("limit", [20_000, 900])
@pytest.mark.parametrize(
    ("view", "options", "parameter"),
    [
        (paginated, {}, "page"),
        (paginated, {"query": create_model("Query", page=(int, 1))}, "page"),
        (through_a_helper, {}, "continue_from"),
        (with_only_a_link, {}, "page"),
        (by_another_name, {"query": create_model("Query", p=(int, 1))}, "p"),
        (by_path, {"rules": ("/", "/posts/<int:page>")}, "page"),
    ],
)
def test_each_row_of_each_page(blog, limit, view, options, parameter):
    answers = follow(blog(view, limit, returns=Rows, **options), limit=limit)
    assert [row["id"] for a in answers for row in a["data"]["posts"]] == list(range(133, 0, -1))
    if limit == 20_000:
        assert [list(answer.get("next", ()))[:1] for answer in answers] == [[parameter]] * 2 + [[]]


def test_each_word_of_each_page(blog):
    answers = follow(blog(paginated, 600, text="main"), limit=600)
    words = " ".join(answer["data"] for answer in answers).split()
    assert words == [word for number in range(133, 0, -1) for word in ("Post", str(number))]


def test_a_view_that_ignores_page_is_not_followed_in_a_circle(blog, caplog):
    tools = blog(by_another_name, returns=Rows)
    assert tools.call("it", tools.call("it")["next"])["status"] == "failed"
    assert "query=" in caplog.text


@pytest.mark.parametrize(("guard", "has_next"), [("if allowed", False), ("if true", True)])
def test_a_page_with_no_shown_row_has_a_next_only_if_its_list_is_shown(blog, guard, has_next):
    def view():
        page = "{% GUARD %}{% for post in posts if post.id < 0 %}.{% endfor %}{% endif %}"
        return html(page.replace("GUARD", guard), posts=common.db.paginate(common.newest_first()))

    answer = blog(view, returns=Rows).call("it")
    assert (answer["status"], "next" in answer) == ("partial" if has_next else "empty", has_next)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "page"), [(admin, "/admin/post/"), (smorest, "/"), (apiflask, "/")]
)
def test_the_pages_of_other_packages(tmp_path, kind, page):
    (client := kind.create_app(tmp_path).test_client()).get("/login?as=editor")
    answers = follow(ToolClient(client), "list_posts", page=page)
    rows = [a["data"] if isinstance(a["data"], list) else a["data"]["posts"] for a in answers]
    assert (sorted(row["id"] for page in rows for row in page), len(rows)) == ([1, 2, 3], 2)


WIKI = "\n\n".join(f"Paragraph {number} has “some” words, 字 and more." for number in range(1500))


def test_a_long_text_comes_back_whole(offer, tools):
    paragraphs = "".join(f"<p>{text}" for text in WIKI.split("\n\n"))
    offer(lambda page: html(f"<main>{paragraphs}</main>"), "/wiki/<page>", text="main")
    answers = follow(tools, input={"page": "Home"})
    assert "".join(answer["data"] for answer in answers) == WIKI
    assert all(answer["data"].endswith("\n") for answer in answers[:-1])
    assert list(answers[0]["next"]) == ["page", "continue_from"]


def test_a_record_with_a_long_field(offer, tools):
    offer(lambda: {"body": WIKI, "id": 4, "title": "Home"})
    first, *others = (answer["data"] for answer in follow(tools))
    assert (list(first), {tuple(part) for part in others}) == (
        ["id", "title", "body"],
        {("id", "body")},
    )
    assert "".join(part["body"] for part in (first, *others)) == WIKI


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: [{"id": -1}, *rows],
        lambda rows: rows[3:],
        lambda rows: [row | {"views": 20} for row in rows],
    ],
)
def test_rows_that_shift_between_two_parts(offer, tools, change):
    rows = [{"id": number, "views": 1, "text": "x" * 200} for number in range(133)]
    offer(lambda: rows)
    first = tools.call("it")
    rows[:] = change(rows)
    both = first["data"] + tools.call("it", first["next"])["data"]
    assert [row["id"] for row in both] == list(range(133))
    del rows[50:]
    assert tools.call("it", first["next"])["status"] == "conflict"


def test_a_text_whose_top_changes_at_each_request(offer, tools):
    tips = iter(["Tip. ", "A much longer tip. ", "", "Tip. ", "Another. "])
    offer(lambda: html(f"<main style='white-space: pre'>{next(tips)}{WIKI}</main>"), text="main")
    assert "".join(answer["data"] for answer in follow(tools)) == f"Tip. {WIKI}"


@pytest.mark.parametrize("options", [{"returns": Rows}, {"text": "main"}])
@pytest.mark.parametrize(
    ("pager", "first", "last"),
    [
        ("<a href='?page={{ page + 1 }}'>Next</a>", 1, "empty"),
        (
            "<b class='{{ 'disabled' if page == 3 }}'> <a href='?page={{ page + 1 }}'></a></b>",
            1,
            "ok",
        ),
        ("{% for n in range(3) %}<a href='?page={{ n }}'></a>{% endfor %}", 0, "ok"),
    ],
    ids=["always a link", "a disabled link", "from zero"],
)
def test_a_hand_written_pager(offer, tools, options, pager, first, last):
    def view():
        page = request.args.get("page", first, int)
        number = min(page - first, 2)
        posts = [{"id": number, "title": "ABC"[number]}]
        return html(LOOP.replace("</main>", pager + "</main>"), posts=posts, page=page)

    offer(view, **options)
    answers = [tools.call("it")]
    while "next" in answers[-1] and len(answers) < 9:
        answers.append(tools.call("it", answers[-1]["next"]))
    titles = [
        letter for answer in answers for letter in str(answer.get("data", "")) if letter in "ABC"
    ]
    assert (titles, answers[-1]["status"]) == (["A", "B", "C"], last)


def by_offset(name):
    def view():
        offset = request.args.get(name, 0, int)
        posts = [{"id": number, "title": f"Post {number}"} for number in range(5)]
        pager = "{% for n in (4, 2, 0) %}<a href='?sort=new&amp;NAME={{ n }}'></a>{% endfor %}"
        return html(LOOP + pager.replace("NAME", name), posts=posts[offset : offset + 2])

    return view


@pytest.mark.parametrize("name", ["offset", "skip", "start"])
def test_an_offset_that_the_tool_has_is_followed(offer, tools, name):
    offer(by_offset(name), returns=Rows, query=create_model("Query", **{name: (int, 0)}))
    answers = follow(tools)
    assert [[row["id"] for row in a["data"]["posts"]] for a in answers] == [[0, 1], [2, 3], [4]]


@pytest.mark.parametrize("options", [{"returns": Rows}, {"text": "main"}])
@pytest.mark.parametrize("name", ["offset", "after", "before", "cursor"])
def test_a_page_that_we_cannot_follow_is_not_called_the_whole(offer, tools, options, name):
    offer(by_offset(name), **options)
    answer = tools.call("it")
    assert (answer["status"], "next" in answer) == ("partial", False)
    assert f"`{name}`" in answer["message"]
    assert "Post 1" in str(answer["data"])


@pytest.mark.parametrize(
    "link", ["?offset=0", "?start=2030-01-02", "?cursor=", "/other?offset=2", "?restart=2"]
)
def test_a_link_that_is_not_to_more_of_the_list(offer, tools, link):
    offer(lambda: html(f"<main><a href='{link}'>All of it</a></main>"), text="main")
    assert tools.call("it")["status"] == "ok"


@pytest.mark.parametrize(
    ("cursor", "status"),
    [("", "ok"), (None, "ok"), ("2", "invalid_input"), ("at9.9.9-abcdef12", "conflict")],
)
def test_a_cursor_that_the_agent_makes_up(offer, tools, cursor, status):
    offer(lambda: [1])
    assert tools.call("it", {"continue_from": cursor})["status"] == status


def test_the_view_never_sees_the_cursor_and_a_write_has_none(app, offer, tools):
    queries = []
    query = create_model("Query", continue_from=(str, "own"))
    offer(lambda: queries.append(request.query_string) or [WIKI], query=query)
    expose_endpoint(app, "it", name="write", effect="write", description="Write.")
    follow(tools)
    assert set(queries) == {b"continue_from=own"}
    assert by_name(tools.tools())["write"]["inputSchema"]["properties"] == {}


def leaves(value, path=()):
    """Each character and each other plain value, with the keys that lead to it."""
    if isinstance(value, dict):
        return [leaf for key, item in value.items() for leaf in leaves(item, (*path, key))]
    if isinstance(value, list):
        return [leaf for item in value for leaf in leaves(item, path)]
    return [(path, part) for part in (value if isinstance(value, str) else [value])]


TEXT = st.builds(str.__mul__, st.sampled_from(["a", "字 ", '"\n', "ab c"]), st.integers(0, 400))
DATA = st.recursive(
    TEXT | st.integers(0, 10**6) | st.none(),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.sampled_from("abcd"), inner),
    max_leaves=25,
)


@given(DATA, st.integers(250, 1500))
def test_any_data_comes_in_parts_that_fit_and_hold_it_once(data, room):
    parts, place = [], ()
    while place is not None:
        part, rest = pieces.take(data, place, room)
        assert size_of(part) <= room
        assert rest is None or (
            place < rest == pieces.find_again(data, rest, pieces.landmark(data, rest))
        )
        parts.append(part)
        place = rest
    by_path = {"key": lambda leaf: leaf[0]}
    assert sorted(leaves(parts), **by_path) == sorted(leaves(data), **by_path)
