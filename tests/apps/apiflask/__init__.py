"""APIFlask."""

from apiflask import APIFlask
from flask import render_template

from tests.apps.common import API_PAGE, db, make_app, newest_first

from . import tools, views


def create_bare_app(folder):
    app = make_app(folder, {"index.html": API_PAGE}, app_class=APIFlask)
    app.register_blueprint(views.api)

    @app.get("/")
    def index():
        return render_template("index.html", posts=db.session.scalars(newest_first()))

    return app


def create_app(folder):
    app = create_bare_app(folder)
    tools.add_tools(app)
    return app
