"""Crawl a generated web through a loopback proxy: with hanging hosts, at ten times the size, and with large files.

python -m benchmarks.resilience hanging|scale|large-files
"""

import argparse
import asyncio
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from reportlab import rl_config

from demo.documents import paper

PAPERS_A_HOST = 4
_WORD = 7


def title(number: int) -> str:
    """All have one length, so that one takes another's place in a PDF."""
    letters = "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(b"%d" % number).digest())
    return " ".join(letters[at : at + _WORD] for at in range(0, 4 * _WORD, _WORD)).title()


class GeneratedWeb:
    """Each host has a home page that lists its papers. It forwards nothing."""

    def __init__(self, hanging_share: float = 0, latency: float = 0.05, padding: int = 0) -> None:
        self._latency = latency
        rl_config.pageCompression = 0
        self._template, self._hanging_share = paper(title(-1)) + b"%" * padding, hanging_share
        self._loop = asyncio.new_event_loop()
        server = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024))
        self.address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                url = urlsplit(request.split()[1].decode())
                host = int(url.netloc[1:].partition(".")[0])
                if hangs(host, self._hanging_share):
                    await reader.read()
                    break
                await asyncio.sleep(self._latency)
                body = self._body(host, url.path)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    def _body(self, host: int, path: str) -> bytes:
        if path.endswith(".pdf"):
            return self._template.replace(title(-1).encode(), title(int(path[1:-4])).encode())
        numbers = range(host * PAPERS_A_HOST, (host + 1) * PAPERS_A_HOST) if path == "/" else ()
        return "".join(f'<li>{title(number)} <a href="{number}.pdf">pdf</a>' for number in numbers).encode()


def citations(numbers: range) -> str:
    return "\n".join(f"NUM: {n}\nTITLE: {title(n)}\nURL: http://h{n // PAPERS_A_HOST}.test/\n" for n in numbers)


def hangs(host: int, share: float = 0.2) -> bool:
    return host % 10 < 10 * share


@dataclass
class Measure:
    found: int
    healthy_seconds: float
    """Until the last citation on a host that never hangs had its result."""
    cpu_seconds: float
    peak_mb: int


def start(folder: str, web: GeneratedWeb, numbers: range, *settings: str) -> "subprocess.Popen[bytes]":
    Path(folder, "in.txt").write_text(citations(numbers))
    command = [sys.executable, "-m", "scrapy", "crawl", "pase", "-a", f"citations={folder}/in.txt"]
    command += [f"-s{setting}" for setting in (f"PASE_DIR={folder}/out", "PASE_SOURCES=none", *settings)]
    return subprocess.Popen(command, env=os.environ | {"http_proxy": web.address, "no_proxy": ""})


def crawl(count: int, hanging_share: float, *settings: str) -> Measure:
    web = GeneratedWeb(hanging_share)
    with tempfile.TemporaryDirectory() as folder:
        started, process = time.time(), start(folder, web, range(count), *settings)
        _, _, usage = os.wait4(process.pid, 0)
        results = [json.loads(line) for line in Path(folder, "out/results.jsonl").read_bytes().splitlines()]
        healthy = [result for result in results if not hangs(int(result["id"]) // PAPERS_A_HOST)]
        if any(result["status"] != "found" for result in healthy):
            raise SystemExit("A citation on a healthy host was not found.")
        last_saved = max(Path(folder, "out", result["file"]).stat().st_mtime for result in healthy)
    found = sum(result["status"] == "found" for result in results)
    return Measure(
        found, round(last_saved - started, 1), round(usage.ru_utime + usage.ru_stime, 1), usage.ru_maxrss // 1024
    )


def hanging() -> dict[str, object]:
    healthy, troubled = crawl(1000, 0), crawl(1000, 0.2)
    ratio = round(troubled.healthy_seconds / healthy.healthy_seconds, 2)
    return {"healthy": vars(healthy), "a_fifth_hanging": vars(troubled), "time_ratio": ratio}


def scale() -> dict[str, object]:
    small, large = (crawl(count, 0, "DOWNLOAD_DELAY=0") for count in (2000, 20_000))
    ratios = {"cpu_ratio": large.cpu_seconds / small.cpu_seconds, "memory_ratio": large.peak_mb / small.peak_mb}
    return {"2000": vars(small), "20000": vars(large)} | {name: round(value, 2) for name, value in ratios.items()}


def large_files(count: int = 200, megabytes: int = 10) -> dict[str, object]:
    """One paper on each host. The memory is that of the crawl and its workers together."""
    web, peak = GeneratedWeb(padding=megabytes * 2**20), 0
    with tempfile.TemporaryDirectory() as folder:
        with start(folder, web, range(0, count * PAPERS_A_HOST, PAPERS_A_HOST)) as process:
            while process.poll() is None:
                peak = max(peak, _resident_bytes(process.pid))
                time.sleep(0.02)
        return {"saved": len(list(Path(folder).glob("out/papers/*.pdf"))), "peak_mb": peak // 2**20}


def _resident_bytes(pid: int) -> int:
    """Of the process and its children."""
    pages = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            _, parent, *rest = path.read_text().rpartition(")")[2].split()
            pages += int(rest[19]) if str(pid) in (parent, path.parent.name) else 0
    return pages * os.sysconf("SC_PAGE_SIZE")


if __name__ == "__main__":
    benchmarks: dict[str, Callable[[], object]] = {"hanging": hanging, "scale": scale, "large-files": large_files}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    print(json.dumps(benchmarks[parser.parse_args().benchmark]()))
