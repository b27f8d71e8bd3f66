"""Recognise the requests that are calls, and stand before and after Flask's handling of them.

The dispatcher wraps methods of the app instead of registering hooks. That puts it before every
``before_request`` function and around every ``after_request`` function, whatever the order of
set-up. It never runs a view: Flask's ``dispatch_request`` does.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from flask import Flask, Request, Response, got_request_exception
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from .. import _protocol
from .._envelope import encode, failure
from .._integrations import flask_login
from .._integrations.flask_internals import after_all_others, current_request, set_query_string
from .._protocol import Envelope
from .._registry import registry_of
from . import errors, once, respond
from .call import ENVIRON_KEY, Answered, Call, current_call
from .gate import refuse_size

#: Gives the call that a request carries, if it is of the kind that this function knows.
CallFinder = Callable[[Flask, Request], Call | None]
#: Answers a marked request that is not a call. Its last argument runs ``before_request`` functions.
PageRequest = Callable[[Flask, Request, Callable[[], object]], Response | None]
#: Adds something to a response for a person.
PageFilter = Callable[[Flask, Response], None]

_CACHE_BUSTER = re.compile(rf"(^|&){_protocol.CACHE_BUSTER}=[^&]*$".encode())


class Dispatcher:
    def __init__(
        self,
        app: Flask,
        call_finders: list[CallFinder],
        page_requests: list[PageRequest],
        page_filters: list[PageFilter],
    ) -> None:
        self.app = app
        self.call_finders = call_finders
        self.page_requests = page_requests
        self.page_filters = page_filters
        self._registry = registry_of(app)
        # From Flask 3.2 on, these three take the request's context as their first argument.
        self._preprocess: Callable[..., ResponseReturnValue | None] = app.preprocess_request
        self._handle_exception: Callable[..., Any] = app.handle_user_exception
        self._process: Callable[..., Response] = app.process_response

    def install(self) -> None:
        """Wrap the app's methods. A request meets them in this order."""
        vars(self.app).update(
            preprocess_request=self.preprocess_request,
            handle_user_exception=self.handle_user_exception,
            process_response=self.process_response,
            wsgi_app=once.RecordWrites(self.app.wsgi_app),
        )
        after_all_others(self.app, respond.read_finished_reply)
        got_request_exception.connect(_note_crash, self.app)

    def preprocess_request(self, *context: Any) -> ResponseReturnValue | None:
        request = current_request()
        takes_only_calls = request.endpoint in self._registry.call_endpoints
        is_ours = takes_only_calls or _is_marked(request.environ)
        # Guards exempt HEAD and OPTIONS, and no call uses them.
        if not is_ours or request.method in ("HEAD", "OPTIONS"):
            return self._preprocess(*context)

        if buster := _CACHE_BUSTER.search(request.query_string):
            set_query_string(request, request.query_string[: buster.start()])
        preprocess = functools.partial(self._preprocess, *context)
        if (call := self._find_call(request)) is not None:
            return self._begin(call, preprocess)
        if takes_only_calls or _protocol.TOOL_KEY in request.environ:
            return self._reject_unknown_tool(preprocess)
        for answer in self.page_requests:
            if (response := answer(self.app, request, preprocess)) is not None:
                return response
        return preprocess()

    def handle_user_exception(self, *arguments: Any) -> Any:
        """See an exception before the app's error handlers, which may answer it with a 200."""
        if (call := current_call()) is not None:
            call.note_error(arguments[-1])
            # The gate has answered. A decorator may have turned that into another exception.
            if call.early_answer is not None:
                return self.app.response_class()
        return self._handle_exception(*arguments)

    def process_response(self, *arguments: Any) -> Response:
        response = arguments[-1]
        if (call := current_request().environ.get(ENVIRON_KEY)) is not None:
            process = functools.partial(self._process, *arguments[:-1])
            return respond.respond(call, response, process)
        for page_filter in self.page_filters:
            page_filter(self.app, response)
        return self._process(*arguments)

    def _find_call(self, request: Request) -> Call | None:
        if self.app.config["WEBMCP_ENABLED"]:
            for find in self.call_finders:
                if (call := find(self.app, request)) is not None:
                    return call
        return None

    def _begin(self, call: Call, preprocess: Callable[[], Any]) -> ResponseReturnValue | None:
        """Run the ``before_request`` functions. Return ``None`` to let Flask go on to the view."""
        request = call.request
        request.environ[ENVIRON_KEY] = call
        if refusal := _refuse_sender(request) or refuse_size(call):
            call.note_error(Answered(refusal))
        if call.is_view:
            flask_login.on_refusal(self.app, _note_sign_in_needed)
            # The reply is read after the after_request functions, so they must not compress it.
            request.environ.pop("HTTP_ACCEPT_ENCODING", None)
        # These run for a refused call too, because after_request functions may depend on them.
        reply: ResponseReturnValue | None = call.watch(preprocess)
        if call.early_answer is not None:
            return self.app.response_class()
        if reply is None and request.routing_exception is None:
            reply = call.watch(call.before_view)
        return reply

    def _reject_unknown_tool(self, preprocess: Callable[[], Any]) -> Response:
        """Answer not_found without running the view, which would skip confirmation and replay."""
        preprocess()
        envelope = failure("not_found", "This tool is no longer offered. Reload the page.")
        return respond.with_envelope(self.app, Response(), envelope, encode(envelope), 404)


def _is_marked(environ: dict[str, Any]) -> bool:
    return (
        _protocol.TOOL_KEY in environ
        or _protocol.FORM_KEY in environ
        or _protocol.MANIFEST_KEY in environ
        or _protocol.LANDING_COOKIE in environ.get("HTTP_COOKIE", "")
    )


def _refuse_sender(request: Request) -> Envelope | None:
    if not _protocol.is_same_origin(request):
        return failure("forbidden", "Tools take calls from this site's own pages only.")
    # Another site can send neither our headers nor JSON without asking the server first.
    environ = request.environ
    if _protocol.TOOL_KEY in environ or _protocol.FORM_KEY in environ or request.is_json:
        return None
    return failure("invalid_input", "Send the input as application/json.")


def _note_sign_in_needed(app: Flask, **extra: Any) -> None:
    if (call := current_call()) is not None:
        call.note_sign_in_needed()


def _note_crash(app: Flask, exception: Exception, **extra: Any) -> None:
    """Receives ``got_request_exception``."""
    if (call := current_call()) is None:
        return
    # Flask-RESTful sends the signal for ordinary refusals too.
    if isinstance(exception, HTTPException):
        return call.note_error(exception)
    call.note_crash(exception)
    # An exception that propagates gets no response, so this is the end of the call.
    propagates = app.config["PROPAGATE_EXCEPTIONS"]
    if app.testing or app.debug if propagates is None else propagates:
        respond.finish(call, errors.broken(call), 500)
