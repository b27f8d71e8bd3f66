"""A proxy on loopback that loses or delays a claim between a store and its Redis."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """Set ``on_claim`` to a function that decides what becomes of the next claim."""

    daemon_threads = True

    def __init__(self, redis_url):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.redis_address = ("127.0.0.1", urlsplit(redis_url).port)
        self.url = f"redis://127.0.0.1:{self.server_address[1]}/0"
        self.on_claim = None
        self.is_down = False

    def deliver(self, command):
        """Send a command to Redis, and throw away the reply."""
        with socket.create_connection(self.redis_address) as redis:
            redis.sendall(command)
            redis.recv(65536)


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        with socket.create_connection(proxy.redis_address) as redis, suppress(OSError):
            threading.Thread(target=self.relay_replies, args=[redis], daemon=True).start()
            while (command := self.request.recv(65536)) and not proxy.is_down:
                if proxy.on_claim and b"withdrawn:" in command:
                    on_claim, proxy.on_claim = proxy.on_claim, None
                    on_claim(command)
                    break
                redis.sendall(command)
            redis.shutdown(socket.SHUT_RDWR)

    def relay_replies(self, redis):
        with suppress(OSError):
            while reply := redis.recv(65536):
                self.request.sendall(reply)


@contextmanager
def proxy_to(redis_url):
    with Proxy(redis_url) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
