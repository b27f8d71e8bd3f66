"""htmx, with hand-written forms and views that answer with fragments."""

from tests.apps.common import make_app
from tests.support import add_node_modules

from . import tools, views


def create_bare_app(folder):
    app = make_app(folder, views.TEMPLATES)
    add_node_modules(app)
    app.register_blueprint(views.board)
    return app


def create_app(folder):
    app = create_bare_app(folder)
    tools.add_tools(app)
    return app
