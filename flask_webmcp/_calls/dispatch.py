"""Notice the requests that are calls, and see each one through.

This wraps the app's ``preprocess_request`` and ``process_response``. So it runs before every
``before_request`` function and around every ``after_request`` function, whatever the order of
set-up, and sees every exception on its way to the app's error handlers. Any other request passes
through after a few look-ups.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from flask import Flask, Request, Response, after_this_request, request, session
from flask.typing import ResponseReturnValue
from werkzeug.routing import RequestRedirect

from .. import _wire
from .._envelope import Json, encode, failure
from .._page import routes as _routes
from .._registry import Registry
from .._schema import Rejected
from .body import refuse_size
from .call import KEY, Answered, Call
from .respond import answer, replace

_current_request: Callable[[], Request] = request._get_current_object  # type: ignore[attr-defined]


class Dispatcher:
    def __init__(self, app: Flask, registry: Registry) -> None:
        self.app = app
        self.registry = registry
        self.preprocess: Callable[..., ResponseReturnValue | None] = app.preprocess_request
        self.process: Callable[..., Response] = app.process_response
        #: Looks at every other request, and may find a call in it or answer it.
        self.forms: Callable[[Request, Callable[[], object]], Call | Response | None] | None = None

    def preprocess_request(self, *context: Any) -> ResponseReturnValue | None:
        request = _current_request()
        environ, rule = request.environ, request.url_rule
        if request.method in ("HEAD", "OPTIONS"):
            # No call uses these methods, and guards exempt them.
            return self.preprocess(*context)
        if _wire.TOOL_KEY in environ or (
            rule is not None and rule.endpoint in self.registry.starters
        ):
            call = None if rule is None else self._find_call(request, rule.endpoint)
            return self._carry(call, context) if call else self._turn_away(context)
        if _wire.MANIFEST_KEY in environ and not isinstance(
            request.routing_exception, RequestRedirect
        ):
            return _routes.refresh(partial(self.preprocess, *context))
        if self.app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"]:
            after_this_request(self._send_trial_token)
        if self.forms is not None:
            found = self.forms(request, partial(self.preprocess, *context))
            if found is not None:
                return self._carry(found, context) if isinstance(found, Call) else found
        return self.preprocess(*context)

    def process_response(self, *arguments: Any) -> Response:
        call = _current_request().environ.get(KEY)
        if call is None:
            return self.process(*arguments)
        *context, response = arguments
        return answer(self.app, call, response, partial(self.process, *context))

    def _find_call(self, request: Request, endpoint: str) -> Call | None:
        registry = self.registry
        if not self.app.config["WEBMCP_ENABLED"]:
            return None
        registry.complete()
        if (start := registry.starters.get(endpoint)) is not None:
            return start(request)
        for placement in registry.by_name.get(request.environ[_wire.TOOL_KEY], ()):
            if (call := placement.start(request)) is not None:
                return call
        return None

    def _turn_away(self, context: tuple[Any, ...]) -> Response:
        """No view may run for a request that counts on being confirmed or on running once."""
        self.preprocess(*context)
        gone = failure("not_found", "This tool is no longer offered. Reload the page.")
        return replace(self.app, Response(status=404), encode(gone), "not_found")

    def _carry(self, call: Call, context: tuple[Any, ...]) -> Response:
        """The app's reply, or an empty one if the call has a verdict."""
        app, request = self.app, call.request
        request.environ[KEY] = call
        call.url_values = dict(request.view_args or ())
        if call.is_view or call.tool.effect != "read_only":
            call.session = deepcopy(dict(session))
        try:
            call.verdict = _refuse_sender(request) or refuse_size(app, request)
            # These run for a refused call too, because after_request functions count on them.
            reply = self.preprocess(*context)
            if call.verdict is None:
                if reply is None:
                    reply = call.run(partial(app.dispatch_request, *context))
                return reply if isinstance(reply, Response) else app.make_response(reply)
        except Exception as error:
            call.note(error)
            if not isinstance(error, Answered | Rejected):
                raise
        return app.response_class()

    def _send_trial_token(self, response: Any) -> Any:
        config = self.app.config
        if response.mimetype == "text/html" and config["WEBMCP_ENABLED"]:
            response.headers.add("Origin-Trial", config["WEBMCP_ORIGIN_TRIAL_TOKEN"].strip())
        return response


def _refuse_sender(request: Request) -> Json | None:
    if not _wire.is_same_origin(request):
        return failure("forbidden", "Tools take calls from this site's own pages only.")
    # Another site can send neither our headers nor JSON without asking the server first.
    environ = request.environ
    if _wire.TOOL_KEY in environ or _wire.FORM_KEY in environ or request.is_json:
        return None
    return failure("invalid_input", "Send the input as application/json.")
