"""The browser runtime's part, played through a Flask test client, for tests and commands."""
