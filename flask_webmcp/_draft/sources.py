"""The source of an app's templates, which says which of a page's words are the app's own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from flask import Flask
from jinja2 import Environment, TemplateNotFound

from .._views.wording import Wording
from .views import View


class Templates:
    def __init__(self, app: Flask) -> None:
        self._sources = list(_sources_of(app.jinja_env))
        self.wording = Wording(" \0 ".join(self._sources))

    def link(self, *views: View) -> bool:
        """Whether one template builds the URLs of all these views."""
        names = (re.escape(view.endpoint.rpartition(".")[2]) for view in views)
        calls = [re.compile(rf"""url_for\(\s*['"]([\w.]*\.)?{name}['"]""") for name in names]
        return any(all(call.search(source) for call in calls) for source in self._sources)

    def variables_in_value(self, name: str) -> set[str]:
        """The variables from which any template fills in an input of this name."""
        named = rf"""\bname=["']?{re.escape(name)}(?![\w-])"""
        value = r"""\bvalue=["']?\{\{\s*(\w+)"""
        by_wtforms = rf"\.{re.escape(name)}\([^()]*?\bvalue\s*=\s*(\w+)"
        ways = (rf"{named}[^<>]*?{value}", rf"{value}[^<>]*?{named}", by_wtforms)
        return {one for way in ways for text in self._sources for one in re.findall(way, text)}


def _sources_of(environment: Environment) -> Iterator[str]:
    if environment.loader is None:
        return
    # Some loaders cannot list their templates, and a folder of them may hold other files.
    with suppress(TypeError):
        for name in environment.list_templates():
            with suppress(UnicodeDecodeError, TemplateNotFound):
                yield environment.loader.get_source(environment, name)[0]
