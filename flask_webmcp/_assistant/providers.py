"""Reach the provider that the settings name through Pydantic AI, and explain its errors."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic_ai import exceptions, models
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from .problems import ContextFull, ModelError

if TYPE_CHECKING:
    from .model import Model

#: The library does not know how llama.cpp, Anthropic and Gemini say this at a compatible API.
_CONTEXT_FULL = re.compile(r"context[ _]size|prompt is too long|maximum number of tokens", re.I)


@asynccontextmanager
async def connect(model: Model) -> AsyncIterator[models.Model]:
    def provider_with_key(name: str) -> Provider[Any]:
        try:
            provider_class: Any = infer_provider_class(name)
            provider: Provider[Any] = provider_class(api_key=model.key)
        except (ValueError, TypeError) as error:
            raise exceptions.UserError(str(error)) from None
        return provider

    if model.url:
        from .compatible import connect_to_url

        async with connect_to_url(model.name, model.url, model.key) as connected:
            yield connected
    else:
        factory = provider_with_key if model.key else infer_provider
        async with models.infer_model(model.name, factory) as connected:
            yield connected


def is_refusal(error: Exception) -> bool:
    """Whether the model has surely not begun, so that nothing is billed."""
    if isinstance(error, exceptions.ModelConnectionError):
        return error.phase in ("pool", "connect")
    refusals = exceptions.ModelHTTPError | exceptions.ModelRequestRejectedError
    return isinstance(error, refusals | exceptions.UserError | ImportError)


def explain(error: Exception, key: str) -> ModelError:
    said = (str(error).replace(key, "[key]") if key else str(error))[:500]
    match error:
        case exceptions.ModelContextWindowExceededError():
            return ContextFull()
        case exceptions.ModelHTTPError(status_code=400 | 413) if _CONTEXT_FULL.search(said):
            return ContextFull()
        case exceptions.ContentFilterError():
            return ModelError("The model's provider withheld the reply.", "withheld")
        case exceptions.ModelRateLimitError() | exceptions.ModelOverloadedError():
            return ModelError(f"The model is over its rate limit, or busy. {said}", "busy")
        case exceptions.ModelHTTPError(status_code=401):
            # Providers quote a part of the key, which we could not find to remove.
            return ModelError("The model's endpoint refused the key. Check 'WEBMCP_MODEL_KEY'.")
        case exceptions.ModelHTTPError(status_code=404):
            advice = "Check 'WEBMCP_MODEL', and 'WEBMCP_MODEL_URL', which often ends in /v1."
            return ModelError(f"The model was not found. {advice} {said}")
        case exceptions.ModelRequestTimeout(timeout=seconds):
            return ModelError(f"The model did not finish within {seconds:g} seconds.")
        case exceptions.ModelConnectionError():
            return ModelError(f"The model's endpoint cannot be reached, or it broke off. {said}")
        case exceptions.ModelAPIError():
            return ModelError(f"The model's endpoint reported an error. {said}")
        case exceptions.UserError() | ImportError():
            return ModelError(f"The model in 'WEBMCP_MODEL' cannot be used. {said}")
    return ModelError(f"The model's reply could not be read. {type(error).__name__}: {said}")
