"""A secret key for each installation, so that none is ever shared through the source."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile


def load_or_create(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # A temporary file is private to its owner. Linking it publishes the whole key at once and
        # fails if there is one, so workers that start together all end up with the same key.
        with NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_hex(32))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()
