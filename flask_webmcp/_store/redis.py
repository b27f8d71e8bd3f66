"""The store for several machines, in one Redis server or in a cluster.

When ``add`` gets no reply, Redis may have stored the claim, or may still be about to. The call is
refused and nothing runs, so that claim would only block the retries. The store therefore withdraws
it: at once if Redis answers, and otherwise as soon as it does.
"""

from __future__ import annotations

import secrets
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple, cast

import redis
from redis.backoff import NoBackoff
from redis.client import NEVER_DECODE
from redis.exceptions import MovedError, RedisClusterException
from redis.retry import Retry

from .base import FORMAT_VERSION, TIMEOUT, AllowanceSpent, Charge, StoreError, charge_for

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
_TAKE = """
local found = redis.call('GET', KEYS[1])
redis.call('DEL', KEYS[1])
return found
"""
# This takes a total's key, a size, a lifetime and the allowance. It says whether the size fits.
_CHARGE = """
redis.call('SET', KEYS[1], 0, 'NX', 'EX', ARGV[2])
if redis.call('GET', KEYS[1]) + ARGV[1] > tonumber(ARGV[3]) then
    return 0
end
redis.call('INCRBY', KEYS[1], ARGV[1])
return 1
"""


class _NoReply(StoreError):
    """Redis may have got the command, or may still be about to."""


class _Claim(NamedTuple):
    """One attempt to add a value."""

    name: str
    #: The key that marks this attempt as withdrawn, in case it reaches Redis after its withdrawal.
    marker: str
    value: bytes
    seconds: int


class RedisStore:
    """A :class:`~.base.Store` in the Redis database at ``url``, which may name a cluster's node."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._options: dict[str, Any] = {
            "max_connections": 100,
            "socket_timeout": TIMEOUT,
            "socket_connect_timeout": TIMEOUT,
        }
        # When all of its connections are in use, this pool waits, where the default one raises.
        pool = redis.BlockingConnectionPool.from_url(url, timeout=TIMEOUT, **self._options)
        # The URL may be shared with the app, and its options win over the arguments above. It
        # must not have the client resend a command: ``add`` deals with a lost reply itself.
        pool.connection_kwargs.update(retry=Retry(NoBackoff(), 0))
        self._client: Any = redis.Redis.from_pool(pool)
        self._to_withdraw: set[_Claim] = set()

    def get(self, key: str) -> bytes | None:
        self._withdraw_all()
        return self._send("GET", _name(key))

    def put(self, key: str, value: bytes, seconds: int, visitor: str = "") -> None:
        self.charge(charge_for(visitor, value, seconds, is_claim=False), seconds)
        self._send("SET", _name(key), value, "EX", seconds)

    def add(self, key: str, value: bytes, seconds: int, visitor: str = "") -> bytes | None:
        # Reading first means that no claim is sent, and none is withdrawn, while Redis is down.
        if (found := self.get(key)) is not None:
            return found
        self.charge(charge_for(visitor, value, seconds, is_claim=True), seconds)
        # The braces make a cluster keep the marker on the claim's node, as one script needs both.
        marker = _name(f"withdrawn:{{{_name(key)}}}:{secrets.token_hex(16)}")
        claim = _Claim(_name(key), marker, value, seconds)
        try:
            found = self._send("EVAL", _ADD, 2, *claim)
        except _NoReply:
            self._to_withdraw.add(claim)
            self._withdraw_or_try_later(claim, time.monotonic() + seconds)
            raise
        # A cluster's client may send a command twice, and so find its own claim.
        return None if found == value else found

    def take(self, key: str) -> bytes | None:
        return self._send("EVAL", _TAKE, 1, _name(key))

    def charge(self, charge: Charge | None, seconds: int) -> None:
        if charge is not None:
            key, size, limit = charge
            if not self._send("EVAL", _CHARGE, 1, _name(key), size, seconds, limit):
                raise AllowanceSpent

    def check(self) -> None:
        key = f"check:{secrets.token_hex(16)}"
        self.add(key, key.encode(), 60)
        self.take(key)

    def _send(self, *command: object) -> bytes | None:
        """Run a command, and turn Redis's errors into ours."""
        as_bytes = {NEVER_DECODE: True}
        try:
            try:
                reply = self._client.execute_command(*command, **as_bytes)
            except MovedError:
                # The server is a node of a cluster, and has not run the command.
                self._client = redis.RedisCluster.from_url(
                    self._url, connection_pool_class=redis.BlockingConnectionPool, **self._options
                )
                reply = self._client.execute_command(*command, **as_bytes)
        except (redis.ConnectionError, redis.TimeoutError) as error:
            raise _NoReply(f"Redis: {error}") from error
        except (redis.RedisError, RedisClusterException) as error:
            raise StoreError(f"Redis: {error}") from error
        return cast("bytes | None", reply)

    def _withdraw_all(self) -> None:
        for claim in self._to_withdraw.copy():
            self._withdraw(claim)

    def _withdraw(self, claim: _Claim) -> None:
        if claim in self._to_withdraw:
            self._send("EVAL", _WITHDRAW, 2, *claim)
            self._to_withdraw.discard(claim)

    def _withdraw_or_try_later(self, claim: _Claim, expiry: float) -> None:
        """Keep trying from a timer, because the retry of the call may go to another worker."""
        with suppress(StoreError):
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
