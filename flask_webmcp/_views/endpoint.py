"""``expose_endpoint``, which offers a view on one app without marking the view itself."""

from __future__ import annotations

import difflib
from typing import Any

from flask import Flask

from .._calls.wrappers import MARKS
from .._registry import registry_of
from .exposed import Exposed, allowed_methods, fitting_methods, handler_of
from .marks import expose


def expose_endpoint(app: Flask, endpoint: str, **options: Any) -> None:
    """Offer a view that you do not own as a tool, on this app only.

    .. code-block:: python

        expose_endpoint(app, "blog.index", name="list_posts", effect="read_only",
                        description="List posts, newest first.", returns=Posts, follow=True)

    :param app: The app, with the view's blueprint already registered.
    :param endpoint: The view's endpoint, as ``url_for`` takes it. It may have several tools.
    :param options: Those of :func:`expose`.
    """
    if (view := app.view_functions.get(endpoint)) is None:
        nearest = difflib.get_close_matches(endpoint, app.view_functions, cutoff=0)
        raise ValueError(
            f"The app has no endpoint {endpoint!r}. The nearest are {nearest}."
            " If its blueprint is not registered yet, call 'expose_endpoint' after that."
        )

    # The mark goes on a stand-in, because other apps may share the view.
    def stand_in() -> None: ...

    stand_in.__name__ = endpoint.rpartition(".")[2]
    has_body = options.get("form") is not None or options.get("json") is not None
    allowed = allowed_methods(list(app.url_map.iter_rules(endpoint)))
    fitting = fitting_methods(allowed, options.get("effect"), has_body)
    handler = handler_of(view, options.get("method") or next(iter(fitting), ""))
    is_inherited = handler.__module__.startswith("flask.")
    stand_in.__doc__ = (None if is_inherited else handler.__doc__) or view.__doc__
    (mark,) = vars(expose(**options)(stand_in))[MARKS].values()
    placement = Exposed(mark.tool, app, endpoint, mark, mark.method)
    placement.check_view()
    registry_of(app).add(placement)
