"""Measure Redis workers: four against one where latency is the limit, or three on the frozen web.

python -m benchmarks.workers [PATH/TO/judge.py]
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import redis

from benchmarks.resilience import PAPERS_A_HOST, GeneratedWeb, citations
from benchmarks.servers import redis_url

PASE = [sys.executable, "-m", "pase_crawler"]
COUNT = 320
LIST = citations(range(0, COUNT * PAPERS_A_HOST, PAPERS_A_HOST))
"""One on each host, so that no host's own limit comes into it."""


def seconds_for(workers: int) -> float:
    """From the first worker's start until the last has ended."""
    with redis_url() as url, tempfile.TemporaryDirectory() as folder:
        own = {"REDIS_URL": url, "PASE_DIR": folder, "PASE_SOURCES": "none", "PASE_WORKER_JOBS": "8"}
        environment = os.environ | own | {"http_proxy": GeneratedWeb(latency=1).address, "no_proxy": ""}
        subprocess.run([*PASE, "enqueue", "-"], input=LIST.encode(), env=environment, check=True)
        started, command = time.monotonic(), [*PASE, "worker", "--drain", "-s", "DOWNLOAD_DELAY=0"]
        for process in [subprocess.Popen(command, env=environment) for _ in range(workers)]:
            process.wait()
        if redis.Redis.from_url(url).hvals("pase:statuses") != [b"found"] * COUNT:
            raise SystemExit("Not every citation was found.")
        return round(time.monotonic() - started, 1)


def on_frozen_web(judge: Path) -> None:
    with redis_url() as url:
        pase = f"REDIS_URL={url} {shlex.join(PASE)}"
        worker = f"{pase} worker --drain -s DOWNLOAD_VERIFY_CERTIFICATES=0 &"
        command = f'{pase} enqueue "$CITATIONS"; {worker * 3} wait; {pase} collect'
        subprocess.run([sys.executable, judge, "--command", command], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, nargs="?")
    if judge := parser.parse_args().judge:
        on_frozen_web(judge)
    else:
        one, four = seconds_for(1), seconds_for(4)
        print(json.dumps({"one_worker_s": one, "four_workers_s": four, "speed_up": round(one / four, 2)}))
