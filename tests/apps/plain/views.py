import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, session

desk = Blueprint("desk", __name__)

TOKEN = """<input type="hidden" name="_token" value="{{ session.token }}">"""
TEMPLATES = {
    "door.html": """{% extends "layout.html" %}{% block main %}
        <form method="post" action="/enter"><input name="who"><input type="password" name="word">
        <button>Enter</button></form>{% endblock %}""",
    "index.html": """{% extends "layout.html" %}{% block main %}
        <form><input type="search" name="q" placeholder="Words in the title"></form>
        {% for post in posts %}
          <h2><a href="/post?id={{ post.id }}">{{ post.title }}</a></h2>
          {% if post.editors_note %}<small>Reviewed</small>{% endif %}
          <form method="post" action="/posts/act">TOKEN
            <input type="hidden" name="post_id" value="{{ post.id }}">
            <button name="do" value="unpin">Unpin</button>
            <button name="do" value="delete">Delete</button>
          </form>
        {% endfor %}
        <form method="post" action="/posts/add">TOKEN
          <label>Headline <input name="title" required maxlength="80"></label>
          <label>Text <textarea name="body"></textarea></label>
          <label><input type="checkbox" name="pinned" value="1"> Keep it on top</label>
          <button>Publish it</button>
        </form>
        <form method="post" action="/leave">TOKEN<button>Leave</button></form>
        {% endblock %}""".replace("TOKEN", TOKEN),
    "post.html": """{% extends "layout.html" %}{% block main %}
        <h1>{{ post["title"] }}</h1><p>{{ post["body"] }}</p>
        <form method="post" action="/posts/change">TOKEN
          <input type="hidden" name="number" value="{{ post.id }}">
          <label>Headline <input name="title" value="{{ post.title }}" required></label>
          <label>Text <textarea name="body">{{ post.body }}</textarea></label>
          <input type="checkbox" name="pinned" value="1" {{ "checked" if post.pinned }}>
          <button>Save</button>
        </form>{% endblock %}""".replace("TOKEN", TOKEN),
}


def sql(statement, *values):
    path = Path(current_app.instance_path, "posts.sqlite3")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return connection.execute(statement, values).fetchall()


@desk.before_request
def guard():
    if request.endpoint in ("desk.door", "desk.enter"):
        return None
    if "user" not in session:
        return redirect("/door")
    if request.method == "POST" and request.form.get("_token") != session["token"]:
        abort(400)
    return None


@desk.get("/door")
def door():
    return render_template("door.html")


@desk.post("/enter")
def enter():
    if request.form["word"] != "open":
        abort(403)
    session["user"], session["token"] = request.form["who"], secrets.token_hex()
    return redirect("/")


@desk.post("/leave")
def leave():
    session.clear()
    return redirect("/door")


@desk.get("/")
def index():
    pattern = f"%{request.args.get('q', '')}%"
    posts = sql("SELECT * FROM post WHERE title LIKE ? ORDER BY id DESC", pattern)
    return render_template("index.html", posts=posts)


@desk.get("/post")
def show():
    rows = sql("SELECT * FROM post WHERE id = ?", int(request.args["id"])) or abort(404)
    return render_template("post.html", post=rows[0])


def typed():
    return request.form["title"], request.form["body"], "pinned" in request.form


@desk.post("/posts/add")
def add():
    sql("INSERT INTO post (title, body, pinned, editors_note) VALUES (?, ?, ?, '')", *typed())
    flash("Published.")
    return redirect("/")


@desk.post("/posts/change")
def change():
    statement = "UPDATE post SET title = ?, body = ?, pinned = ? WHERE id = ?"
    sql(statement, *typed(), request.form["number"])
    flash("Saved.")
    return redirect("/")


@desk.post("/posts/act")
def act():
    statement = {"unpin": "UPDATE post SET pinned = 0", "delete": "DELETE FROM post"}
    sql(f"{statement[request.form['do']]} WHERE id = ?", request.form["post_id"])
    flash("Done.")
    return redirect("/")
