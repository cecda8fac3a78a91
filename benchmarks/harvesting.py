"""Harvest the frozen web's sites, and twice a site that serves documents of every kind.

python -m benchmarks.harvesting DATA_FOLDER   (it holds `web` and `kinds`)
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.servers import serving
from pase_crawler.model.urls import file_name, url_key


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def harvest(folder: str, seeds: list[str], proxy: str = "") -> list[dict[str, Any]]:
    Path(folder, "sites.txt").write_text("\n".join(seeds))
    command = [sys.executable, "-m", "scrapy", "crawl", "harvest", "-a", f"seeds={folder}/sites.txt"]
    command += [f"-sPASE_DIR={folder}", "-sDOWNLOAD_DELAY=0", "-sDOWNLOAD_VERIFY_CERTIFICATES=0"]
    subprocess.run(command, env=os.environ | {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}, check=True)
    return lines(Path(folder, "harvest.jsonl"))


def frozen_web(web: Path) -> dict[str, float]:
    """A gold file counts if its bytes were kept, from whichever address."""
    gold, digests = {url_key(url) for case in lines(web / "cases.jsonl") for url in case["gold"]}, set[str]()
    archives = [zipfile.ZipFile(path) for path in sorted(web.glob("sites/*.zip"))]
    for archive in archives:
        names = (name for name in archive.namelist() if url_key(archive.comment.decode()) + name in gold)
        digests |= {hashlib.sha256(archive.read(name)).hexdigest() for name in names}
    with serving(sys.executable, web.absolute() / "frozen_web.py") as port, tempfile.TemporaryDirectory() as folder:
        kept = harvest(folder, [archive.comment.decode() for archive in archives], f"http://127.0.0.1:{port}")
    share = len(digests & {document["sha256"] for document in kept}) / len(digests)
    return {"gold_files": len(digests), "kept": len(kept), "gold_kept": round(share, 4)}


def all_kinds(kinds: Path) -> dict[str, float]:
    sent: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            sent.extend([self.path] if code == 200 and self.path.endswith(".pdf") else [])

        def log_message(self, *_: object) -> None:
            pass

    scholarly = {Path(one["file"]).name for one in lines(kinds / "truth.jsonl") if one["kind"] in ("paper", "thesis")}
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=kinds / "pdf")) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seeds = [f"http://127.0.0.1:{server.server_port}/"]
        kept, first = {file_name(document["url"]) for document in harvest(folder, seeds)}, len(sent)
        again = harvest(folder, seeds)
        server.shutdown()
    share = round(len(kept & scholarly) / len(kept), 4)
    return {
        "served": first,
        "kept": len(kept),
        "scholarly_share": share,
        "served_again": len(sent) - first,
        "new_again": len(again),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print(json.dumps(all_kinds(data / "kinds")), flush=True)
    print(json.dumps(frozen_web(data / "web")))
