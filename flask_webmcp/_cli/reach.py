"""Find the tools that no page shows.

Only the pages named are requested, since a GET can have effects. For the rest, the app's templates
and routes are the evidence.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flask import Flask
from jinja2 import TemplateError

from .._finding import Finding
from .._registry import Placement
from .._visit import Visit
from .._wrappers import reachable
from .definitions import about

_USE = re.compile(r"webmcp_script\s*\([^)]*|(?:_webmcp/client\.js|webmcp\.client)[^>]*")
_RENDERERS = {"render_template", "render_template_string", "stream_template", "flask"}


def check_reach(app: Flask, placements: list[Placement], visits: list[Visit]) -> Iterator[Finding]:
    uses = [use for source in _sources(app) for use in _USE.findall(source)]
    if placements and not uses and not any(visit.manifests for visit in visits):
        names = ", ".join(sorted({placement.tool.name for placement in placements}))
        yield about(
            f"No page shows any tool ({names}): no template calls webmcp_script().",
            "Put '{{ webmcp_script() }}' in the base template, or name a page that has it.",
        )
        return

    shown = {name for visit in visits for name in visit.tools}
    shown.update(word for use in uses for word in re.findall(r"[\w.-]+", use))
    for placement in placements:
        name, blueprint = placement.tool.name, placement.blueprint
        if placement.is_everywhere or name in shown or blueprint in shown:
            continue
        views = [
            app.view_functions.get(rule.endpoint)
            for rule in app.url_map.iter_rules()
            if rule.endpoint.startswith(f"{blueprint}.")
            and not rule.endpoint.endswith(".static")
            and "GET" in (rule.methods or ())
        ]
        if not any(map(_may_render, views)):
            yield about(
                f"No page shows the tool {name!r}: it is only for the pages of the blueprint"
                f" {blueprint!r}, which {'seems to render' if views else 'serves'} none.",
                f"Give it scope='site', or call webmcp_script(include=[{blueprint!r}]) on a page.",
                "warning" if views else "error",
            )


def _sources(app: Flask) -> Iterator[str]:
    environment = app.jinja_env
    for name in environment.list_templates() if environment.loader else ():
        with suppress(TemplateError, UnicodeError):
            yield environment.loader.get_source(environment, name)[0]  # type: ignore[union-attr]
    for path in Path(app.static_folder).rglob("*.html") if app.static_folder else ():
        yield path.read_text("utf-8", "replace")


def _may_render(view: object) -> bool:
    """Whether a view's module has what it takes to render a template."""
    modules = (sys.modules.get(getattr(inner, "__module__", "")) for inner in reachable(view))
    return any(module and not _RENDERERS.isdisjoint(vars(module)) for module in modules)
