"""One real extension at a time. tests/browser/test_together.py has them all in one app."""

import gzip

import pytest
from flask import Blueprint, flash, request
from flask_babel import Babel, lazy_gettext
from flask_babel.speaklater import LazyString
from flask_caching import Cache
from flask_compress import Compress
from flask_debugtoolbar import DebugToolbarExtension
from flask_limiter import Limiter
from flask_login import LoginManager, UserMixin, login_required, login_user
from flask_sqlalchemy import SQLAlchemy
from flask_talisman import Talisman
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from pydantic import BaseModel, Field
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Mapped, mapped_column

from flask_webmcp import Result, WebMCP, expose, tool
from flask_webmcp._page.assets import asset_url
from flask_webmcp.testing import ToolClient
from tests.support import add_login, add_page, html, post


def echo(text: str = "hi") -> str:
    """Repeat the text."""
    return text


def test_flask_login_leads_back_to_the_page_and_leaves_no_flash(app, client, tools):
    add_login(app)
    tool(app, effect="read_only", decorators=[login_required])(echo)
    answer = tools.call("echo", page="/?tab=2")
    assert answer["status"] == "unauthenticated"
    assert answer["login_url"] == "/login?next=%2F%3Ftab%3D2"
    assert answer["messages"] == ["Please log in to access this page."]
    assert "Please log in" not in client.get("/login?as=someone").text
    assert tools.call("echo")["data"] == "hi"


def test_flask_login_stacked_below(app, tools):
    add_login(app)
    tool(app, effect="write")(login_required(echo))
    assert tools.call("echo")["status"] == "unauthenticated"


def test_csrf_protect_needs_no_set_up_even_on_https(app, client, tools):
    CSRFProtect(app)
    app.errorhandler(CSRFError)(lambda error: ("<h1>Oops</h1>", 500))
    tool(app, effect="write")(echo)
    assert post(client, "echo").json["status"] == "forbidden"
    assert tools.call("echo", page="https://localhost/")["status"] == "ok"


def test_csrf_exempt_knows_a_tool_by_its_function(app, client):
    tool(app, effect="write")(CSRFProtect(app).exempt(echo))
    assert post(client, "echo").json["status"] == "ok"


def test_flask_limiter_counts_each_tool_and_spares_the_script(app, client):
    limiter = Limiter(lambda: "all", app=app, default_limits=["1/hour"], storage_uri="memory://")

    def other() -> int:
        """Give one."""
        return 1

    tool(app, effect="read_only", decorators=[limiter.limit("2/minute")])(echo)
    tool(app, effect="read_only")(other)
    answers = [post(client, name).json for name in ("echo", "echo", "other", "echo")]
    assert [answer["status"] for answer in answers] == ["ok", "ok", "ok", "rate_limited"]
    assert 0 < answers[-1]["retry_after"] <= 61
    assert {client.get(asset_url("", "runtime.js")).status_code for _ in range(3)} == {200}


@pytest.mark.parametrize("order", [(WebMCP, Compress), (Compress, WebMCP)])
def test_flask_compress_in_either_order(bare_app, order):
    bare_app.config.update(WEBMCP_DECLARATIVE_FORMS=True, COMPRESS_MIN_SIZE=1)
    for extension in order:
        extension(bare_app)
    tool(bare_app, effect="read_only")(echo)
    add_page(bare_app, body="<form toolname=find tooldescription=Find></form>")
    client, headers = bare_app.test_client(), {"Accept-Encoding": "gzip"}
    assert b'"data":"hi"' in gzip.decompress(post(client, "echo", headers=headers).data)
    assert b'"name":"find"' in gzip.decompress(client.get("/", headers=headers).data)


def test_flask_caching_memoize_keeps_inputs_apart(app, tools):
    cache, seen = Cache(app, config={"CACHE_TYPE": "SimpleCache"}), []

    @tool(app, effect="read_only")
    @cache.memoize()
    def shout(text: str) -> str:
        """Shout."""
        seen.append(text)
        return text.upper()

    assert [tools.call("shout", {"text": text})["data"] for text in "aba"] == ["A", "B", "A"]
    assert seen == ["a", "b"]


