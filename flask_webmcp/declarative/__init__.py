"""Read the tools that Chromium derives from annotated HTML forms.

Experimental: declarative forms are outside the WebMCP specification, so the rules are one
browser's and may change. Needs the ``declarative`` extra.
"""

from .._finding import Finding
from ._check import check_forms
from ._scan import FormTool, scan_forms

__all__ = ["Finding", "FormTool", "check_forms", "scan_forms"]
