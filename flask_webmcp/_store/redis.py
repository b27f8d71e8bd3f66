"""The store for several machines.

When ``add`` gets no reply, Redis may have stored the claim, or may still be about to. The call is
refused and nothing runs, so that claim would only block the retries. The store therefore withdraws
it: at once if Redis answers, and otherwise as soon as it does.
"""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from .base import FORMAT_VERSION, TIMEOUT, StoreError

_SECONDS_BETWEEN_TRIES = 0.5

# Both scripts take a claim's two keys, its value and its lifetime.
_ADD = """
local found = redis.call('GET', KEYS[1])
if not found and redis.call('EXISTS', KEYS[2]) == 0 then
    redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
end
return found
"""
_WITHDRAW = """
if redis.call('GET', KEYS[1]) == ARGV[1] then
    redis.call('DEL', KEYS[1])
else
    redis.call('SET', KEYS[2], '', 'EX', ARGV[2])
end
"""


class _Claim(NamedTuple):
    """One attempt to add a value."""

    name: str
    #: The key that marks this attempt as withdrawn, in case it reaches Redis after its withdrawal.
    marker: str
    value: bytes
    seconds: int


class RedisStore:
    """A :class:`~.base.Store` in the Redis database at ``url``."""

    def __init__(self, url: str) -> None:
        # When all of its connections are in use, this pool waits, where the default one raises.
        pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=100,
            timeout=TIMEOUT,
            socket_timeout=TIMEOUT,
            socket_connect_timeout=TIMEOUT,
        )
        # The URL may be shared with the app, and its options win over the arguments above. Values
        # must stay bytes, and a command that was sent twice would find its own claim.
        pool.connection_kwargs.update(decode_responses=False, retry=Retry(NoBackoff(), 0))
        self._client = redis.Redis.from_pool(pool)
        self._to_withdraw: set[_Claim] = set()

    def get(self, key: str) -> bytes | None:
        with self._connected() as client:
            return cast("bytes | None", client.get(_name(key)))

    def put(self, key: str, value: bytes, seconds: int) -> None:
        with self._connected() as client:
            client.set(_name(key), value, ex=seconds)

    def add(self, key: str, value: bytes, seconds: int) -> bytes | None:
        # Reading first means that no claim is sent, and none is withdrawn, while Redis is down.
        if (found := self.get(key)) is not None:
            return found
        claim = _Claim(_name(key), _name(f"withdrawn:{secrets.token_hex(16)}"), value, seconds)
        with self._connected() as client:
            try:
                return cast("bytes | None", client.eval(_ADD, 2, *claim))
            except (redis.ConnectionError, redis.TimeoutError):
                self._to_withdraw.add(claim)
                self._withdraw_or_try_later(claim, time.monotonic() + seconds)
                raise

    def take(self, key: str) -> bytes | None:
        with self._connected() as client, client.pipeline() as transaction:
            transaction.get(_name(key))
            transaction.delete(_name(key))
            return cast("bytes | None", transaction.execute()[0])

    def check(self) -> None:
        key = f"check:{secrets.token_hex(16)}"
        self.add(key, key.encode(), 60)
        self.take(key)

    @contextmanager
    def _connected(self) -> Iterator[redis.Redis]:
        """Withdraw the claims that are waiting for it, and turn Redis's errors into ours."""
        try:
            for claim in self._to_withdraw.copy():
                self._withdraw(claim)
            yield self._client
        except redis.RedisError as error:
            raise StoreError(f"Redis: {error}") from error

    def _withdraw(self, claim: _Claim) -> None:
        if claim in self._to_withdraw:
            self._client.eval(_WITHDRAW, 2, *claim)
            self._to_withdraw.discard(claim)

    def _withdraw_or_try_later(self, claim: _Claim, expiry: float) -> None:
        """Keep trying from a timer, because the retry of the call may go to another worker."""
        with suppress(redis.RedisError):
            self._withdraw(claim)
        if time.monotonic() >= expiry:
            self._to_withdraw.discard(claim)
        if claim in self._to_withdraw:
            timer = threading.Timer(
                _SECONDS_BETWEEN_TRIES, self._withdraw_or_try_later, (claim, expiry)
            )
            timer.daemon = True
            timer.start()


def _name(key: str) -> str:
    return f"webmcp:{FORMAT_VERSION}:{key}"
