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
    # "provider:name", or a name at the OpenAI-compatible API that the URL gives.
    "WEBMCP_MODEL": None,
    "WEBMCP_MODEL_URL": None,
    "WEBMCP_MODEL_KEY": None,
    # True is for those who are signed in. Or "everyone", or a function that decides.
    "WEBMCP_ASSISTANT": False,
    # Tokens a day. A key that it lacks is taken from DEFAULT_BUDGET.
    "WEBMCP_ASSISTANT_BUDGET": None,
    "WEBMCP_ASSISTANT_INSTRUCTIONS": None,
    "WEBMCP_ASSISTANT_EXAMPLES": None,
}
DEFAULT_BUDGET = {"person": 200_000, "site": 2_000_000}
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
    _check_assistant(app.config)


def _check_assistant(config: Mapping[str, Any]) -> None:
    if not (
        (who := config["WEBMCP_ASSISTANT"]) in (None, False, True, "everyone") or callable(who)
    ):
        raise ValueError(
            f"'WEBMCP_ASSISTANT' is {who!r}. Set it to False, True (for people who are signed in),"
            " 'everyone' or a function."
        )
    budget = config["WEBMCP_ASSISTANT_BUDGET"]
    if budget is not None and not (
        isinstance(budget, Mapping)
        and budget.keys() <= DEFAULT_BUDGET.keys()
        and all(type(tokens) is int and tokens >= 0 for tokens in budget.values())
    ):
        raise ValueError(
            f"'WEBMCP_ASSISTANT_BUDGET' is {budget!r}. Set it to whole numbers of tokens a day, as"
            f" in {DEFAULT_BUDGET}."
        )
    if not isinstance(examples := config["WEBMCP_ASSISTANT_EXAMPLES"], list | tuple | None):
        raise ValueError(f"'WEBMCP_ASSISTANT_EXAMPLES' is {examples!r}. Set it to a list of texts.")
    words = config["WEBMCP_ASSISTANT_INSTRUCTIONS"]
    if callable(words) or isinstance(words, list | tuple | Mapping):
        raise ValueError(f"'WEBMCP_ASSISTANT_INSTRUCTIONS' is {words!r}. Set it to one text.")


def maps_to_statuses(value: object) -> bool:
    return isinstance(value, Mapping) and all(each in FLASH_STATUSES for each in value.values())


def inspector_on(app: Flask) -> bool:
    setting = app.config["WEBMCP_INSPECTOR"]
    return bool(app.config["WEBMCP_ENABLED"] and (app.debug if setting is None else setting))


def assistant_on(app: Flask) -> bool:
    return bool(app.config["WEBMCP_ASSISTANT"] and app.config["WEBMCP_ENABLED"])


def chat_on(app: Flask) -> bool:
    """Whether anyone can ask the model, in the assistant or in the inspector."""
    has_model = "webmcp.ask" in app.view_functions and bool(app.config["WEBMCP_MODEL"])
    return has_model and (assistant_on(app) or inspector_on(app))


def budget_of(app: Flask) -> dict[str, int]:
    return {**DEFAULT_BUDGET, **(app.config["WEBMCP_ASSISTANT_BUDGET"] or {})}


def forms_on(app: Flask) -> bool:
    return bool(app.config["WEBMCP_DECLARATIVE_FORMS"] and app.config["WEBMCP_ENABLED"])


def require_package(package: str, needed_for: str, error: type[Exception] = RuntimeError) -> None:
    """Raise unless a package of one of our extras is installed. This does not import it."""
    if find_spec(package.replace("-", "_")) is None:
        raise error(f"{needed_for} needs the package {package!r}. Run: pip install {package}")
