"""A local OpenAI-compatible endpoint that gives prepared answers, in the order they were added.

``recorded(name)`` gives what SmolLM3-3B really streamed under llama.cpp. The other functions make
up answers, for faults and for the habits of APIs that the tests cannot reach.
"""

import json
import os
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from werkzeug import Request, Response
from werkzeug.serving import make_server

RECORDINGS = Path(__file__).parent / "recordings"


class Endpoint:
    def __init__(self):
        self.url = None
        self.paths = ["/v1/chat/completions"]
        #: The JSON body and the headers of each request so far.
        self.requests = []
        self.headers = []
        self._answers = []

    @property
    def settings(self):
        return {"WEBMCP_MODEL": "test-model", "WEBMCP_MODEL_URL": self.url}

    def add(self, *answers):
        """Each answer is a ``Response``, or an iterable of server-sent events to stream."""
        self._answers.extend(answers)

    @Request.application
    def __call__(self, request):
        if request.path not in self.paths:
            return Response("<h1>Not found</h1>", 404, mimetype="text/html")
        self.requests.append(request.get_json())
        self.headers.append(request.headers)
        if not self._answers:
            return error(500, "The test prepared no answer for this request.")
        answer = self._answers.pop(0)
        if isinstance(answer, Response):
            return answer
        return Response(answer, mimetype="text/event-stream")


@contextmanager
def model_endpoint():
    endpoint = Endpoint()
    server = make_server("127.0.0.1", 0, endpoint, threaded=True)
    endpoint.url = f"http://127.0.0.1:{server.port}/v1"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        # Each request's client would load the system's certificates, which plain HTTP never uses.
        with patch.dict(os.environ, SSL_CERT_DIR=str(RECORDINGS)):
            os.environ.pop("SSL_CERT_FILE", None)
            yield endpoint
    finally:
        server.shutdown()
        thread.join()


def recorded(name):
    """The replies in a recording, each as a list of events."""
    text = (RECORDINGS / f"{name}.sse").read_text(encoding="utf-8")
    replies = text.split("data: [DONE]\n\n")[:-1]
    return [[f"{event}\n\n" for event in reply.split("\n\n")[:-1]] + [DONE] for reply in replies]


DONE = "data: [DONE]\n\n"


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n"


def says(*pieces, tokens=None):
    """:param tokens: How many the endpoint says that it has read and written."""
    events = [*(chunk(content=piece) for piece in pieces), chunk("stop")]
    if tokens:
        usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
        usage["total_tokens"] = sum(tokens)
        events.append(f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n")
    return [*events, DONE]


def held(gate, first, rest):
    """A reply that stops after its first events, until the gate is set."""
    yield from first
    gate.wait(60)
    yield from rest


def endless(event, ended):
    """A reply that repeats an event. It sets ``ended`` when its client hangs up."""
    try:
        while not ended.wait(0.01):
            yield event
    finally:
        ended.set()


def calls(*pairs):
    """A reply that makes a call for each (name, arguments). Text is sent as the raw arguments."""
    events = []
    for index, (name, arguments) in enumerate(pairs):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        start = {"id": f"call_{index}", "type": "function", "function": {"name": name}}
        events.append(chunk(tool_calls=[{"index": index, **start}]))
        for piece in (text[:5], text[5:]):
            events.append(chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}]))
    return [*events, chunk("tool_calls"), DONE]


def error(status, message, **fields):
    body = {"error": {"message": message, **fields}}
    return Response(json.dumps(body), status, mimetype="application/json")
