"""Real servers on loopback: gunicorn, nginx and Redis."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import redis

ROOT = Path(__file__).parent.parent


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def gunicorn(app_spec, *, workers, env=None, options=()):
    """Serve ``module:app``. Requests wait on the open socket until a worker is up."""
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        # Gunicorn sets this too, but not in time for a connection that is already waiting.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{listener.fileno()}"]
        command += ["--workers", str(workers), "--log-level", "error", "--graceful-timeout", "1"]
        with running(
            [*command, "--no-control-socket", *options, app_spec],
            cwd=ROOT,
            env={**os.environ, **(env or {})},
            pass_fds=[listener.fileno()],
        ) as process:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            listener.close()
            yield SimpleNamespace(url=url, pid=process.pid)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def redis_server(directory, *options):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        running([*command, *options], cwd=directory, stdout=subprocess.DEVNULL) as process,
        redis.Redis("127.0.0.1", port) as client,
    ):
        for _ in range(500):
            try:
                client.ping()
                break
            except redis.ConnectionError:
                time.sleep(0.02)
        yield SimpleNamespace(url=f"redis://127.0.0.1:{port}/0", client=client, process=process)


@contextmanager
def redis_cluster(directory, size):
    """Give the nodes of a cluster, which share its slots equally."""
    with ExitStack() as stack:
        nodes, bus_ports = [], [free_port() for _ in range(size)]
        for number, bus_port in enumerate(bus_ports):
            options = ["--cluster-enabled", "yes", "--cluster-config-file", f"{number}.conf"]
            options += ["--cluster-port", str(bus_port), "--cluster-announce-ip", "127.0.0.1"]
            nodes.append(node := stack.enter_context(redis_server(directory, *options)))
            slots = number * 16384 // size, (number + 1) * 16384 // size - 1
            node.client.execute_command("CLUSTER ADDSLOTSRANGE", *slots)
            first_port = urlsplit(nodes[0].url).port
            node.client.execute_command("CLUSTER MEET", "127.0.0.1", first_port, bus_ports[0])
        deadline = time.monotonic() + 60
        while any(node.client.cluster("INFO")["cluster_state"] != "ok" for node in nodes):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        yield nodes


NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    {http}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass {upstream};
            proxy_set_header Host $http_host;
            {location}
        }}
    }}
}}
"""


@contextmanager
def nginx(directory, upstream, *, location="", http=""):
    """Put nginx with its default limits before the URL ``upstream``, and give nginx's URL.

    ``location`` and ``http`` are further directives for those two blocks.
    """
    port = free_port()
    prefix = Path(directory) / f"nginx-{port}"
    prefix.mkdir()
    config = NGINX_CONFIG.format(port=port, upstream=upstream, location=location, http=http)
    (prefix / "nginx.conf").write_text(config)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with running([program, "-p", prefix, "-c", "nginx.conf", "-e", "error.log"]) as process:
        # nginx writes this file once it is listening.
        while not (prefix / "nginx.pid").exists():
            assert process.poll() is None, (prefix / "error.log").read_text()
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
