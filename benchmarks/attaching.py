"""Place a folder of PDFs among their citations, and again among ten times as many.

python -m benchmarks.attaching PAIRS_FOLDER [--misses] [--once]   (the folder holds `pdf` and `pairs.jsonl`)
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_PASE = (sys.executable, "-m", "pase_crawler")


class _Empty(BaseHTTPRequestHandler):
    """A proxy that forwards nothing, so that every citation is a miss."""

    def do_CONNECT(self) -> None:
        self.send_error(403)

    def log_message(self, *_: Any) -> None:
        pass


def made_up(real: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """From the real titles' words, so that they share as many with the files."""
    chance, words = random.Random(0), [word for one in real for word in one["title"].split()]
    titles = (" ".join(chance.choices(words, k=chance.randint(6, 14))) for _ in range(count))
    return [{"id": f"x{at}", "title": one, "authors": chance.choice(real)["authors"]} for at, one in enumerate(titles)]


def place(pairs: list[dict[str, Any]], folder: Path, times: int, shows_misses: bool) -> dict[str, Any]:
    cited = [pair["citation"] | {"id": pair["id"]} for pair in pairs]
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), _Empty) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        lines = [*cited, *made_up(cited, (times - 1) * len(cited))]
        Path(scratch, "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        find = (*_PASE, "find", f"{scratch}/in.jsonl", f"--dir={scratch}", "--sources=none", "-sDOWNLOAD_DELAY=0")
        offline = os.environ | {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}
        subprocess.run((*find, "-sPASE_NETWORK_WAIT=0"), env=offline, capture_output=True, check=False)
        server.shutdown()
        before = _cpu()
        run = subprocess.run((*_PASE, "attach", folder, f"--dir={scratch}"), stdout=subprocess.PIPE, check=False)
        seconds = _cpu() - before
        results = map(json.loads, Path(scratch, "results.jsonl").read_bytes().splitlines())
        work_of = {result["id"]: result["same_as"] or result["id"] for result in results}
    right = {(work_of[pair["id"]], Path(pair["file"]).name) for pair in pairs}
    files = [line | {"path": Path(line["path"]).name} for line in map(json.loads, run.stdout.splitlines())]
    placed = {(one["id"], one["path"]) for one in files if one["action"] == "placed"}
    missed = [pair for pair in pairs if (work_of[pair["id"]], Path(pair["file"]).name) not in placed]
    for one in files if shows_misses else ():
        titles = [pair["citation"]["title"] for pair in missed if Path(pair["file"]).name == one["path"]]
        if titles or (one["id"], one["path"]) in placed - right:
            print(one, titles, file=sys.stderr)
    counts = {"files": len(files), "citations": len(lines), "wrongly": len(placed - right)}
    return counts | {"rightly": round(1 - len(missed) / len(pairs), 4), "cpu_s": round(seconds, 1)}


def _cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--once", action="store_true")
    given = parser.parse_args()
    labelled = map(json.loads, (given.pairs / "pairs.jsonl").read_bytes().splitlines())
    true_pairs = [pair for pair in labelled if pair["same"]]
    for factor in (1,) if given.once else (1, 10):
        print(json.dumps(place(true_pairs, given.pairs / "pdf", factor, given.misses)), flush=True)
