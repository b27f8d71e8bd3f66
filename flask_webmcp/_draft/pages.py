"""An open page: what its template did, where its URLs lead, and which words are its own."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from flask import Flask, Response, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException
from werkzeug.routing import RequestRedirect

from .._html.controls import attribute
from .._html.outline import full_outline, to_soup
from .._html.parse import parse_forms, source_of
from .._integrations import jinja, wtforms
from .._integrations.flask_internals import behind_proxy
from .._integrations.jinja_reads import Use
from .._page.manifest import manifests_in
from .._protocol import PREFIX, Json
from .._source import source_of as python_source_of
from .._views.last_render import LastRender
from .._views.readers import html_of
from .._views.wording import Wording
from .sources import Templates
from .views import KEY, View, is_apps_own

_MAX_PHRASE = 60


class Target(NamedTuple):
    """Where a form or a link leads."""

    view: View
    url_values: Json
    query: dict[str, str]


def target_of(app: Flask, url: str, method: str) -> Target | None:
    """The app's view for an absolute URL, if it has one."""
    parts, adapter = urlsplit(url), app.create_url_adapter(request)
    if adapter is None or parts.netloc != request.host:
        return None
    try:
        path = unquote(parts.path).removeprefix(request.script_root)
        rule, values = adapter.match(path, method, return_rule=True)
    except RequestRedirect as redirect:
        return target_of(app, redirect.new_url, method) if method == "GET" else None
    except HTTPException:
        return None
    if not is_apps_own(app, rule):
        return None
    return Target(View(app, rule, method), dict(values), dict(parse_qsl(parts.query, True)))


def targets_of_request(app: Flask) -> dict[str, Target]:
    """Where the current request's URL leads, for each method that it takes."""
    methods = ("GET", "POST", "PATCH", "PUT", "DELETE")
    return {each: target for each in methods if (target := target_of(app, request.url, each))}


class Page:
    def __init__(
        self,
        app: Flask,
        target: Target,
        response: Response,
        render: LastRender,
        templates: Templates,
    ) -> None:
        self.app, self.response = app, response
        self.view, self.url_values, self.query = target
        self.variables = render.variables or {}
        self.reads = render.reads()
        self.html = html_of(response)
        self.soup = to_soup(full_outline(parse_forms(source_of(self.html))))
        self.templates = templates
        self._trace = render.trace

    @property
    def has_script(self) -> bool:
        return bool(manifests_in(self.html)) or f"{PREFIX}/client.js" in self.html

    @property
    def is_fragment(self) -> bool:
        """Whether it is only a part of a page, to which the person cannot be taken."""
        return not re.search(r"<(!doctype|html|head|body|script|title)\b", self.text)

    @cached_property
    def shared(self) -> Json:
        """The variables that every template gets, such as the user."""
        variables: Json = {}
        self.app.update_template_context(variables)
        return variables

    @cached_property
    def forms(self) -> list[Any]:
        """The WTForms forms that the templates have used."""
        found = wtforms.forms_in(read.value for read in self._trace.reads)
        return list({id(form): form for form in found}.values())

    @cached_property
    def text(self) -> str:
        """The markup as plain and in lower case as it can be made, to look for a value in."""
        return unquote(html.unescape(self.html)).casefold()

    def target(self, url: str, method: str) -> Target | None:
        """Where a URL on this page leads."""
        with suppress(ValueError):
            absolute = urljoin(self._base_url, url.strip()) if url.strip() else request.url
            return target_of(self.app, absolute, method)
        return None

    def own(self, text: str) -> str:
        """The text, if the app's source has it, and otherwise nothing.

        Every word of a page passes here on its way into a draft. So no record's value gets there,
        however the page came by it.
        """
        text = " ".join(text.split())
        if not text or len(text) > _MAX_PHRASE or text in self._values:
            return ""
        return text if self.has_name(text) else ""

    def has_name(self, name: str) -> bool:
        """Whether the source has a field's name. A record's value may well be the same word."""
        return name in self.templates.wording or name in self._python

    def states(self, value: str) -> bool:
        """Whether a value is a constant of the source, and so the same for every record."""
        spellings = (f'"{value}"', f"'{value}'", f"={value}", f">{value}<")
        return (
            self.own(value) == value != ""
            and not value.isdigit()
            and any(map(self.has_name, spellings))
        )

    def may_be_key(self, name: str) -> bool:
        """Whether a control is named as a key is, or gets its value from a loop's variable."""
        if KEY.search(name):
            return True
        return bool(name and self._local_variables & self.templates.variables_in_value(name))

    def stands_outside_navigation(self, text: str) -> bool:
        found = self.soup.find_all(string=lambda own: text in own)
        return any(not each.find_parent("nav") for each in found)

    def names_read_through(self, record: Any, name: str) -> set[Any] | None:
        """The fields that were read of a value by way of this field, as in ``post.author.name``.

        The same object may have others read elsewhere, as the layout does of the user. The result
        is ``None`` if the template has renamed the value or passed it on, so that any may count.
        """
        return self._chains.get((id(behind_proxy(record)), name), set())

    @cached_property
    def _base_url(self) -> str:
        base = self.soup.find("base", href=True)
        return urljoin(request.url, attribute(base, "href")) if base else request.url

    @cached_property
    def _local_variables(self) -> set[str]:
        """Those of the templates' loops, macros and ``set``."""
        reads = (read for read in self._trace.reads if read.record is jinja.VARIABLES)
        return {read.name for read in reads} - {*self.variables, *self.app.jinja_env.globals}

    @cached_property
    def _chains(self) -> dict[tuple[int, Any], set[Any] | None]:
        chains: dict[tuple[int, Any], set[Any] | None] = {}
        for read, following in pairwise(r for r in self._trace.reads if type(r.name) is str):
            key = id(behind_proxy(read.record)), read.name
            names = chains.setdefault(key, set())
            if following.record is read.value and names is not None:
                names.add(following.name)
            if (
                read.use in (Use.RENAMED, Use.KEPT)
                or id(read.value) in self._trace.results
                or (read.use == Use.PRINTED and following.record is not read.value)
            ):
                chains[key] = None
        return chains

    @cached_property
    def _python(self) -> Wording:
        classes = {kind for form in self.forms for kind in type(form).__mro__[:-1]}
        return Wording(" \0 ".join([*self.view.texts, *map(python_source_of, classes)]))

    @cached_property
    def _values(self) -> set[str]:
        """The texts that may be data, and be words of the source by chance."""
        texts = [v for v in self.variables.values() if type(v) is str and v not in self._python]
        texts += [read.value for read in self._trace.reads if _is_data(read)]
        return {" ".join(text.split()) for text in texts}


def _is_data(read: jinja.Read) -> bool:
    """Whether this is a text from a record or from a list."""
    if not issubclass(type(read.value), str) or read.record is jinja.FUNCTIONS:
        return False
    if read.record is jinja.VARIABLES:
        return read.use == Use.BOUND and not isinstance(read.value, Markup)
    kind = type(read.record)
    return not (wtforms.is_a(kind, "Field", "Label") or kind.__module__.startswith("flask."))
