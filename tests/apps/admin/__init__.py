"""Flask-Admin."""

from flask_admin import Admin
from flask_admin.theme import Bootstrap4Theme
from flask_babel import Babel

from tests.apps.common import Post, db, make_app
from tests.support import add_login

from . import tools, views


def create_bare_app(folder):
    app = make_app(folder, views.TEMPLATES)
    Babel(app)
    add_login(app)
    posts = views.PostAdmin(Post, db)
    Admin(app, theme=Bootstrap4Theme(base_template="master.html")).add_view(posts)
    return app


def create_app(folder):
    app = create_bare_app(folder)
    tools.add_tools(app)
    return app
