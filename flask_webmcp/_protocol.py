"""What the runtime and the server exchange: headers, manifests and envelopes. None of it is public.

``tests/protocol.d.ts`` has these types for the browser code, and a test holds the two equal.
"""

from __future__ import annotations

import base64
import zlib
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Required, TypedDict
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from werkzeug import Request

Json = dict[str, Any]
Effect = Literal["read_only", "write", "consequential"]
#: Why the assistant has no reply. The page has a sentence for each, in the person's language.
Problem = Literal[
    "busy",
    "confused",
    "expired",
    "failed",
    "notOffered",
    "otherUser",
    "outdated",
    "personSpent",
    "siteSpent",
    "tooLong",
    "tooManySteps",
    "unreadable",
    "withheld",
]

PREFIX = "/_webmcp"

#: The tool's name. It marks a request to an exposed view as a call.
TOOL = "X-WebMCP-Tool"
#: The name and fields of the annotated form that an agent submits.
FORM = "X-WebMCP-Form"
#: Asks a page's URL for its manifest. The value is the query of what the page includes.
MANIFEST = "X-WebMCP-Manifest"
#: The random id of a write.
CALL = "X-WebMCP-Call"
#: The approval that the person gave, and the one that they refused.
APPROVAL = "X-WebMCP-Approval"
DECLINED = "X-WebMCP-Declined"
#: The tool's effect and the user's tag, as the page has them. Either may be out of date.
EFFECT = "X-WebMCP-Effect"
USER = "X-WebMCP-User"
#: Names a request that comes before an exposed view's real one: "prepare" or "page".
STEP = "X-WebMCP-Step"
#: Carries the agent's input to the requests whose body cannot hold it.
INPUT = "X-WebMCP-Input"

#: Marks a reply as ours, and not a proxy's.
STATUS = "X-WebMCP-Status"
#: Tells the page that a write's outcome is final, so that it may forget the call's id.
SETTLED = "X-WebMCP-Settled"

#: The last query parameter of a marked GET. Its random value keeps caches from answering.
CACHE_BUSTER = "_webmcp"
#: The cookie that fetches the page which an agent's write produced.
LANDING_COOKIE = "webmcp_landing"

#: Some of the headers as keys of the WSGI environ, where they are quick to look for.
TOOL_KEY, FORM_KEY, MANIFEST_KEY, EFFECT_KEY, CALL_KEY = (
    "HTTP_" + header.upper().replace("-", "_") for header in (TOOL, FORM, MANIFEST, EFFECT, CALL)
)


class ToolEntry(TypedDict):
    """What ``registerTool`` takes, and what the runtime needs to make a call."""

    name: str
    title: str
    description: str
    inputSchema: Json
    effect: Effect
    annotations: dict[str, bool]
    outputSchema: NotRequired[Json]
    idempotent: NotRequired[bool]
    #: Where a call of a function or of an exposed view begins, and whether it is the latter.
    url: NotRequired[str]
    view: NotRequired[bool]
    form: NotRequired[FormEntry]


class FormEntry(TypedDict):
    autosubmit: bool


class CsrfSettings(TypedDict):
    url: str
    header: str


class Limit(TypedDict):
    unit: Literal["tools", "bytes"]
    warned_above: int
    consequence: str


class InspectorReport(TypedDict):
    #: Why each of the app's other tools is not on this page.
    absent: dict[str, str]
    #: What to warn of if the page has many or large tools.
    limits: list[Limit]


class AssistantSettings(TypedDict):
    url: str
    #: Whether this visitor is offered the assistant. If not, the chat is the inspector's alone.
    has_button: bool
    examples: list[str]
    locale: str | None


class Manifest(TypedDict, total=False):
    tools: Required[list[ToolEntry]]
    #: The path and the ``MANIFEST`` header that fetch this manifest again.
    page: str
    include: str
    #: Whether it may change when someone signs in or out.
    dynamic: bool
    user: str
    csrf: CsrfSettings
    #: Whether annotated forms become tools.
    forms: bool
    inspector: InspectorReport
    assistant: AssistantSettings
    #: Shows the assistant's route that the server wrote these tools.
    seal: str
    #: Whose chat and call log the tab may hold. It is empty for nobody.
    owner: str


class NextRequest(TypedDict):
    """A whole request, which the runtime sends as it is."""

    method: str
    url: str
    headers: dict[str, str]
    #: Whether this is the call's real request. One that only prepares it may be given up safely.
    is_real: bool
    body: NotRequired[str]
    #: A form's pairs, in place of ``body``. ``None`` stands for a file input.
    fields: NotRequired[list[tuple[str, str | None]]]
    multipart: NotRequired[bool]


class FileField(TypedDict):
    name: str
    label: str
    accept: str
    multiple: bool
    required: bool


