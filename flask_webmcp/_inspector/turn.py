"""The shape of what the page posts to the relay, for one turn of the model."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field


class _OpenPage(BaseModel):
    title: str
    url: str


class _Question(BaseModel):
    role: Literal["user"]
    content: str
    page: _OpenPage


class _Function(BaseModel):
    name: str
    arguments: str


# A model's replies and calls keep the fields that we do not know, such as Gemini's thought
# signatures, because its API wants them back.
class _ToolCall(BaseModel, extra="allow"):
    id: str
    function: _Function


class _Reply(BaseModel, extra="allow"):
    role: Literal["assistant"]
    content: str
    tool_calls: list[_ToolCall] = []
    #: Only a question can say which page was open.
    page: None = None


class _ToolResult(BaseModel):
    role: Literal["tool"]
    tool_call_id: str
    content: str


class _Tool(BaseModel):
    name: str
    description: str
    inputSchema: dict[str, Any]


_Message = Annotated[_Question | _Reply | _ToolResult, Field(discriminator="role")]


class Turn(BaseModel):
    """The conversation so far, and the tools on the page.

    Other keys are ignored, so the page cannot choose the model, its URL or its instructions.
    """

    messages: list[_Message] = Field(min_length=1)
    tools: list[_Tool]
    today: date

    def count_steps(self) -> int:
        """Count the model's replies since the person's last question."""
        steps = 0
        for message in self.messages:
            if message.role == "user":
                steps = 0
            elif message.role == "assistant":
                steps += 1
        return steps
