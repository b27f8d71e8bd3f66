"""A tool's input: its schema, and the reading of what an agent sends. Knows no request."""

from .reader import Input, Reading, Rejected, masked, parse
from .signature import Signature

__all__ = ["Input", "Reading", "Rejected", "Signature", "masked", "parse"]
