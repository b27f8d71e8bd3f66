from flask import Blueprint, flash, redirect, render_template, request

from tests.apps.common import Post, db, newest_first

board = Blueprint("board", __name__)

TEMPLATES = {
    "index.html": """{% extends "layout.html" %}
        {% block head %}<script src="/npm/htmx2/dist/htmx.js"></script>{% endblock %}
        {% block main %}<div id="list">{% include "list.html" %}</div><div id="post"></div>
        <form hx-post="/posts" hx-target="#list">
          <input name="title" required><textarea name="body"></textarea>
          <input type="checkbox" name="pinned"><button>Publish</button>
        </form>
        {% endblock %}""",
    "list.html": """{% for message in get_flashed_messages() %}<p>{{ message }}</p>{% endfor %}
        {% for post in posts %}
          <h2 hx-get="/posts/{{ post.id }}" hx-target="#post">{{ post.title }}</h2>
          <button hx-delete="/posts/{{ post.id }}" hx-target="#list">Delete</button>
        {% endfor %}""",
    "post.html": "<article><h1>{{ post.title }}</h1><p>{{ post.body }}</p></article>",
    "form.html": """<form hx-put="/posts/{{ post.id }}/form" hx-target="#list">
        <input name="title" value="{{ post.title }}">
        <textarea name="body">{{ post.body }}</textarea>
        <input type="checkbox" name="pinned" {{ "checked" if post.pinned }}>
        <button>Save</button></form>""",
}


@board.get("/")
def index():
    template = "list.html" if "HX-Request" in request.headers else "index.html"
    return render_template(template, posts=db.paginate(newest_first(), per_page=2))


@board.get("/posts/<int:id>")
def show(id):
    return render_template("post.html", post=db.get_or_404(Post, id))


@board.get("/posts/<int:id>/form")
def form(id):
    return render_template("form.html", post=db.get_or_404(Post, id))


def save(post, message):
    post.title, post.body = request.form["title"], request.form["body"]
    post.pinned = "pinned" in request.form
    db.session.add(post)
    return commit(message)


def commit(message):
    db.session.commit()
    flash(message, "success")
    return index() if "HX-Request" in request.headers else redirect("/")


@board.post("/posts")
def create():
    return save(Post(), "Published.")


@board.put("/posts/<int:id>/form")
def update(id):
    return save(db.get_or_404(Post, id), "Saved.")


@board.delete("/posts/<int:id>")
def delete(id):
    db.session.delete(db.get_or_404(Post, id))
    return commit("Deleted.")
