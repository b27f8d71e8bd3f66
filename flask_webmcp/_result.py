"""What a tool returns or raises."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Generic, Literal, TypeVar

from werkzeug.exceptions import BadRequest, ServiceUnavailable

T = TypeVar("T")


class Fragment:
    """A template to render into the page before the agent is answered.

    .. code-block:: python

        Fragment("#results", "_results.html", flights=found)

    :param selector: A CSS selector. The first match has its content replaced.
    :param template: The template's name.
    :param context: The template's variables.
    """

    def __init__(self, selector: str, template: str, /, **context: Any) -> None:
        self.selector = selector
        self.template = template
        self.context = context


class Result(Generic[T]):
    """A tool's data, with a note for the agent or a change to the page.

    .. code-block:: python

        return Result(found, show=[Fragment("#results", "_results.html", flights=found)])

    :param data: What the agent reads. It passes through the tool's return annotation.
    :param message: A note for the agent.
    :param show: Fragments to put into the page.
    :param url: A same-origin URL for the address bar and the history. The page is not loaded.
    :param navigate: A same-origin URL to go to once the agent is answered.
    """

    def __init__(
        self,
        data: T | None = None,
        message: str | None = None,
        *,
        show: Iterable[Fragment] = (),
        url: str | None = None,
        navigate: str | None = None,
    ) -> None:
        self._status: Literal["ok", "empty", "partial"] = "ok"
        self.data = data
        self.message = message
        self.show = _as_list(show)
        self.url = url
        self.navigate = navigate

    @classmethod
    def empty(
        cls,
        message: str | None = None,
        *,
        show: Iterable[Fragment] = (),
        url: str | None = None,
        navigate: str | None = None,
    ) -> Result[T]:
        """The tool worked and found nothing. The other parameters are :class:`Result`'s.

        .. code-block:: python

            return Result.empty("We are closed that day. Try a weekday.")

        :param message: What to try instead.
        """
        result = cls(None, message, show=show, url=url, navigate=navigate)
        result._status = "empty"
        return result

    @classmethod
    def partial(
        cls,
        data: T,
        message: str,
        *,
        show: Iterable[Fragment] = (),
        url: str | None = None,
        navigate: str | None = None,
    ) -> Result[T]:
        """The data is incomplete. The other parameters are :class:`Result`'s.

        .. code-block:: python

            return Result.partial(found, "One of the two suppliers is down.")

        :param data: The part that there is.
        :param message: What is missing.
        """
        result = cls(data, message, show=show, url=url, navigate=navigate)
        result._status = "partial"
        return result


class InvalidInput(BadRequest):
    """The input cannot be used, and nothing was changed. In an ordinary view this is a 400.

    .. code-block:: python

        raise InvalidInput("Give a day after the outbound flight.", field="return_date")

    :param message: How to mend the input.
    :param field: The dotted path of the parameter at fault.
    """

    description: str

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(str(message))
        self.field = field


class Unavailable(ServiceUnavailable):
    """Something the tool needs is down, and nothing was changed. In a view this is a 503.

    .. code-block:: python

        raise Unavailable("The calendar is not answering.", retry_after=30)

    :param message: What is down.
    :param retry_after: Seconds to wait before the next try.
    :param show: Fragments that show the outage to the person, as for :class:`Result`.
    :param url: A same-origin URL for the address bar, as for :class:`Result`.
    """

    description: str

    def __init__(
        self,
        message: str,
        retry_after: int | None = None,
        *,
        show: Iterable[Fragment] = (),
        url: str | None = None,
    ) -> None:
        super().__init__(str(message), retry_after=retry_after)
        self.show = _as_list(show)
        self.url = url


def _as_list(show: Iterable[Fragment]) -> list[Fragment]:
    return [show] if isinstance(show, Fragment) else list(show)
