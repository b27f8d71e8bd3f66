"""A home-made login and token, rows of SQLite, hand-written forms and POST-only views."""

from tests.apps.common import make_app

from . import views


def create_bare_app(folder):
    app = make_app(folder, views.TEMPLATES)
    app.register_blueprint(views.desk)
    return app
