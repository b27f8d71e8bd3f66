"""The source of an app's templates, which says which of a page's words are the app's own."""

from __future__ import annotations

import re
from contextlib import suppress

from flask import Flask
from jinja2 import TemplateNotFound

from .._views.wording import Wording
from .views import View


class Templates:
    def __init__(self, app: Flask) -> None:
        environment, loader = app.jinja_env, app.jinja_env.loader
        self._sources: list[str] = []
        # Some loaders cannot list their templates, and a folder of them may hold other files.
        with suppress(TypeError):
            for name in environment.list_templates() if loader else ():
                with suppress(UnicodeDecodeError, TemplateNotFound):
                    self._sources += [loader.get_source(environment, name)[0]] if loader else []
        self.wording = Wording(" \0 ".join(self._sources))

    def link(self, *views: View) -> bool:
        """Whether one template builds the URLs of all these views."""
        names = (re.escape(view.endpoint.rpartition(".")[2]) for view in views)
        calls = [re.compile(rf"""url_for\(\s*['"]([\w.]*\.)?{name}['"]""") for name in names]
        return any(all(call.search(source) for call in calls) for source in self._sources)
