"""Flask-SQLAlchemy with pagination, Flask-Login and Flask-WTF."""

from flask_wtf import CSRFProtect

from tests.apps.common import make_app
from tests.support import add_login

from . import tools, views


def create_bare_app(folder, **options):
    app = make_app(folder, views.TEMPLATES, **options)
    CSRFProtect(app)
    add_login(app)
    app.register_blueprint(views.blog)
    return app


def create_app(folder, **options):
    app = create_bare_app(folder, **options)
    tools.add_tools(app)
    return app
