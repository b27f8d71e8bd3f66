"""What the apps share: a Flask app with a database of posts, and a layout."""

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from jinja2 import DictLoader
from sqlalchemy import NullPool
from sqlalchemy.orm import Mapped, mapped_column

db = SQLAlchemy()

LAYOUT = """<!doctype html><html lang="en">
<head><title>Posts</title><link rel="icon" href="data:,">{% block head %}{% endblock %}
{{ webmcp_script() }}</head>
<body><nav><a href="/">Posts</a></nav>
{% for message in get_flashed_messages() %}<p class="flash">{{ message }}</p>{% endfor %}
<main>{% block main %}{% endblock %}</main></body></html>"""


class Post(db.Model):
    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    body: Mapped[str | None] = mapped_column(db.Text)
    pinned: Mapped[bool] = mapped_column(default=False)
    #: No page or tool shows this.
    editors_note: Mapped[str] = mapped_column(default="Not for agents")


def make_app(folder, templates, *, app_class=Flask, posts=3, **config):
    app = app_class(__name__, instance_path=str(folder))
    app.config.update(
        SECRET_KEY="for tests",
        SQLALCHEMY_DATABASE_URI="sqlite:///posts.sqlite3",
        SQLALCHEMY_ENGINE_OPTIONS={"poolclass": NullPool},
        **{"PER_PAGE": 2, **config},
    )
    app.jinja_loader = DictLoader({"layout.html": LAYOUT, **templates})
    db.init_app(app)
    with app.app_context():
        db.create_all()
        for number in range(1, posts + 1):
            db.session.add(Post(title=f"Post {number}", body=f"Body\nof {number}", pinned=True))
        db.session.commit()
    return app


def stored_posts(app):
    with app.app_context():
        posts = db.session.scalars(db.select(Post))
        return {post.id: (post.title, post.body, post.pinned) for post in posts}


def newest_first():
    return db.select(Post).order_by(Post.id.desc())


#: The page of an app that is an API.
API_PAGE = """{% extends "layout.html" %}{% block main %}
{% for post in posts %}<h2>{{ post.title }}</h2>{% endfor %}{% endblock %}"""
