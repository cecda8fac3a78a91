"""Run the real `scrapy crawl pase` in a process of its own, with every address led to a loopback proxy."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.processes import Process
from tests.support.web import AUTHORITY

ROOT = Path(__file__).parents[2]
QUICK = {"DOWNLOAD_DELAY": 0, "PASE_SOURCES": "none"}


@dataclass
class Crawl:
    folder: Path
    exit_code: int
    output: str

    @property
    def lines(self):
        return [json.loads(line) for line in (self.folder / "results.jsonl").read_bytes().splitlines()]

    def __getitem__(self, key):
        [result] = [result for result in self.lines if result["id"] == key]
        return result

    def outcome(self, key):
        result = self[key]
        return result["status"], result["reason"] and result["reason"]["code"]

    def causes(self, key):
        return [rejected["cause"] for rejected in self[key]["rejected"]]

    def saved(self, key):
        return (self.folder / self[key]["file"]).read_bytes()


def record(key, title="", author="Ada Example", **fields):
    tags = {"NUM": key, "AUTHOR 1": author, "TITLE": title} | {name.upper(): value for name, value in fields.items()}
    return "".join(f"{tag}: {value}\n" for tag, value in tags.items() if value)


def clean_environment():
    return {
        name: value
        for name, value in os.environ.items()
        if not re.search("(?i)^PASE_(?!CONFIG|EMBEDDING_MODEL)|^REDIS_URL$|^FILES_STORE$|_proxy$", name)
    }


def start(folder, web, citations, arguments=(), settings=QUICK, environment=(), options=()):
    folder.mkdir(exist_ok=True)
    text = citations if isinstance(citations, str) else "\n".join(citations)
    (folder / "citations.txt").write_text(text, encoding="utf-8")
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    command = ["scrapy", "crawl", "pase", *options]
    for name, value in ({"citations": folder / "citations.txt"} | dict(arguments)).items():
        command += ["-a", f"{name}={value}"]
    for name, value in ({"PASE_DIR": folder / "out"} | dict(settings)).items():
        command += ["-s", f"{name}={value}"]
    proxy = f"http://{web.address}"
    variables = {"http_proxy": proxy, "https_proxy": proxy, "SSL_CERT_FILE": str(folder / "ca.pem")}
    env = clean_environment() | variables | dict(environment)
    return Process(*command, cwd=ROOT, env=env, merges_output=True)


def finish(folder, process):
    output = process.communicate(timeout=150)[0]
    print(output)
    assert "Traceback" not in output
    return Crawl(folder / "out", process.returncode, output)


def crawl(folder, *arguments, **options):
    return finish(folder, start(folder, *arguments, **options))


def needs(program):
    """Skips a test where the program is missing, except in CI, where the test then fails."""
    is_missing = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(is_missing, reason=f"{program} is not installed")


def search_engine(results):
    """A SearXNG that answers with the addresses listed for the first phrase that the query holds."""

    def answer(seen):
        urls = next((urls for phrase, urls in results.items() if phrase in seen.query["q"]), [])
        return {"results": [{"url": url, "title": "", "content": ""} for url in urls], "unresponsive_engines": []}

    return answer


SEARXNG = QUICK | {"PASE_SOURCES": "searxng", "PASE_SEARXNG_URL": "http://search.test", "PASE_SEARXNG_RATE": 0}
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the recorded samples are not beside the project")
