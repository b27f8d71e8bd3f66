from flask import Blueprint, current_app, flash, redirect, render_template, url_for
from flask_login import login_required
from flask_wtf import FlaskForm
from wtforms import BooleanField, StringField, SubmitField, TextAreaField
from wtforms.validators import DataRequired, Length

from tests.apps.common import Post, db, newest_first

blog = Blueprint("blog", __name__)

TEMPLATES = {
    "index.html": """{% extends "layout.html" %}{% block main %}
        {% for post in posts %}
          <article class="card">
            <h2><a href="{{ url_for('.show', id=post.id) }}">{{ post.title }}</a></h2>
            <p class="summary">{{ post.body | truncate(80) if post.body }}</p>
            <a class="button" href="{{ url_for('.update', id=post.id) }}">Edit</a>
          </article>
        {% endfor %}
        {% if posts.has_next %}<a href="?page={{ posts.next_num }}">Older</a>{% endif %}
        {% endblock %}""",
    "show.html": """{% extends "layout.html" %}{% block main %}
        <h1>{{ post.title }}</h1><p>{{ post.body }}</p>
        <label>Reply <input name="reply"></label>
        <form method="post" action="{{ url_for('.delete', id=post.id) }}">
          <input type="hidden" name="csrf_token" value="{{ csrf_token() }}"><button>Delete</button>
        </form>{% endblock %}""",
    "form.html": """{% extends "layout.html" %}{% block main %}
        <form method="post">{% for field in form %}{{ field() }} {{ field.errors | join }}
        {% endfor %}</form>{% endblock %}""",
}


class PostForm(FlaskForm):
    title = StringField("Title", [DataRequired(), Length(max=80)])
    body = TextAreaField("Body")
    pinned = BooleanField("Pinned")
    submit = SubmitField("Save")


@blog.get("/")
def index():
    posts = db.paginate(newest_first(), per_page=current_app.config["PER_PAGE"])
    return render_template("index.html", posts=posts)


@blog.get("/posts/<int:id>")
def show(id):
    return render_template("show.html", post=db.get_or_404(Post, id))


@blog.route("/create", methods=["GET", "POST"])
@login_required
def create():
    form = PostForm()
    if form.validate_on_submit():
        db.session.add(Post(title=form.title.data, body=form.body.data, pinned=form.pinned.data))
        db.session.commit()
        flash("Published.", "success")
        return redirect(url_for(".index"))
    return render_template("form.html", form=form)


@blog.route("/posts/<int:id>/edit", methods=["GET", "POST"])
@login_required
def update(id):
    post = db.get_or_404(Post, id)
    form = PostForm(obj=post)
    if form.validate_on_submit():
        form.populate_obj(post)
        db.session.commit()
        flash("Saved.", "success")
        return redirect(url_for(".show", id=id))
    return render_template("form.html", form=form)


@blog.post("/posts/<int:id>/delete")
@login_required
def delete(id):
    db.session.delete(db.get_or_404(Post, id))
    db.session.commit()
    flash("Deleted.", "success")
    return redirect(url_for(".index"))
