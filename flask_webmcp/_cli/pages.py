"""Check a page as it is served: its headers, its script and its forms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from werkzeug.datastructures import Headers

from .. import _protocol
from .._finding import Finding, Severity
from .._hosts import LIMITS, registered_bytes
from .._settings import forms_on, require_package
from ..testing._browser import Visit
from .definitions import about, check_definition

_RUNTIME = re.compile(
    rf'src="([^"]*{_protocol.PREFIX}/static/\w+/runtime\.js)"(?: nonce="([^"]+)")?'
)
_ANNOTATED = re.compile(r"<form\s[^<>]*\btool(name|description)\b", re.IGNORECASE)
#: This also matches misspellings such as "tool-name", which check_forms reports.
_MEANT_AS_TOOL = re.compile(r"<form\s[^<>]*tool", re.IGNORECASE)
_TOOLS_POLICY = re.compile(r"(?:^|,)\s*tools\s*=\s*([^,]*)")


def check_page(visit: Visit, path: str) -> Iterator[Finding]:
    forms = _check_forms(visit) if _MEANT_AS_TOOL.search(visit.html) else ()
    headers = _check_headers(visit.response.headers)
    for finding in (*headers, *_check_script(visit), *forms, *_check_size(visit)):
        yield replace(finding, problem=f"At {path}: {finding.problem}")


def size_of_page(visit: Visit) -> str:
    """How many tools the page registers, and how large they are, in words."""
    count, size = len(visit.tools), registered_bytes(visit.tools.values())
    return f"{count} {'tool' if count == 1 else 'tools'} in {size:,} bytes" if count else "no tools"


def _check_size(visit: Visit) -> Iterator[Finding]:
    amounts = {"tools": len(visit.tools), "bytes": registered_bytes(visit.tools.values())}
    for limit in LIMITS:
        if (amount := amounts[limit["unit"]]) > limit["warned_above"]:
            yield about(
                f"The page registers {amount:,} {limit['unit']}. {limit['consequence']}",
                "Keep each tool to the pages that need it, with a blueprint's scope or 'when=', and"
                " annotate fewer forms.",
                "warning",
            )


def _check_headers(headers: Headers) -> Iterator[Finding]:
    for allowed in _TOOLS_POLICY.findall(",".join(headers.getlist("Permissions-Policy"))):
        if not re.search(r"\bself\b|\*|://", allowed):
            yield about(
                "The header 'Permissions-Policy: tools=()' turns WebMCP off.",
                "Send 'tools=(self)', or leave 'tools' out.",
            )
    if headers.get("Origin-Agent-Cluster", "").strip() == "?0":
        yield about("The header 'Origin-Agent-Cluster: ?0' turns WebMCP off.", "Remove it.")
    for policy in _policies(headers):
        if "sandbox" in policy and "allow-same-origin" not in policy["sandbox"]:
            yield about(
                "The Content-Security-Policy's 'sandbox' stops calls to tools.",
                "Add 'allow-same-origin' and 'allow-scripts' to it.",
            )
        if not _allows_own(policy.get("connect-src") or policy.get("default-src")):
            yield about(
                "The Content-Security-Policy stops tools from reaching the server.",
                "Add 'self' to 'connect-src'.",
            )


def _check_script(visit: Visit) -> Iterator[Finding]:
    if (tag := _RUNTIME.search(visit.html)) is None:
        return
    for policy in _policies(visit.response.headers):
        sources = (
            policy.get("script-src-elem") or policy.get("script-src") or policy.get("default-src")
        )
        by_nonce = f"'nonce-{tag[2]}'" in (sources or "")
        if not by_nonce and (not _allows_own(sources) or "'strict-dynamic'" in (sources or "")):
            yield about(
                "The Content-Security-Policy blocks the script that registers the tools.",
                "Add 'self' to 'script-src', or put the page's nonce in 'g.csp_nonce'.",
            )
    if (code := visit.fetch(tag[1]).status_code) != 200:
        yield about(
            f"The script that registers the tools is answered with HTTP {code}.",
            "Exempt the endpoint 'webmcp.static' from guards on the whole app.",
        )


def _check_forms(visit: Visit) -> Iterator[Finding]:
    if _ANNOTATED.search(visit.html) and not forms_on(visit.client.application):
        yield about(
            "Chromium makes tools of hand-written form attributes, and they get no envelope.",
            "Set 'WEBMCP_DECLARATIVE_FORMS', or write them with webmcp_form().",
            "warning",
        )
    names = [name for name, tool in visit.tools.items() if "form" not in tool]
    try:
        require_package("regress", "Checking forms", ImportError)
        from ..declarative import check_forms

        yield from check_forms(visit.html, tool_names=names)
    except (ImportError, ValueError) as error:
        severity: Severity = "warning" if isinstance(error, ImportError) else "error"
        yield about("The page's forms were not checked.", str(error), severity)
    for tool in visit.tools.values():
        if "form" in tool:
            yield from check_definition(dict(tool))


def _policies(headers: Headers) -> Iterator[dict[str, str]]:
    """Each Content Security Policy, as the value of each directive."""
    for header in headers.getlist("Content-Security-Policy"):
        directives = (part.split() for part in reversed(header.split(";")) if part.strip())
        # Of a directive that is repeated, the first counts.
        yield {name.lower(): " ".join(rest) for name, *rest in directives}


def _allows_own(sources: str | None) -> bool:
    """A host or a scheme may well be the site's own, so only keywords count against it."""
    words = (sources or "'self'").split()
    return any(word == "'self'" or not word.startswith("'") for word in words)