class FileQuestion(TypedDict):
    files: list[FileField]
    title: str
    locale: str | None


class Row(TypedDict):
    label: str
    value: Any


class Question(TypedDict, total=False):
    """What the person confirms. The dialog shows ``rows`` if it has them, or else ``text``."""

    text: Required[str]
    title: str
    description: str
    rows: list[Row]
    #: The URL of the call's page.
    link: str
    approval: str
    locale: str | None


class Move(TypedDict, total=False):
    """Where a person's own request would have led."""

    #: Fragments, each as a selector and its HTML.
    show: list[tuple[str, str]]
    url: str
    #: Makes the server answer ``url`` with a page that it has kept.
    cookie: str
    reload: bool


class Instructions(TypedDict, total=False):
    """The part of an envelope that is for the runtime. The agent never reads it."""

    #: Send this, and go on with its reply.
    request: NextRequest
    #: Have the person choose files, unless they have, and send the last request again.
    files: FileQuestion
    #: Ask the person, and send the last request again with the approval.
    confirm: Question
    #: The tool has this effect now. Refresh the tools, and call again.
    effect: Effect
    #: The token was refused. Send the last request again with this one.
    csrf: str
    #: Another user is signed in. Reload the page.
    reload: bool
    #: The call has changed who is signed in. This is the new tag.
    user: str
    #: Put these fragments into the page, and this URL into the address bar.
    show: list[tuple[str, str]]
    url: str
    #: Leave for this URL.
    navigate: str
    #: Go where the annotated form would have led.
    land: Move
    #: Show what the view did, unless the person has unsaved typing.
    follow: Move


class Envelope(TypedDict, total=False):
    """The reply to each request of a call. The agent gets the last one, without ``_page``."""

    status: Required[str]
    input: Json
    data: Any
    message: str
    messages: list[str]
    location: str
    error: str
    retryable: bool
    fields: dict[str, str]
    login_url: str
    retry_after: int
    #: The whole input of the call that gives more of this answer.
    next: Json
    #: Whether this is the answer of an earlier try of the same write, and when that was given.
    repeated: bool
    first_answered: str
    #: Where the page is about to go. The page adds this, and never the server.
    navigating: str
    _page: Instructions


class ReplyElement(TypedDict):
    """An element of a reply."""

    tag: str
    children: list[str | ReplyElement]
    href: NotRequired[str]
    start: NotRequired[int]
    #: Is set on a right-to-left block, which may be in a reply of the other direction.
    direction: NotRequired[str]


class Rendered(TypedDict):
    content: list[str | ReplyElement]
    direction: str


class PlannedCall(TypedDict):
    name: str
    #: As the model wrote them, which need not be JSON.
    arguments: str
    #: Whether the model was given this tool. If not, the page does not call it.
    is_offered: bool
    writes: bool
    #: Whether the page must ask the person first, as the tool itself would not.
    asks: bool


class Draft(TypedDict):
    text: Rendered | None
    is_thinking: bool


class ModelReply(TypedDict):
    text: Rendered | None
    calls: list[PlannedCall]
    is_cut_off: bool
    #: Whether earlier questions were dropped to make room.
    has_forgotten: bool
    #: Stands for the conversation up to and with this reply.
    ticket: str


class AskEvent(TypedDict, total=False):
    """One line of the assistant's response. An empty one keeps the connection alive."""

    draft: Draft
    reply: ModelReply
    problem: Problem
    #: What the log says of the problem. It is sent only while the inspector is on.
    cause: str


def pack(content: bytes) -> str:
    """Write JSON so that much of it fits into a header, as ``static/forms/request.js`` does."""
    return base64.b64encode(zlib.compress(content)).decode()


def unpack(header: str, limit: int) -> bytes:
    """What :func:`pack` was given, up to ``limit`` bytes. A malformed header gives none."""
    try:
        return zlib.decompressobj().decompress(base64.b64decode(header, validate=True), limit)
    except (ValueError, zlib.error):
        return b""


def is_same_origin(request: Request) -> bool:
    """Whether the site's own page, the person or a client that is no browser made the request."""
    if (site := request.environ.get("HTTP_SEC_FETCH_SITE")) is not None:
        return site in ("same-origin", "none")
    # Behind a proxy the scheme is often wrong, so only the host is compared.
    origin = request.environ.get("HTTP_ORIGIN")
    return origin is None or bool(origin.partition("://")[2].lower() == request.host.lower())


def local_path(url: str | None, request: Request) -> str | None:
    """The path and query of ``url``, if it is on this host."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None
    if parts.netloc not in ("", request.host) or not parts.path.startswith("/"):
        return None
    path = "/" + parts.path.lstrip("/\\")
    return f"{path}?{parts.query}" if parts.query else path
