"""A blog written the way that open-source Flask apps are, with its views exposed afterwards."""

import functools

from flask import Blueprint, Flask, abort, flash, g, jsonify, redirect, request, session, url_for
from flask.views import MethodView
from flask_wtf import CSRFProtect, FlaskForm
from pydantic import BaseModel
from wtforms import BooleanField, StringField, SubmitField, ValidationError
from wtforms.validators import DataRequired, Length

from flask_webmcp import WebMCP, expose, expose_endpoint
from tests.support import FORM, html

FLASHES = "{{ get_flashed_messages() | join(' ') }}"


def login_required(view):
    @functools.wraps(view)
    def wrapped_view(**kwargs):
        if g.user is None:
            return redirect(url_for("auth.login"))
        return view(**kwargs)

    return wrapped_view


class CommentForm(FlaskForm):
    text = StringField("Comment", [DataRequired(), Length(max=20)])
    notify = BooleanField("Notify me", default=True)
    submit = SubmitField("Send")

    def validate_text(self, field):
        if "spam" in field.data:
            raise ValidationError("No spam, please.")


class Post(BaseModel):
    title: str
    body: str = ""


class Search(BaseModel):
    q: str
    tags: list[str] = []
    exact: bool = False


def create_app(instance_path):
    app = Flask(__name__, instance_path=str(instance_path))
    app.secret_key = "for tests"
    CSRFProtect(app)
    posts = app.posts = {1: {"title": "First", "body": "", "comments": []}}
    auth, blog = Blueprint("auth", __name__, url_prefix="/auth"), Blueprint("blog", __name__)

    @app.errorhandler(404)
    def not_found(error):
        return html("<h1>Nothing here</h1>"), 404

    @auth.before_app_request
    def load_user():
        g.user = session.get("user")

    @auth.route("/login", methods=["GET", "POST"])
    def login():
        if name := request.values.get("as"):
            session["user"] = name
            return redirect(url_for("blog.index"))
        return html("Log in.")

    @auth.route("/logout")
    def logout():
        session.pop("user", None)
        return redirect(url_for("auth.login"))

    @blog.route("/")
    def index():
        return html(FLASHES)

    @blog.route("/create", methods=["GET", "POST"])
    @login_required
    def create():
        if request.method == "POST":
            title, body = request.form["title"], request.form["body"]
            if title == "boom":
                raise OSError("The disk is full.")
            if not title.strip():
                flash("Title is required.")
            else:
                posts[max(posts) + 1] = {"title": title, "body": body, "comments": []}
                flash("Posted.")
                return redirect(url_for("blog.index"))
        return html(FLASHES + "<form method=post><input name=title><textarea name=body></textarea>")

    @blog.route("/<int:id>/delete", methods=["POST"])
    @login_required
    def delete(id):
        if posts.pop(id, None) is None:
            abort(404, f"Post {id} does not exist.")
        return redirect(url_for("blog.index"))

    @blog.route("/<int:id>/comment", methods=["GET", "POST"])
    def comment(id):
        form = CommentForm()
        if form.validate_on_submit() and form.submit.data:
            posts[id]["comments"].append([form.text.data, form.notify.data])
            return redirect(url_for("blog.index"))
        return html(FORM, form=form)

    @blog.route("/search")
    def search():
        found = [post["title"] for post in posts.values() if request.args["q"] in post["title"]]
        return jsonify(found)

    class PostAPI(MethodView):
        decorators = (login_required,)

        @expose(effect="read_only", name="get_post")
        def get(self, id):
            """Get a post."""
            return posts.get(id) or abort(404)

        @expose(effect="write", name="edit_post", json=Post)
        def put(self, id):
            """Edit a post."""
            if request.json["title"] == "First":
                return {"errors": {"title": ["That title is taken."]}}, 422
            posts[id] |= request.json
            return posts[id]

    blog.add_url_rule("/api/posts/<int:id>", view_func=PostAPI.as_view("api"))
    app.register_blueprint(auth)
    app.register_blueprint(blog)

    WebMCP(app)
    offer = functools.partial(expose_endpoint, app, effect="write")
    offer("blog.create", form=Post, description="Publish a post.")
    offer("blog.comment", form=CommentForm, description="Comment.")
    offer("blog.search", effect="read_only", query=Search, description="Search.")
    offer("auth.logout", scope="site", description="Log out.")
    offer(
        "blog.delete",
        effect="consequential",
        description="Delete a post.",
        decorators=[login_required],
        confirm=lambda id: f"Delete post {id}?",
    )
    return app
