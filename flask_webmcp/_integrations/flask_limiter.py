"""Flask-Limiter, where the app has it."""

from __future__ import annotations

from flask import current_app


def reset_time() -> float | None:
    """When the limit that this request hit ends. Its own header is written later, if at all."""
    for limiter in current_app.extensions.get("limiter", ()):
        if (limit := limiter.current_limit) is not None:
            return float(limit.reset_at)
    return None
