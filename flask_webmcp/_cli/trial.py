"""Check an origin-trial token. Its signature is Chrome's to verify."""

from __future__ import annotations

import base64
import datetime
import json
from collections.abc import Iterator

from .._finding import Finding
from .definitions import about

_SETTING = "'WEBMCP_ORIGIN_TRIAL_TOKEN'"
_RENEW = "Get a new token from Chrome's origin trials console, and set the whole of it."
_NOTICE = datetime.timedelta(days=14)


def check_token(token: str) -> Iterator[Finding]:
    try:
        # A version byte, a 64-byte signature, the payload's length in 4 bytes, and the payload.
        raw = base64.b64decode(token, validate=True)
        payload = json.loads(raw[69:])
        expiry = datetime.datetime.fromtimestamp(payload["expiry"], datetime.UTC)
        feature = str(payload["feature"])
        is_whole = raw[0] in (2, 3) and int.from_bytes(raw[65:69]) == len(raw) - 69
    except (ValueError, LookupError, TypeError, OverflowError):
        is_whole = False
    if not is_whole:
        yield about(f"{_SETTING} is malformed: it is not an origin-trial token.", _RENEW)
        return

    if "webmcp" not in feature.lower():
        yield about(f"{_SETTING} is for the trial {feature!r}, not for WebMCP.", _RENEW)
    left = expiry - datetime.datetime.now(datetime.UTC)
    if left <= datetime.timedelta():
        yield about(f"{_SETTING} expired on {expiry:%Y-%m-%d}.", _RENEW)
    elif left < _NOTICE:
        yield about(f"{_SETTING} expires on {expiry:%Y-%m-%d}.", _RENEW, "warning")
