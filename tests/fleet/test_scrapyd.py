"""Deploy the egg to a real Scrapyd, and run both spiders through its API."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from demo.documents import paper
from tests.support.crawling import ROOT, clean_environment, needs
from tests.support.fleet import Redis, free_port, wait_until
from tests.support.kinds import talk
from tests.support.web import Web

pytestmark = pytest.mark.slow

TITLE = "Sorting Networks for Sparse Inputs"
ROUTES = {
    "ada.test/": f'<li>{TITLE} <a href="p.pdf">pdf</a> <a href="t.pdf">slides</a>',
    "ada.test/t.pdf": talk(TITLE),
    "ada.test/p.pdf": paper(TITLE),
    # Only the reference model can read this.
    "files.test/refs.txt": f"Example, A. (2020). {TITLE}. Sample Letters, 3(1), 1-2.\n",
}
BIN = Path(sys.executable).parent


@pytest.fixture(scope="module")
def scrapyd(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("scrapyd"), free_port()
    checkout, address = folder / "checkout", f"http://127.0.0.1:{port}"
    for name in ("pase_crawler", "pipelines"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800", address))
    # The same packages are installed here, so the egg's copy is marked to show that it is the one that runs.
    with (checkout / "pase_crawler/settings.py").open("a") as settings:
        settings.write("USER_AGENT = 'PaSE from the egg'\n")
    (folder / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.2\n"
    )
    with Web(ROUTES) as web, requests.Session() as session:
        session.trust_env = False
        environment = clean_environment() | dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")
        daemon = subprocess.Popen(
            [BIN / "scrapyd", "--pidfile="], cwd=folder, env=environment, stdout=subprocess.DEVNULL
        )

        def is_up():
            try:
                return session.get(f"{address}/daemonstatus.json").ok
            except requests.ConnectionError:
                return False

        def run(spider, out, settings=(), **arguments):
            settings = [f"PASE_DIR={out}", "PASE_SOURCES=none", "DOWNLOAD_DELAY=0", *settings]
            form = {"project": "pase", "spider": spider, "setting": settings} | arguments
            job = session.post(f"{address}/schedule.json", form).json()["jobid"]
            wait_until(lambda: job in str(session.get(f"{address}/listjobs.json?project=pase").json()["finished"]))
            assert {seen.headers["user-agent"] for seen in web.requests("ada.test")} == {"PaSE from the egg"}
            return session.get(f"{address}/logs/pase/{spider}/{job}.log").text

        try:
            wait_until(is_up)
            subprocess.run([BIN / "scrapyd-deploy"], cwd=checkout, env=clean_environment(), check=True, timeout=120)
            yield run
        finally:
            daemon.terminate()
            daemon.wait()


def saved(folder, name):
    (line,) = map(json.loads, (folder / name).read_bytes().splitlines())
    return line, (folder / line["file"]).read_bytes()


def test_citations_at_an_address_give_the_verified_pdf_and_a_summary_in_the_log(scrapyd, tmp_path):
    log = scrapyd("pase", tmp_path, citations="http://files.test/refs.txt", seeds="http://ada.test/")
    result, data = saved(tmp_path, "results.jsonl")
    assert (result["status"], result["title"], data) == ("found", TITLE, ROUTES["ada.test/p.pdf"])
    assert "Finished: 1 citation" in log and TITLE in (tmp_path / "report.html").read_text()


def test_a_harvest(scrapyd, tmp_path):
    scrapyd("harvest", tmp_path, seeds="http://ada.test/")
    document, data = saved(tmp_path, "harvest.jsonl")
    assert (document["kind"], data) == ("paper", ROUTES["ada.test/p.pdf"])


@needs("redis-server")
def test_a_worker(scrapyd, tmp_path):
    with Redis(tmp_path) as server:
        server.client.lpush("pase:start_urls", json.dumps({"title": TITLE, "url": "http://ada.test/"}))
        scrapyd("pase", tmp_path, [f"REDIS_URL={server.url}", "PASE_COMPANIONS=1"], drain="1")
        assert server.client.hvals("pase:statuses") == [b"found"]
        (kept,) = json.loads(server.client.hvals("pase:results")[0])["result"]["companions"]
        assert Path(kept["path"]).is_absolute() and Path(kept["path"]).read_bytes() == ROUTES["ada.test/t.pdf"]
