"""Accounts, their hashed passwords and their sign-ins."""

import secrets
from dataclasses import dataclass

from flask_login import UserMixin
from werkzeug.security import check_password_hash, generate_password_hash

from . import database, spelling

DEMO_NAME = "demo"
DEMO_PASSWORD = "window-seat"


@dataclass(eq=False)
class User(UserMixin):  # type: ignore[misc]
    id: str
    name: str


def create(name: str, password: str) -> User | None:
    """A new user, or ``None`` if the name is taken."""
    # A counter would start again in a new database, and old cookies would fit new users.
    user = User(secrets.token_hex(16), name)
    cursor = database.connection().execute(
        "INSERT INTO users (id, name, name_key, password_hash) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING",
        [user.id, name, spelling.caseless(name), generate_password_hash(password)],
    )
    return user if cursor.rowcount else None


def authenticate(name: str, password: str) -> User | None:
    # An older database may hold both Émile and émile. The one that is spelled as typed goes first.
    query = "SELECT * FROM users WHERE name_key = ? ORDER BY name = ? DESC"
    for row in database.connection().execute(query, [spelling.caseless(name), name]).fetchall():
        if check_password_hash(row["password_hash"], password):
            return User(row["id"], row["name"])
    return None


def start_sign_in(user_id: str) -> str:
    """Record a sign-in, and return its token for the session to keep."""
    token = secrets.token_hex(16)
    query = "INSERT INTO sign_ins (user, token) VALUES (?, ?)"
    database.connection().execute(query, [user_id, token])
    return token


def end_sign_in(user_id: str, token: str) -> None:
    query = "DELETE FROM sign_ins WHERE user = ? AND token = ?"
    database.connection().execute(query, [user_id, token])


def get_signed_in(user_id: str, token: str) -> User | None:
    """Return the user, or ``None`` if that sign-in has ended."""
    query = "SELECT id, name FROM users JOIN sign_ins ON user = id WHERE id = ? AND token = ?"
    row = database.connection().execute(query, [user_id, token]).fetchone()
    return User(row["id"], row["name"]) if row else None
