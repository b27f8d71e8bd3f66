"""The data that ``returns`` or ``text`` reads of one reply, and whether another page follows it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flask import Response

from .._integrations import jinja
from .._protocol import Json
from .._schema import Rejected
from . import pagination, readers
from .exposed import Exposed
from .last_render import LastRender
from .pagination import Links, NextPage
from .wording import Wording, mask_removed


class PageData:
    """:param url: The path and the query of the view's request."""

    def __init__(self, view: Exposed, url: str) -> None:
        self._view, self._url = view, url
        self._returns, self._selector = view.options.returns, view.options.text
        self.is_declared = self._returns is not None or self._selector is not None
        self._render = LastRender(jinja.start_trace() if self._returns else jinja.Trace())
        #: The reply that stands in the place of that template's output, if they differ.
        self._other_page: str | None = None
        #: Tells the agent of the texts that the page has only in part.
        self.note = ""
        #: The variables that the agent gets, or ``None`` if it gets the page's text.
        self._given: set[str] | None = None if self._returns is None else set()

    def before_template(self, variables: Json) -> None:
        if self._returns is not None:
            self._render.begin(variables, self._returns.names)

    def after_template(self, variables: Json) -> None:
        self._render.end(variables)

    def note_reply(self, reply: Response) -> None:
        if output := self._render.output:
            is_html = reply.mimetype == "text/html"
            text = readers.html_of(reply) if is_html else readers.plain_data(reply)
            self._other_page = None if text is None or output in text else text

    def read(self, response: Response, page: Wording, length: int) -> Any:
        """The data, or ``None`` if the page shows none. This raises if the reply does not fit.

        :param length: How many characters of ``text`` are needed.
        """
        if self._returns is None:
            return self._text(response, length) or None
        if response.is_json:
            return self._returns.of_json(readers.json_of(response))
        if (variables := self._render.variables) is None:
            raise ValueError("The view gave no JSON and rendered no template. Is it cached?")
        shown = self._returns.of_template(variables, self._render.reads(), page)
        self._given = self._returns.variables_in(shown.data)
        self._view.left_out |= shown.left_out
        if shown.in_part:
            names = ", ".join(sorted(shown.in_part))
            self.note = f"Left out where the page does not show the whole text: {names}."
        if shown.left_out and self._view.app.debug:
            self._view.app.logger.warning("%s %s", *left_out_note(self._view, shown.left_out))
        return None if shown.is_empty else shown.data

    def _text(self, response: Response, length: int) -> str:
        if response.mimetype == "text/html":
            from .page_text import read_text

            return read_text(readers.html_of(response), self._url, self._selector or "", length)
        # One view may give a page with a form, and then the export that it asks for.
        if (text := readers.plain_data(response)) is None:
            raise ValueError(f"'text' cannot read {response.mimetype}.")
        return text

    def is_withheld(self, data: Any) -> bool:
        """A guard may run the view, and only then find that the person must not see its page."""
        page = self._other_page
        return page is not None and mask_removed(data, self._render.output, page) != data

    def next_page(
        self, response: Response, data: Any, page: int | None, url_values: Json
    ) -> NextPage | None:
        """The page after this one, which is ``page`` if the agent has named it."""
        variables = self._render.variables if self.is_declared and not response.is_json else None
        if variables is not None and pagination.has_pagination(variables):
            number = pagination.next_page_of_template(variables, self._given)
            return NextPage(number) if number else None
        if response.is_json and (number := pagination.next_page_of_json(response)):
            return NextPage(number)
        if not _may_have_pages(data):
            return None
        # Many views give their template only one page's rows, and the link to the next.
        links = Links(response, self._url)
        if page is None:
            page = 0 if self._has_link_to(links, 0, url_values) else 1
        if self._has_link_to(links, page + 1, url_values):
            return NextPage(page + 1, is_link=True)
        return links.by_offset_or_cursor()

    def _has_link_to(self, links: Links, page: int, url_values: Json) -> bool:
        paths, paging = self._view.paths, self._view.paging
        name = (paging and paging.page_name) or "page"
        if not (paging and paging.page_name in paths.variables):
            return str(page) in links.values_of(name)
        with suppress(Rejected):
            return links.has_path(paths.locate(paths.echo(url_values) | {name: page})[0])
        return False


def left_out_note(view: Exposed, fields: set[str]) -> tuple[str, str]:
    """What to tell the developer of fields that a page has not shown: the fact and the remedy."""
    return (
        f"The tool {view.tool.name!r} left out {', '.join(sorted(fields))}, which its page did not"
        " show.",
        "To send a field with each shown record all the same, write 'Annotated[..., Unshown]'.",
    )


def _may_have_pages(data: Any) -> bool:
    """Whether the data is a text, or has rows at its top. A record's own lists are seldom paged."""
    values = data.values() if isinstance(data, dict) else ()
    return isinstance(data, str | list) or any(isinstance(v, list) and v for v in values)
