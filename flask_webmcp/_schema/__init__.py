"""A tool's input and output. Nothing in this package knows about requests.

At set-up, ``signature`` turns a function's parameters into one type. ``generator`` writes the full
JSON Schema of that type, and ``portable`` makes from it the schema that agents are shown.
``answer`` describes what the function returns.

For each call, ``reader`` has ``coercion`` walk the input beside the full schema, hands the result
to pydantic, and masks the secrets in what is echoed back.
"""

from .masking import MASK, masked
from .reader import Input, Reading, Rejected, parse, refuse_unknown
from .signature import Output, Signature, is_model

__all__ = [
    "MASK",
    "Input",
    "Output",
    "Reading",
    "Rejected",
    "Signature",
    "is_model",
    "masked",
    "parse",
    "refuse_unknown",
]
