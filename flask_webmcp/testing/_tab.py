"""What one browser tab remembers between calls: the writes whose outcome is not known."""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping
from typing import Any

from flask.testing import FlaskClient
from pydantic_core import to_json

from .._envelope import failure
from .._protocol import Envelope
from ._browser import Exchange, Visit


class Tab:
    def __init__(self, client: FlaskClient) -> None:
        self.client = client
        self._ids_in_doubt: dict[str, str] = {}

    def call(
        self, visit: Visit, name: str, input: object, confirm: bool, files: Mapping[str, Any]
    ) -> Envelope:
        """Give the envelope, which still has its instructions for the page."""
        if (tool := visit.tools.get(name)) is None:
            offered = ", ".join(sorted(visit.tools)) or "none"
            return failure(
                "not_found",
                f"This page has no tool {name}. It answered with HTTP"
                f" {visit.response.status_code}, and its tools are: {offered}.",
            )
        body = to_json({} if input is None else input)
        key = json.dumps([name, tool.get("url"), visit.user, json.loads(body)], sort_keys=True)
        earlier_id = self._ids_in_doubt.pop(key, None)
        call_id = earlier_id or secrets.token_urlsafe()
        exchange = Exchange(visit, tool, call_id, confirm, files)
        envelope = exchange.run(body)
        if exchange.is_settled or tool.get("idempotent"):
            return envelope
        if earlier_id or envelope["status"] == "unknown_outcome":
            self._ids_in_doubt[key] = call_id
        return _with_doubt(envelope) if earlier_id else envelope


def _with_doubt(refusal: Envelope) -> Envelope:
    """Amend the refusal of a write, because an earlier try of the same write may have run."""
    status = refusal["status"]
    doubt = "An earlier try may have taken effect. It is safe to send the same input again."
    if status == "unknown_outcome":
        return refusal
    if status == "unavailable":
        return refusal | failure("unknown_outcome", f"The site could not answer this try. {doubt}")
    error = f"{refusal['error']} That concerns this try only. {doubt}"
    return refusal | {"error": error, "retryable": False}
