"""Paper Plane, a flight search that people and their browser agents can both use."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flask import Flask

from flask_webmcp import WebMCP

from . import database, secret_key, users
from .views import accounts, assistance, bookings, flights, forms, layout, status

_EXAMPLES = ["Flights from London to Dublin tomorrow", "What have I booked?"]


def create_app(config: Mapping[str, Any] | None = None) -> Flask:
    """Settings come from ``config``, else from ``FLASK_*`` environment variables."""
    app = Flask(__name__, static_folder="../static")
    app.config.update(SESSION_COOKIE_SAMESITE="Lax", WEBMCP_DECLARATIVE_FORMS=True)
    app.config.from_prefixed_env()
    app.config.update(config or {})
    app.config.setdefault(
        "WEBMCP_ASSISTANT", "everyone" if app.config.get("WEBMCP_MODEL") else False
    )
    app.config.setdefault("WEBMCP_ASSISTANT_EXAMPLES", _EXAMPLES)

    instance = Path(app.config.get("INSTANCE_PATH", app.instance_path)).resolve()
    instance.mkdir(mode=0o700, parents=True, exist_ok=True)
    app.instance_path = str(instance)
    app.secret_key = app.secret_key or secret_key.load_or_create(instance)

    database.init_app(app)
    with app.app_context():
        users.create(users.DEMO_NAME, users.DEMO_PASSWORD)

    forms.csrf.init_app(app)
    WebMCP(app)
    accounts.login_manager.init_app(app)

    for views in (layout, flights, bookings, status, assistance, accounts):
        app.register_blueprint(views.blueprint)
    return app
