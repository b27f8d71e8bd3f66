"""The store for several machines."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

import redis
from redis.client import Pipeline

from .base import FORMAT_VERSION, TIMEOUT, StoreError


class RedisStore:
    def __init__(self, url: str) -> None:
        self._client = redis.Redis.from_url(
            url, socket_timeout=TIMEOUT, socket_connect_timeout=TIMEOUT
        )

    def get(self, key: str) -> bytes | None:
        return self._read_then(key, lambda commands, name: None)

    def put(self, key: str, value: bytes, seconds: int) -> None:
        self._read_then(key, lambda commands, name: commands.set(name, value, ex=seconds))

    def add(self, key: str, value: bytes, seconds: int) -> bytes | None:
        return self._read_then(
            key, lambda commands, name: commands.set(name, value, ex=seconds, nx=True)
        )

    def take(self, key: str) -> bytes | None:
        return self._read_then(key, lambda commands, name: commands.delete(name))

    def _read_then(self, key: str, change: Callable[[Pipeline, str], object]) -> bytes | None:
        """Give the key's value from before ``change``, in one transaction."""
        name = f"webmcp:{FORMAT_VERSION}:{key}"
        try:
            with self._client.pipeline() as commands:
                commands.get(name)
                change(commands, name)
                return cast("bytes | None", commands.execute()[0])
        except redis.RedisError as error:
            raise StoreError(f"Redis: {error}") from error