def test_flask_caching_cached_never_gives_another_inputs_answer(app, tools, caplog):
    cache = Cache(app, config={"CACHE_TYPE": "SimpleCache"})
    tool(app, effect="read_only", decorators=[cache.cached()])(echo)
    assert tools.call("echo", {"text": "a"})["data"] == "a"
    assert tools.call("echo", {"text": "b"})["status"] == "failed"
    assert "memoize" in caplog.text


def test_a_cached_view_gives_people_no_envelope(app, client, tools):
    cache = Cache(app, config={"CACHE_TYPE": "SimpleCache"})

    @app.get("/news")
    @expose(effect="read_only", description="Give the news.")
    @cache.cached()
    def news():
        return ["calm"]

    assert [tools.call("news")["data"] for _ in "12"] == [["calm"]] * 2
    assert client.get("/news").json == ["calm"]


def test_flask_babel_strings_resolve_per_request(app, tools):
    Babel(app)
    word = LazyString(lambda: request.args.get("word", "none"))

    @tool(app, effect="read_only", title=word, description=word)
    def greet(name: str = Field("", description=word)) -> Result[dict[str, str]]:
        return Result({"text": lazy_gettext("Hello")}, message=lazy_gettext("Done"))

    for text in ("un", "eins"):
        (listed,) = tools.tools(f"/?word={text}")
        assert (listed["title"], listed["description"]) == (text, f"{text}. Read-only.")
        assert listed["inputSchema"]["properties"]["name"]["description"] == text
    answer = tools.call("greet")
    assert (answer["data"], answer["message"]) == ({"text": "Hello"}, "Done")


def test_flask_talisman_gives_the_script_its_nonce(app, client):
    Talisman(app, force_https=False, content_security_policy_nonce_in=["default-src"])
    page = client.get("/")
    nonce = page.headers["Content-Security-Policy"].split("'nonce-")[1].split("'")[0]
    assert f'runtime.js" nonce="{nonce}"' in page.text


def test_flask_sqlalchemy_rows_are_read_after_the_commit(app):
    app.config["SQLALCHEMY_DATABASE_URI"] = "sqlite://"
    db = SQLAlchemy(app)

    class Account(db.Model):
        id: Mapped[int] = mapped_column(primary_key=True)
        hash: Mapped[str]

    class Public(BaseModel):
        id: int

    accounts = Blueprint("accounts", __name__)

    @tool(accounts, effect="write", scope="site")
    def open_account() -> Public:
        """Open an account."""
        db.create_all()
        db.session.add(account := Account(hash="secret"))
        db.session.commit()
        return account

    app.register_blueprint(accounts)
    assert ToolClient(app.test_client()).call("open_account")["data"] == {"id": 1}
    with app.app_context():
        db.engine.dispose()


@pytest.mark.parametrize("by", ["person", "agent"])
def test_a_view_may_catch_a_database_error_after_which_its_user_cannot_be_read(app, client, by):
    app.config["SQLALCHEMY_DATABASE_URI"] = "sqlite://"
    db = SQLAlchemy(app)

    class Member(UserMixin, db.Model):
        id: Mapped[int] = mapped_column(primary_key=True)

    LoginManager(app).user_loader(lambda id: db.session.get(Member, int(id)))

    @app.get("/join")
    def join():
        db.create_all()
        db.session.add(member := Member(id=1))
        db.session.commit()
        login_user(member)
        return ""

    @app.post("/twin")
    @login_required
    @expose(effect="write", description="Add a twin.", flashes={"Taken.": "conflict"})
    def twin():
        try:
            db.session.add_all([Member(id=2), Member(id=2)])
            db.session.commit()
        except IntegrityError:
            flash("Taken.")
        return html("{{ get_flashed_messages() | join }}")

    client.get("/join")
    if by == "person":
        assert "Taken." in client.post("/twin").text
    else:
        assert ToolClient(client).call("twin")["status"] == "conflict"
    with app.app_context():
        db.engine.dispose()


def test_flask_debugtoolbar_replaces_the_dispatch_and_the_gate_stays(app, tools):
    app.config["DEBUG_TB_ENABLED"] = True
    DebugToolbarExtension(app)
    app.post("/erase")(expose(effect="consequential", name="erase", description="Go.")(lambda: {}))
    statuses = [tools.call("erase", confirm=yes)["status"] for yes in (False, True)]
    assert statuses == ["declined", "ok"]
