"""An app's tools, and where each is registered."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from flask import Flask
from werkzeug.routing import Rule

from ._definition import Definition
from ._protocol import Json, Manifest, ToolEntry
from ._store import Store, open_store


class Absent(Exception):
    """A tool is not offered on this page. The message says why, for the inspector."""


class Described(NamedTuple):
    """A tool's entry without its URL, and the same as JSON."""

    entry: ToolEntry
    json: str


class PageAddress(Protocol):
    """What a page gives its tools to build their URLs from."""

    #: For each blueprint, the text before and after a function's name in its URL.
    around_names: dict[str | None, tuple[str, str]]

    @property
    def url_values(self) -> Json:
        """The page's URL variables."""


@dataclass(eq=False)
class Placement:
    """One registration of a tool. A blueprint that is registered twice gives two."""

    tool: Definition
    app: Flask
    endpoint: str
    #: The result of :meth:`describe`. The manifest keeps it here if it is constant.
    described: Described | None = field(default=None, init=False)

    @cached_property
    def blueprint(self) -> str | None:
        return self.endpoint.rpartition(".")[0] or None

    @property
    def is_everywhere(self) -> bool:
        return self.blueprint is None or self.tool.scope == "site"

    @cached_property
    def rules(self) -> list[Rule]:
        return list(self.app.url_map.iter_rules(self.endpoint))

    @property
    def route(self) -> str:
        return f"POST {self.rules[0].rule}"

    @property
    def is_dynamic(self) -> bool:
        """Whether the tool may differ between users, apart from their language."""
        return self.tool.when is not None

    @property
    def is_constant(self) -> bool:
        """Whether the description and the schema are the same on every request."""
        return not self.tool.is_lazy

    def check(self) -> None:
        """Raise for a mistake that shows only when the app is fully set up."""

    def describe(self) -> ToolEntry:
        """The tool's entry in a manifest, without its URL."""
        raise NotImplementedError

    def check_input(self, sent: Json) -> None:
        """Raise ``Rejected`` if a call with this input would be refused. Nothing runs."""
        raise NotImplementedError

    def url(self, page: PageAddress) -> str:
        """The URL that the runtime posts to.

        :raises Absent: If the tool cannot be called from this page.
        """
        raise NotImplementedError


class Registry:
    """The value of ``app.extensions["webmcp"]``. Blueprints may fill it before ``init_app``."""

    def __init__(self, app: Flask) -> None:
        self.app = app
        self.initialised = False
        self.by_name: dict[str, list[Placement]] = defaultdict(list)
        self.by_blueprint: dict[str, list[Placement]] = defaultdict(list)
        self.by_endpoint: dict[str, list[Placement]] = defaultdict(list)
        self.everywhere: list[Placement] = []
        #: The endpoints of our own that take nothing but calls.
        self.call_endpoints: set[str] = set()
        #: Finds the views that ``expose`` has marked, which do not know their app.
        self.find_marked: Callable[[Flask], list[Placement]] = lambda app: []
        #: Each takes a page, and adds to its manifest what the assistant or the inspector needs.
        self.page_additions: list[Callable[[Any, Manifest], None]] = []
        self._views_when_completed: int | None = None
        self._completing = threading.RLock()

    @cached_property
    def store(self) -> Store:
        return open_store(self.app.config["WEBMCP_STORE_URL"], self.app.instance_path)

    def add(self, placement: Placement) -> None:
        name = placement.tool.name
        for other in self.by_name.get(name, ()):
            if other.tool is not placement.tool and _share_a_page(placement, other):
                raise ValueError(
                    f"Two tools are named {name!r} and would be on one page: those of"
                    f" {other.endpoint!r} and {placement.endpoint!r}. Give one another 'name'."
                )
        self.by_name[name].append(placement)
        self.by_endpoint[placement.endpoint].append(placement)
        if placement.blueprint is not None:
            self.by_blueprint[placement.blueprint].append(placement)
        if placement.is_everywhere:
            self.everywhere.append(placement)
        self._views_when_completed = None

    @property
    def is_complete(self) -> bool:
        return self._views_when_completed is not None

    def complete(self) -> None:
        """Finish set-up at first use. A mistake raises now and at each later use."""
        views = len(self.app.view_functions)
        if views == self._views_when_completed:
            return
        with self._completing:
            known = {(placement.endpoint, placement.tool) for placement in self.placements()}
            for placement in self.find_marked(self.app):
                if (placement.endpoint, placement.tool) not in known:
                    self.add(placement)
            for placement in self.placements():
                placement.check()
            self._views_when_completed = views

    def placements(self) -> list[Placement]:
        return [placement for named in self.by_name.values() for placement in named]


def registry_of(app: Flask) -> Registry:
    registry: Registry | None = app.extensions.get("webmcp")
    if registry is None:
        registry = app.extensions["webmcp"] = Registry(app)
    return registry


def require_registry(app: Flask) -> Registry:
    registry = registry_of(app)
    if not registry.initialised:
        raise RuntimeError(
            "This app has not been set up for WebMCP. Call 'WebMCP(app)' or"
            " 'webmcp.init_app(app)' when creating it."
        )
    registry.complete()
    return registry


def _share_a_page(first: Placement, second: Placement) -> bool:
    if first.is_everywhere or second.is_everywhere:
        return True
    outer, inner = sorted([f"{first.blueprint}.", f"{second.blueprint}."], key=len)
    return inner.startswith(outer)
