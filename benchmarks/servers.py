"""Start the servers that the benchmarks need, on loopback."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def serving(*command: object) -> Iterator[int]:
    """Run a server that takes `--port`, and give the port once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port: int = unused.getsockname()[1]
    arguments = [*map(str, command), "--port", str(port)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL) as server,
    ):
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


@contextmanager
def redis_url() -> Iterator[str]:
    with serving("redis-server", "--bind", "127.0.0.1") as port:
        yield f"redis://127.0.0.1:{port}/0"


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
