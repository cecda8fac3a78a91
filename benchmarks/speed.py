"""Measure the crawl's speed on the frozen web, each figure beside its baseline.

python -m benchmarks.speed DATA_FOLDER cpu|politeness|start-up
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import mean, median
from typing import Any

from pase_crawler import settings
from pase_crawler.model.urls import host_of

_ROOT = Path(__file__).parents[1]
_ENGINE = "full.search.test"
_COLD_STARTS = 15


@dataclass
class Usage:
    wall: float
    cpu: float
    """Of the process and all that it started."""


class Bench:
    """The frozen web behind its proxy, with a record of what is asked of it."""

    def __init__(self, data: Path, scratch: Path) -> None:
        sys.path.append(str(data / "web"))
        self._judge, frozen = import_module("judge"), import_module("frozen_web")
        self._web, self._scratch = frozen.FrozenWeb(data / "web"), scratch
        self.cases = self._judge.load_cases(data / "web", "full", None)
        self.asked: list[str] = []
        answer = self._web.answer

        def noted(url: str) -> Any:
            self.asked.append(url)
            return answer(url)

        self._web.answer = noted
        proxy = f"http://127.0.0.1:{frozen.serve(self._web).server_port}"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not re.search("(?i)^PASE_(?!CONFIG)|^REDIS_URL$|_proxy$", name)
        }
        self._environment = inherited | {"http_proxy": proxy, "https_proxy": proxy}

    def pase(self, cases: list[Any], *flags: str) -> tuple[Usage, dict[str, Any]]:
        """With the judge's score."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        (folder / "in.txt").write_text("\n".join(map(self._judge.as_record, cases)), encoding="utf-8")
        sources = ("-sPASE_SOURCES=searxng", "-sPASE_SEARXNG_RATE=0", f"-sPASE_SEARXNG_URL=http://{_ENGINE}")
        arguments = (f"-acitations={folder}/in.txt", f"-sPASE_DIR={folder}", "-sDOWNLOAD_VERIFY_CERTIFICATES=0")
        self.asked.clear()
        usage = self._scrapy(_ROOT, "crawl", "pase", *arguments, *sources, *flags)
        results = map(json.loads, (folder / "results.jsonl").read_bytes().splitlines())
        answers = {result["id"]: result["url"] for result in results if result["status"] == "found"}
        score = self._judge.accuracy(cases, answers, self._web, False)
        return usage, {name: score[name] for name in ("citations", "recall", "precision")}

    def bare(self, urls: list[str]) -> Usage:
        (self._scratch / "urls.txt").write_text("\n".join(urls))
        flags = [f"-sCONCURRENT_REQUESTS={settings.CONCURRENT_REQUESTS}", "-aurls=urls.txt"] if urls else []
        return self._scrapy(self._scratch, "runspider", str(_ROOT / "benchmarks/bare_spider.py"), "-LERROR", *flags)

    def _scrapy(self, folder: Path, *arguments: str) -> Usage:
        started, command = time.monotonic(), [sys.executable, "-m", "scrapy", *arguments]
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(command, cwd=folder, env=self._environment, stderr=log)
            _, status, used = os.wait4(process.pid, 0)
            log.seek(0)
            if b"ERROR" in (said := log.read()) or status:
                raise SystemExit(said.decode())
        return Usage(time.monotonic() - started, used.ru_utime + used.ru_stime)


def cpu(bench: Bench) -> dict[str, Any]:
    """A first crawl gives the addresses. Then both run side by side, as a shared machine's speed keeps changing."""
    bench.pase(bench.cases, "-sDOWNLOAD_DELAY=0")
    urls, bare = list(bench.asked), list[float]()
    with ThreadPoolExecutor(1) as beside:
        crawl = beside.submit(bench.pase, bench.cases, "-sDOWNLOAD_DELAY=0")
        while not bare or not crawl.done():
            bare.append(bench.bare(urls).cpu)
    usage, score = crawl.result()
    return score | {
        "requests": len(urls),
        "cpu_s": usage.cpu,
        "bare_cpu_s": mean(bare),
        "ratio": usage.cpu / mean(bare),
    }


def politeness(bench: Bench) -> dict[str, Any]:
    usage, score = bench.pase(bench.cases)
    [(_, requests)] = Counter(host for host in map(host_of, bench.asked) if host != _ENGINE).most_common(1)
    limit = requests * settings.DOWNLOAD_DELAY
    pace = {"citations_a_minute": 60 * len(bench.cases) / usage.wall}
    return score | {"wall_s": usage.wall, "limit_s": limit, "ratio": usage.wall / limit} | pace


def start_up(bench: Bench) -> dict[str, Any]:
    """Citations at even steps through the set, each alone in a new process and folder, with default politeness."""
    cases = bench.cases[:: len(bench.cases) // _COLD_STARTS][:_COLD_STARTS]
    times = [(bench.pase([case])[0].wall, bench.bare([]).wall) for case in cases]
    ours, empty = map(median, zip(*times, strict=True))
    return {"citations": len(cases), "median_s": ours, "empty_crawl_s": empty, "ratio": ours / empty}


if __name__ == "__main__":
    figures = {"cpu": cpu, "politeness": politeness, "start-up": start_up}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("figure", choices=figures)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measured = figures[given.figure](Bench(given.data, Path(temporary)))
    print(json.dumps({name: round(value, 2 if value > 1 else 4) for name, value in measured.items()}))
