"""Every setting, with its default, and the packages that they need. They are read at each use."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from flask import Flask

from ._envelope import STATUSES

DEFAULTS: dict[str, Any] = {
    "WEBMCP_ENABLED": True,
    "WEBMCP_DECLARATIVE_FORMS": False,
    # None follows app.debug, which app.run(debug=True) sets after init_app.
    "WEBMCP_INSPECTOR": None,
    # None is SQLite in the instance folder.
    "WEBMCP_STORE_URL": None,
    # One token, or a list of them.
    "WEBMCP_ORIGIN_TRIAL_TOKEN": None,
    # The status that each flash category stands for.
    "WEBMCP_FLASH_STATUSES": None,
    # The endpoint or the URL at which people sign in. None is Flask-Login's.
    "WEBMCP_LOGIN_VIEW": None,
    # A function that gives the user's id. None asks Flask-Login, or else the session.
    "WEBMCP_USER": None,
    "WEBMCP_MAX_INPUT_BYTES": 1_000_000,
    "WEBMCP_MAX_OUTPUT_CHARS": 20_000,
    # The model that the inspector and the evaluation ask, at an OpenAI-compatible API.
    "WEBMCP_MODEL": None,
    "WEBMCP_MODEL_URL": None,
    "WEBMCP_MODEL_KEY": None,
}
_SWITCHES = ("WEBMCP_ENABLED", "WEBMCP_DECLARATIVE_FORMS", "WEBMCP_INSPECTOR")
FLASH_STATUSES = sorted(STATUSES - {"declined"})
_LIMITS = ("WEBMCP_MAX_INPUT_BYTES", "WEBMCP_MAX_OUTPUT_CHARS")


def apply_defaults(app: Flask) -> None:
    for key, default in DEFAULTS.items():
        value = app.config.setdefault(key, default)
        # The text "False", as an environment variable gives it, would turn a switch on.
        if key in _SWITCHES and isinstance(value, str):
            raise ValueError(
                f"'{key}' is the text {value!r}. Set it to True or False, or in an environment"
                " variable to true or false."
            )
        if key in _LIMITS and not (isinstance(value, int) and value > 0):
            raise ValueError(f"'{key}' is {value!r}. Set it to a positive integer.")
    if not maps_to_statuses(statuses := app.config["WEBMCP_FLASH_STATUSES"] or {}):
        raise ValueError(
            f"'WEBMCP_FLASH_STATUSES' is {statuses!r}. Set it to a dict from flash categories to"
            f" these statuses: {', '.join(FLASH_STATUSES)}."
        )
    if not isinstance(view := app.config["WEBMCP_LOGIN_VIEW"], str | None):
        raise ValueError(f"'WEBMCP_LOGIN_VIEW' is {view!r}. Set it to an endpoint or a URL.")
    if not ((user := app.config["WEBMCP_USER"]) is None or callable(user)):
        raise ValueError(
            f"'WEBMCP_USER' is {user!r}. Set it to a function that gives the user's id, or None."
        )


def maps_to_statuses(value: object) -> bool:
    return isinstance(value, Mapping) and all(each in FLASH_STATUSES for each in value.values())


def inspector_on(app: Flask) -> bool:
    setting = app.config["WEBMCP_INSPECTOR"]
    return bool(app.config["WEBMCP_ENABLED"] and (app.debug if setting is None else setting))


def forms_on(app: Flask) -> bool:
    return bool(app.config["WEBMCP_DECLARATIVE_FORMS"] and app.config["WEBMCP_ENABLED"])


def require_package(package: str, needed_for: str, error: type[Exception] = RuntimeError) -> None:
    """Raise unless a package of one of our extras is installed. This does not import it."""
    if find_spec(package.replace("-", "_")) is None:
        raise error(f"{needed_for} needs the package {package!r}. Run: pip install {package}")
