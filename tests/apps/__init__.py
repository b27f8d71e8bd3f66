"""Small apps written in the usual ways. Only their tools.py knows of flask_webmcp."""
