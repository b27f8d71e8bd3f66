import pytest

from flask_webmcp import expose_endpoint


@pytest.fixture
def offer(app):
    """``offer(view, ...)`` adds a route, and exposes it as the tool "it"."""

    def offer(view, rule="/it", effect="read_only", methods=("GET", "POST"), **options):
        app.add_url_rule(rule, "it", view, methods=methods)
        expose_endpoint(app, "it", effect=effect, description="Do it.", **options)

    return offer
