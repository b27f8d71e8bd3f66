"""Accounts, their hashed passwords and their sign-ins."""

import secrets
from dataclasses import dataclass

from flask_login import UserMixin
from werkzeug.security import check_password_hash, generate_password_hash

from . import database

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
        "INSERT INTO users (id, name, password_hash) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [user.id, name, generate_password_hash(password)],
    )
    return user if cursor.rowcount else None


def authenticate(name: str, password: str) -> User | None:
    row = database.connection().execute("SELECT * FROM users WHERE name = ?", [name]).fetchone()
    if row and check_password_hash(row["password_hash"], password):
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
