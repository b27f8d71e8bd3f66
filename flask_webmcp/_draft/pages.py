"""Open one page that the developer has named, and keep its request alive while it is looked at."""

from __future__ import annotations

import html
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from flask import Flask, Response, before_render_template, request, template_rendered
from werkzeug.exceptions import HTTPException
from werkzeug.local import LocalProxy
from werkzeug.routing import RequestRedirect

from .._html.controls import attribute
from .._html.outline import full_outline, to_soup
from .._html.parse import parse_forms, source_of
from .._integrations import jinja, wtforms
from .._protocol import Json
from .._source import source_of as python_source_of
from .._views.readers import html_of
from .._views.reads import Reads
from .._views.wording import Wording
from .tools import LeftOut
from .views import View

_MAX_PHRASE = 60


class Target(NamedTuple):
    """Where a form or a link leads."""

    view: View
    url_values: Json
    query: dict[str, str]


def templates_of(app: Flask) -> str:
    """The source of every template that the app can list."""
    environment, sources = app.jinja_env, []
    for name in environment.list_templates():
        # A folder of templates may hold other files.
        with suppress(UnicodeDecodeError):
            sources.append(app.create_global_jinja_loader().get_source(environment, name)[0])
    return " \0 ".join(sources)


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
    if rule.endpoint not in app.view_functions or rule.endpoint.startswith("webmcp."):
        return None
    return Target(View(app, rule, method), dict(values), dict(parse_qsl(parts.query, True)))


@contextmanager
def open_page(app: Flask, target: Target, templates: Wording) -> Iterator[Page]:
    """Run the current request."""
    jinja.allow_tracing(app)
    trace, render = jinja.start_trace(), _Render()

    def before(sender: Flask, context: Json, **others: Any) -> None:
        for name, value in context.items():
            if hasattr(type(value), "__next__") and type(value) is not LocalProxy:
                context[name] = list(value)
        render.starts[id(context)] = len(trace.reads)

    def after(sender: Flask, context: Json, **others: Any) -> None:
        render.variables, render.reads = context, trace.reads[render.starts[id(context)] :]

    with (
        before_render_template.connected_to(before, app),
        template_rendered.connected_to(after, app),
    ):
        try:
            response = app.full_dispatch_request()
        except Exception as error:
            raise LeftOut(f"it raised {error!r}") from error
    with closing(response):
        yield Page(app, target, response, render, trace, templates)


class _Render:
    """The template that was rendered last. An earlier one may have been an email."""

    def __init__(self) -> None:
        self.starts: dict[int, int] = {}
        self.variables: Json = {}
        self.reads: list[jinja.Read] = []


class Page:
    def __init__(
        self,
        app: Flask,
        target: Target,
        response: Response,
        render: _Render,
        trace: jinja.Trace,
        templates: Wording,
    ) -> None:
        self.app, self.response = app, response
        self.view, self.url_values, self.query = target
        self.variables = render.variables
        self.reads = Reads(render.variables, render.reads, trace.results)
        self.html = html_of(response)
        self.soup = to_soup(full_outline(parse_forms(source_of(self.html))))
        self._templates = templates
        self._trace = trace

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
        base = self.soup.find("base", href=True)
        with suppress(ValueError):
            base_url = urljoin(request.url, attribute(base, "href")) if base else request.url
            absolute = urljoin(base_url, url.strip()) if url.strip() else request.url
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
        return name in self._templates or name in self._python

    @cached_property
    def _python(self) -> Wording:
        classes = {kind for form in self.forms for kind in type(form).__mro__[:-1]}
        return Wording(" \0 ".join([*self.view.texts, *map(python_source_of, classes)]))

    @cached_property
    def _values(self) -> set[str]:
        """The texts that were read from records, which may be words of the source by chance."""
        return {
            " ".join(read.value.split())
            for read in self._trace.reads
            if issubclass(type(read.value), str)
            and read.record is not jinja.VARIABLES
            and read.record is not jinja.FUNCTIONS
            and not type(read.record).__module__.startswith(("wtforms", "flask", "werkzeug"))
            and not wtforms.is_a(type(read.record), "Field")
        }
