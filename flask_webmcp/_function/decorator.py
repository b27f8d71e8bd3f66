"""The ``tool`` decorator."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from flask import Blueprint, Flask

from .._definition import Effect, Scope, define
from .._source import skipped_decorator
from .routes import Function

F = TypeVar("F", bound=Callable[..., Any])


def tool(
    blueprint_or_app: Blueprint | Flask,
    *,
    effect: Effect,
    name: str | None = None,
    title: object = None,
    description: object = None,
    decorators: Iterable[Callable[..., Any]] = (),
    when: Callable[[], object] | None = None,
    scope: Scope = "blueprint",
    confirm: Callable[..., object] | None = None,
    idempotent: bool = False,
    untrusted_content: bool = False,
) -> Callable[[F], F]:
    """Offer a typed function as a tool, through one POST route. The function is left unchanged.

    .. code-block:: python

        @tool(slots, effect="read_only")
        def find_slots(date: datetime.date) -> list[str]:
            \"\"\"Find free appointment times. Books nothing.\"\"\"
            return calendar.free(date)

    :param blueprint_or_app: Where the route goes. Its prefix and guards apply.
    :param effect: ``"read_only"``; ``"write"``, which runs at most once per call; or
        ``"consequential"``, a write that the person confirms first.
    :param name: The function's name by default.
    :param title: A name for people. It may be a lazy string.
    :param description: The docstring by default. It may be a lazy string.
    :param decorators: View decorators, such as ``login_required``, applied in order as for
        :attr:`flask.views.View.decorators`. They run before the input is read.
    :param when: Called on each request. If false, the tool is hidden and its calls are refused.
    :param scope: ``"blueprint"`` for the blueprint's own pages, or ``"site"`` for every page.
    :param confirm: Takes the function's arguments, and gives the text that the person confirms.
    :param idempotent: The write is safe to repeat, so it is not recorded.
    :param untrusted_content: The result holds other people's text.
    """
    if not isinstance(blueprint_or_app, Blueprint | Flask):
        raise TypeError("Give 'tool' a blueprint or an app: @tool(blueprint, effect='read_only').")

    def decorate(function: F) -> F:
        if not inspect.isroutine(inspect.unwrap(function)):
            raise TypeError(f"A tool is a typed function. Write one that calls {function!r}.")
        definition = define(
            function,
            effect=effect,
            name=name,
            title=title,
            description=description,
            when=when,
            scope=scope,
            confirm=confirm,
            idempotent=idempotent,
            untrusted_content=untrusted_content,
        )
        if skipped := skipped_decorator(function, tool):
            raise TypeError(
                f"The tool {definition.name!r} has the decorator '@{skipped}', which its calls"
                " would skip. Move it to 'decorators=[...]', and leave '@tool' at the top."
            )
        Function(function, definition, decorators, blueprint_or_app).attach(blueprint_or_app)
        return function

    return decorate
