"""Derive tools from HTML as Chromium does. This knows nothing of Flask."""
