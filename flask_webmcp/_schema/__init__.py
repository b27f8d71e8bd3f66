"""A tool's input: its schema, and the reading of what an agent sends. Knows no request."""

from .masking import MASK, masked
from .reader import Input, Reading, Rejected, parse, refuse_unknown
from .signature import Signature, is_model

__all__ = [
    "MASK",
    "Input",
    "Reading",
    "Rejected",
    "Signature",
    "is_model",
    "masked",
    "parse",
    "refuse_unknown",
]
