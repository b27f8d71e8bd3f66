"""Eight extensions in one app, behind a proxy that serves it under a prefix."""

import random

import pytest
from flask import Blueprint, Flask, flash, redirect, request, url_for
from flask_babel import Babel, get_locale
from flask_babel.speaklater import LazyString
from flask_caching import Cache
from flask_compress import Compress
from flask_limiter import Limiter
from flask_login import login_required
from flask_sqlalchemy import SQLAlchemy
from flask_talisman import Talisman
from flask_wtf import CSRFProtect, FlaskForm
from pydantic import BaseModel
from sqlalchemy.orm import Mapped, mapped_column
from werkzeug.middleware.proxy_fix import ProxyFix
from wtforms import StringField
from wtforms.validators import DataRequired

from flask_webmcp import Fragment, Result, WebMCP, expose, tool
from tests.support import add_login, add_templates, html

PARTS = ["webmcp", "login", "wtf", "limiter", "talisman", "babel", "cache", "compress", "db"]
PARTS += ["blueprint"]
# An order and its reverse put each pair both ways round.
ORDERS = [PARTS, PARTS[::-1], *(random.Random(seed).sample(PARTS, len(PARTS)) for seed in range(4))]
PAGE = """<p id=flashes>{{ get_flashed_messages() | join }}</p><div id=out></div>
<form method=post {{ webmcp_form("jot", "Jot.", autosubmit=True, form=form) }}>
  {{ form.csrf_token }} {{ form.text() }}
</form>"""


class NoteForm(FlaskForm):
    text = StringField("Text", [DataRequired()])


class NoteOut(BaseModel):
    text: str


def behind_a_proxy(app):
    fixed = ProxyFix(app, x_prefix=1)

    def proxy(environ, start_response):
        path = environ["PATH_INFO"]
        if not path.startswith("/shop/"):
            start_response("404 Not Found", [])
            return []
        forwarded = {"PATH_INFO": path.removeprefix("/shop"), "HTTP_X_FORWARDED_PREFIX": "/shop"}
        return fixed(environ | forwarded, start_response)

    return proxy


def create_app(order, instance_path):
    app = Flask(__name__, instance_path=str(instance_path))
    app.config.update(
        SECRET_KEY="for tests",
        SQLALCHEMY_DATABASE_URI="sqlite:///notes.sqlite3",
        COMPRESS_MIN_SIZE=1,
        WEBMCP_DECLARATIVE_FORMS=True,
    )
    add_templates(app, out="<b>{{ text }}</b>")
    db, cache = SQLAlchemy(), Cache(config={"CACHE_TYPE": "SimpleCache"})
    limiter = Limiter(lambda: "all", default_limits=["200/hour"], storage_uri="memory://")
    notes = Blueprint("notes", __name__)
    app.computed, app.limiter = [], limiter

    class Note(db.Model):
        id: Mapped[int] = mapped_column(primary_key=True)
        text: Mapped[str]

    def save(text):
        db.session.add(note := Note(text=text))
        db.session.commit()
        return note

    @cache.memoize()
    def upper(text):
        app.computed.append(text)
        return text.upper()

    words = LazyString(lambda: {"de": "Ruft", "en": "Shouts"}[str(get_locale())])

    @tool(notes, effect="read_only", description=words, decorators=[limiter.limit("3/hour")])
    def shout(text: str) -> Result[str]:
        return Result(upper(text), show=[Fragment("#out", "out.html", text=text)])

    @tool(notes, effect="consequential", decorators=[login_required])
    def add(text: str) -> NoteOut:
        """Add a note."""
        return save(text)

    @notes.get("/all")
    @expose(effect="read_only", description="List the notes.")
    def everything():
        return list(db.session.scalars(db.select(Note.text)))

    @notes.route("/", methods=["GET", "POST"])
    @expose(effect="write", name="write", form=NoteForm, description="Write a note.")
    def index():
        form = NoteForm()
        if form.validate_on_submit():
            flash(f"Saved {save(form.text.data).text}.")
            return redirect(url_for(".index"))
        return html(PAGE, form=form)

    policy = {
        "default-src": "'none'",
        "script-src": "",
        "connect-src": "'self'",
        "img-src": "data:",
    }
    steps = {
        "webmcp": WebMCP,
        "login": add_login,
        "wtf": CSRFProtect,
        "limiter": limiter.init_app,
        "talisman": lambda app: Talisman(
            app,
            force_https=False,
            content_security_policy=policy,
            content_security_policy_nonce_in=["script-src"],
        ),
        "babel": lambda app: Babel(app, locale_selector=lambda: request.cookies.get("lang", "en")),
        "cache": cache.init_app,
        "compress": Compress,
        "db": db.init_app,
        "blueprint": lambda app: app.register_blueprint(notes),
    }
    for part in order:
        steps[part](app)
    with app.app_context():
        db.create_all()
        app.engine = db.engine
    return app


@pytest.mark.parametrize("order", ORDERS, ids=" ".join)
def test_in_any_order(request, order, tmp_path, serve, page, agent, errors):
    app = create_app(order, tmp_path)
    request.addfinalizer(app.engine.dispose)
    site = serve(behind_a_proxy(app))
    page.context.add_cookies([{"name": "lang", "value": "de", "url": site}])
    assert "content-encoding" in page.goto(f"{site}/shop/").headers
    agent.wait_for("shout", "add", "everything", "write", "jot")
    assert agent.tools()["shout"]["description"] == "Ruft. Read-only."

    assert [agent.call("shout", {"text": text})["data"] for text in "aab"] == ["A", "A", "B"]
    assert (app.computed, page.text_content("#out b")) == (["a", "b"], "b")
    limited = agent.call("shout", {"text": "c"})
    assert (limited["status"], limited["retry_after"] > 0) == ("rate_limited", True)
    assert agent.call("add", {"text": "one"})["login_url"] == "/shop/login?next=%2Fshop%2F"

    page.goto(f"{site}/shop/login?as=someone")
    page.goto(f"{site}/shop/")
    assert agent.confirm("add", {"text": "one"})["data"] == {"text": "one"}
    written = agent.call("write", {"text": "two"})
    assert (written["location"], written["messages"]) == ("/shop/", ["Saved two."])
    with page.expect_navigation():
        assert agent.call("jot", {"text": "three"})["messages"] == ["Saved three."]
    assert page.text_content("#flashes") == "Saved three."
    assert agent.call("everything")["data"] == ["one", "two", "three"]
    assert [text for text in errors if "status of 429" not in text and "of 401" not in text] == []
