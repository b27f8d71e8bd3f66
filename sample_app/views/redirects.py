"""Send people back where they came from, but never to another site."""

import re

from flask import redirect, request, url_for
from werkzeug import Response

# Browsers read "//host" and "/\host" as other sites, and skip tabs and newlines in between.
_LOCAL_PATH = re.compile(r"/(?!/)[^\\\x00-\x20\x7f]*")


def back_to(url: str | None) -> Response:
    """Redirect to ``url`` if it is on this site, else to the search page."""
    path = url or ""
    if path.startswith(request.host_url):
        path = "/" + path.removeprefix(request.host_url)
    return redirect(path if _LOCAL_PATH.fullmatch(path) else url_for("flights.index"), 303)
