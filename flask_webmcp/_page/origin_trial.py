"""Send the origin-trial tokens that turn WebMCP on for visitors who have no browser flag."""

from __future__ import annotations

import re

from flask import Flask, Response


def tokens_of(app: Flask) -> list[str]:
    """The configured tokens, without the line breaks and spaces that pasting adds."""
    setting = app.config["WEBMCP_ORIGIN_TRIAL_TOKEN"] or []
    listed = setting if isinstance(setting, str) else ",".join(filter(None, setting))
    return [token for token in re.sub(r"[^!-~]", "", listed).split(",") if token]


def add_tokens(app: Flask, response: Response) -> None:
    config = app.config
    if config["WEBMCP_ORIGIN_TRIAL_TOKEN"] and config["WEBMCP_ENABLED"]:
        for token in tokens_of(app) if response.mimetype == "text/html" else ():
            response.headers.add("Origin-Trial", token)
