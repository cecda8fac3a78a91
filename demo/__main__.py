"""Serve the sample site on loopback, and run the real crawl over it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from demo.site import CITATIONS, files


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def crawl(site: Path, folder: Path) -> int:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}/"
        print(f"Serving a made-up researcher's site at {home}", flush=True)
        command = [sys.executable, "-m", "scrapy", "crawl", "pase", "-a", f"citations={site / 'citations.txt'}"]
        command += ["-a", f"seeds={home}", "-a", "retry=all", "-s", "PASE_SOURCES=none", "-s", f"PASE_DIR={folder}"]
        code = subprocess.run(command, env=os.environ | {"no_proxy": "127.0.0.1"}, check=False).returncode
        server.shutdown()
    return code


def show_results(folder: Path) -> None:
    results = map(json.loads, (folder / "results.jsonl").read_bytes().splitlines())
    for result in sorted(results, key=lambda result: result["id"]):
        print(f"\n{result['id']}. {result['title']}\n   {result['status']}: ", end="")
        print(result["reason"]["message"] if result["reason"] else folder / result["file"])
        for rejected in result["rejected"]:
            print(f"   turned down {rejected['url']}: {rejected['detail']}")


def main() -> int:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "pase-demo")
    with tempfile.TemporaryDirectory() as site:
        for name, body in (files() | {"citations.txt": CITATIONS.encode()}).items():
            Path(site, name).write_bytes(body)
        code = crawl(Path(site), folder)
    if code == 0:
        show_results(folder)
    return code


if __name__ == "__main__":
    sys.exit(main())
