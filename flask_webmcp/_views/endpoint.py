"""``expose_endpoint``, which offers a view on one app without marking the view itself."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from flask import Flask, Response

from .._calls.call import current_call
from .._registry import registry_of
from .._source import name_after
from .exposed import Exposed, allowed_methods, fitting_methods, handler_of
from .options import MARKS, expose
from .view_call import ViewCall


def expose_endpoint(
    app: Flask, endpoint: str, *, decorators: Iterable[Callable[..., Any]] = (), **options: Any
) -> None:
    """Offer a view that you do not own as a tool, on this app only.

    .. code-block:: python

        expose_endpoint(app, "blog.index", name="list_posts", effect="read_only",
                        description="List posts, newest first.", returns=Posts, follow=True)

    :param app: The app, with the view's blueprint already registered.
    :param endpoint: The view's endpoint, as ``url_for`` takes it. It may have several tools.
    :param decorators: Guards, such as ``login_required``, applied as for :func:`tool`. They run for
        calls only, before the input is read. The view's own decorators run afterwards.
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
    expose(**options)(stand_in)
    (checked,) = vars(stand_in)[MARKS].values()
    guards = _guarded_gate(view, checked.tool.name, list(decorators))
    checked = replace(checked, is_innermost=False)
    placement = Exposed(checked.tool, app, endpoint, checked, checked.method, guards)
    placement.check_view()
    registry_of(app).add(placement)


def _guarded_gate(
    view: Callable[..., Any], name: str, decorators: list[Callable[..., Any]]
) -> Callable[..., Any] | None:
    """The gate behind these decorators, which may read the view's name and attributes from it."""
    if not decorators:
        return None

    def gate(*args: Any, **url_values: Any) -> Response:
        call = current_call()
        assert isinstance(call, ViewCall)
        call.enter()
        return Response()

    name_after(view, gate)
    vars(gate)["__signature__"] = inspect.signature(view)
    # Flask-Limiter knows a view by this name, and a limit on the tool is not one on people.
    gate.__qualname__ += f".{name}"
    guarded: Callable[..., Any] = gate
    for decorator in decorators:
        if (wrapper := decorator(guarded)) is guarded:
            raise TypeError(
                f"The tool {name!r} has {decorator!r} in 'decorators', which only marks a function."
                " The app's hooks look at the view itself, so apply it to the view."
            )
        guarded = wrapper
    return guarded
