"""A real Redis server on a free loopback port, and `pase` commands that use it."""

import json
import socket
import subprocess
import time

import redis

from tests.support.crawling import ROOT, clean_environment
from tests.support.processes import Process


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return found


class Redis:
    def __init__(self, folder):
        self._folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def __enter__(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self._folder, "--appendonly", "yes"]
        self._process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_until(self._is_up)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def restart(self):
        self.__exit__()
        time.sleep(1)
        self.__enter__()

    def _is_up(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False


class Fleet:
    """Every address leads to `web`. Workers that are left at the end are killed."""

    def __init__(self, folder, server, web, **variables):
        self.folder, self._workers = folder / "out", []
        own = {"REDIS_URL": server.url, "PASE_DIR": str(self.folder), "PASE_SOURCES": "none", "PASE_LEASE_SECONDS": "3"}
        self.environment = (
            clean_environment()
            | own
            | dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")
            | variables
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self._workers:
            worker.kill()
            print(worker.communicate()[0])

    def start(self, program, *arguments):
        self._workers.append(Process(program, *arguments, cwd=ROOT, env=self.environment, merges_output=True))
        return self._workers[-1]

    def worker(self, *arguments, delay=0):
        return self.start("pase", "worker", "-s", f"DOWNLOAD_DELAY={delay}", *arguments)

    def pase(self, *arguments, code=0):
        process = self.start("pase", *arguments)
        output = process.communicate(timeout=120)[0]
        assert process.returncode == code and "Traceback" not in output, output
        return output

    def lines(self, name="results.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]
