"""Have the app's model word the names and descriptions. It reads source code, and no page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from flask import Flask

from .._assistant.conversation import Question
from .._assistant.model import PATIENT_RETRIES, Arrival, Model
from .._assistant.problems import ModelError
from .._assistant.prompt import Prompt
from .._registry import registry_of
from .._source import source_of
from .._views.exposed import handler_of
from .tools import Tool

_INSTRUCTIONS = """\
A Flask view is offered to AI agents as a tool. Word the tool's name and its description.
The name is a verb and a noun in snake_case, such as list_orders or cancel_order.
The description is one short sentence that says what the tool does for the user.
Say only what the code shows. Reply with these two lines and nothing else:
name: ...
description: ..."""
_REPLY = re.compile(
    r"name\W+(?P<name>[a-z][a-z0-9_]{2,29})\W+description\W*:[ *]*(?P<description>[^\n]{5,300})$",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
_MAX_SOURCE_CHARS = 6000


def reword(app: Flask, model: Model, tools: list[Tool]) -> Iterator[str]:
    """Change the tools in place, and yield a warning for those that keep their words."""
    for tool in tools:
        prompt = Prompt(_INSTRUCTIONS, [Question(text=_question(app, tool))], [])
        try:
            reply = model.ask(prompt, Arrival(), retries=PATIENT_RETRIES).result()
        except ModelError as error:
            yield f"From {tool.name} on, the tools keep the draft's own words. {error}"
            return
        if (found := _REPLY.search(reply.text)) is None:
            yield f"{tool.name} keeps the draft's own words, as the model's reply was not usable."
            continue
        tool.description = found["description"].strip()
        taken = [*registry_of(app).by_name, *(other.name for other in tools)]
        if (name := found["name"].lower()) not in taken:
            tool.name = name


def _question(app: Flask, tool: Tool) -> str:
    source = source_of(handler_of(app.view_functions[tool.endpoint], tool.method))
    effect = "only reads the page, and sends no form" if tool.is_read else "changes data"
    return (
        f"{source[:_MAX_SOURCE_CHARS]}\nThe tool sends this view a {tool.method} request. It"
        f" {effect}. So far it is called {tool.name}. {tool.description or ''}"
    )
