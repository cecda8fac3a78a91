"""Serve the sample site on loopback, run the real crawl over it, and make a library of what it finds."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from demo.samples import PUBLISHER, write_samples
from demo.site import CITATIONS, files
from pase_crawler.terminal import print_in_utf8, quoted

PORT = 8485
"""That of the walk-throughs, whose commands name the site."""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def sample_site(port: int = 0) -> Iterator[tuple[str, Path]]:
    """Its address, and the file of citations."""
    with (
        tempfile.TemporaryDirectory() as site,
        ThreadingHTTPServer(("127.0.0.1", port), partial(QuietHandler, directory=site)) as server,
    ):
        for name, body in (files() | PUBLISHER | {"citations.txt": CITATIONS.encode()}).items():
            Path(site, name).write_bytes(body)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", Path(site, "citations.txt")
        finally:
            server.shutdown()


def run(module: str, *arguments: str) -> int:
    # A store or a Redis server that the user keeps with `pase config` is not for the sample papers.
    own = {"no_proxy": "127.0.0.1", "PASE_CONFIG": os.devnull}
    return subprocess.call([sys.executable, "-m", module, *arguments], env=os.environ | own)


def show_results(folder: Path) -> None:
    results = map(json.loads, (folder / "results.jsonl").read_bytes().splitlines())
    for result in sorted(results, key=lambda result: result["id"]):
        print(f"\n{result['id']}. {result['title']}\n   {result['status']}: ", end="")
        print(result["reason"]["message"] if result["reason"] else folder / result["file"])
        for rejected in result["rejected"]:
            print(f"   turned down {rejected['url']}: {rejected['detail']}")


def main(folder: Path, serve: bool) -> int:
    with sample_site() as (home, citations):
        print(f"Serving a made-up researcher's site at {home}", flush=True)
        arguments = (f"-acitations={citations}", f"-aseeds={home}", "-aretry=all", "-aingest=1")
        if code := run("scrapy", "crawl", "pase", *arguments, "-sPASE_SOURCES=none", f"-sPASE_DIR={folder}"):
            return code
        show_results(folder)
        command = f"{quoted(os.path.relpath(Path(sys.executable).with_name('pase')))} serve --dir {quoted(folder)}"
        print(f"\nThe papers are in a small library. To browse it: {command}\n", flush=True)
        if serve:
            with suppress(KeyboardInterrupt):
                return run("pase_crawler", "serve", f"--dir={folder}", f"--seed={home}", "--sources=none")
    return 0


def keep_site_up(folder: Path, port: int) -> int:
    try:
        with sample_site(port) as (home, _), suppress(KeyboardInterrupt):
            write_samples(folder, home)
            print(f"The sample site is at {home} until Ctrl-C. The sample files are in {folder}.", flush=True)
            while True:
                # On Windows, Ctrl-C does not end a wait for a lock.
                time.sleep(3600)
    except (OSError, OverflowError) as error:
        print(f"The sample site cannot start on port {port} with its files in {folder}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m demo", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("pase-demo"), help="default: %(default)s")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--serve", action="store_true", help="then serve the library, with the sample site still up")
    modes.add_argument("--site", action="store_true", help="only serve the site, and write the walk-throughs' files")
    parser.add_argument("--port", type=int, default=PORT, help="the port for --site; default: %(default)s")
    given = parser.parse_args()
    print_in_utf8()
    sys.exit(keep_site_up(given.folder, given.port) if given.site else main(given.folder, given.serve))
