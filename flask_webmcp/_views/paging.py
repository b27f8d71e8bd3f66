"""Let an agent fetch the rest of a read: more of a page that was too long, or the next page.

The server keeps nothing between the calls. Each answer's ``next`` is the whole input of the next
one, which requests the view again.
"""

from __future__ import annotations

import re
from typing import Annotated, Any, NamedTuple, NotRequired

from pydantic import Field

from .._envelope import failure, length_of, shorten
from .._protocol import Envelope, Json
from .._schema import Input, Rejected
from .._schema.annotations import typed_dict
from . import pieces
from .pagination import NextPage
from .slots import Pairs

_CURSOR = re.compile(r"(?:page(\d{1,9}))?(?:at(\d{1,9}(?:\.\d{1,9}){0,99})?-([0-9a-f]{8}))?")
#: What apps call a page's number.
_PAGE_NAME = re.compile(r"p|pg|page[_-]?(n|no|nr|num|number|index)?", re.IGNORECASE)
_LINK_TARGET = re.compile(r"\]\([^\s()]*\)")
_ROOM_FOR_CURSOR = 60

_MORE = "This is only a part, so do not save it as the whole. For more, call with `next` as input."
_NEXT_PAGE = "This is one page of several. For {} {}, call with `next` as input."
_NO_WAY_ON = (
    "This is one page of several. The site links to another by `{}`, which `next` cannot follow."
)
_LAST = "This is the last part."
_SAME_PAGE = "The site gave the same page again, so there is no more to read."
_CHANGED = "The data has changed since its last part was read. Read it again from the start."


class Position(NamedTuple):
    """Where a call begins to read."""

    #: The page, unless a parameter of the tool says which it is.
    page: int | None = None
    place: pieces.Place = ()
    #: What comes before that place. At the start of a page, it is the whole page before.
    landmark: str | None = None

    def __str__(self) -> str:
        page = "" if self.page is None else f"page{self.page}"
        return (
            f"{page}at{'.'.join(map(str, self.place))}-{self.landmark}" if self.landmark else page
        )


class Paging:
    """The parameters that we add to one tool.

    :param own: The schemas of the tool's own parameters, by name.
    :param is_paginated: Whether the view is known to have pages.
    """

    def __init__(self, own: Json, is_paginated: bool) -> None:
        self._cursor = "continue_from"
        while self._cursor in own:
            self._cursor += "_"
        self._integers = [name for name in own if own[name].get("type") == "integer"]
        #: The parameter that is the page's number. With none, the cursor has the number.
        self.page_name = next(filter(_PAGE_NAME.fullmatch, self._integers), None)

        fields: dict[str, Any] = {}
        if is_paginated and self.page_name is None and "page" not in own:
            self.page_name = "page"
            about = "Which page of the list to read. Leave it out for the first."
            fields["page"] = NotRequired[Annotated[int, Field(ge=0, description=about)]]
        about = "Leave this out, unless an answer's `next` has it."
        fields[self._cursor] = NotRequired[Annotated[str, Field(description=about)]]
        self.input = Input(typed_dict("Paging", fields))
        self.names = list(fields)

    def read(self, sent: Json) -> tuple[Json, Position]:
        """Validate the values of our parameters. Give them, and the position that they name."""
        values: Json = self.input.read(sent).value if sent else {}
        values = {name: value for name, value in values.items() if value not in (None, "")}
        if not (found := _CURSOR.fullmatch(values.get(self._cursor, "").strip())):
            raise Rejected({self._cursor: "Give it exactly as `next` has it, or leave it out."})
        page, place, landmark = found.groups()
        numbers = tuple(map(int, place.split("."))) if place else ()
        return values, Position(int(page) if page else None, numbers, landmark)

    def query(self, sent: Json) -> Pairs:
        """What our parameters add to the view's query string."""
        values, position = self.read(sent)
        page = values.get("page", position.page)
        return [] if page is None else [("page", str(page))]

    def answer(
        self,
        whole: Envelope,
        input: Json,
        position: Position,
        following: NextPage | None,
        limit: int,
    ) -> Envelope:
        """The envelope with one part of its data, and with ``next`` if there is more.

        :param input: What the agent gave.
        """
        frame = whole.copy()
        data, start = frame.pop("data", None), position.place
        if start and not (start := pieces.find_again(data, start, position.landmark) or ()):
            return failure("conflict", _CHANGED)
        if not start and position.landmark and position.landmark == _digest_of_page(data):
            return {**frame, "status": "empty", "message": _SAME_PAGE}
        if not (start or following) and (data is None or length_of(whole) <= limit):
            return whole

        input = {name: value for name, value in input.items() if name != self._cursor}
        frame = shorten(frame, limit // 2)
        rest = None
        if data is not None:
            longest: Envelope = {**_noted(frame, _MORE), "next": input, "data": ""}
            room = max(limit - length_of(longest) - _ROOM_FOR_CURSOR, limit // 4)
            frame["data"], rest = pieces.take(data, start, room)

        if rest is not None:
            note, then = _MORE, Position(position.page, rest, pieces.landmark(data, rest))
        elif following is None:
            return _noted(frame, _LAST) if start else frame
        elif following.number is None or following.parameter not in (None, *self._integers):
            return {**_noted(frame, _NO_WAY_ON.format(following.parameter)), "status": "partial"}
        else:
            note = _NEXT_PAGE.format(following.parameter or "page", following.number)
            # A link may lead past the last page, which many views answer with that page again.
            then = Position(landmark=_digest_of_page(data) if following.is_link else None)
            if name := following.parameter or self.page_name:
                input[name] = following.number
            else:
                then = then._replace(page=following.number)
        input |= {self._cursor: str(then)} if str(then) else {}
        status = "submitted" if whole["status"] == "submitted" else "partial"
        return {**_noted(frame, note), "status": status, "next": input}


def _digest_of_page(data: Any) -> str:
    """The links in a text change with the page's number, even if nothing else does."""
    return pieces.digest(_LINK_TARGET.sub("", data) if isinstance(data, str) else data)


def _noted(envelope: Envelope, note: str) -> Envelope:
    return {**envelope, "message": f"{envelope.get('message', '')} {note}".lstrip()}
