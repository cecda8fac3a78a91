"""`pase find`, `pase attach` and `locate`, with what they leave in the folder."""

import contextlib
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from parsel import Selector

from demo.documents import paper, scan, slides
from pase_crawler import InputError, locate
from tests.support import processes
from tests.support.crawling import clean_environment, needs
from tests.support.web import Web

SORTING, LICHENS, MOONS = (
    "Sorting Networks for Sparse Inputs",
    "A Field Guide to Coastal Lichens",
    "Tidal Heating of Icy Moons",
)
HOSTILE = "=SUM(A1) <img src=x onerror=alert(1)> in Port Cities"
HOME = "http://ada.test/"
ROUTES = {
    "ada.test/": f'<ul><li>{SORTING} <a href="s.pdf">pdf</a><li>{LICHENS} <a href="l.pdf">pdf</a></ul>',
    "ada.test/s.pdf": paper(SORTING),
    "ada.test/l.pdf": slides(LICHENS),
    "press.test/lichens": f'<meta name="citation_title" content="{LICHENS}"><meta name="citation_pdf_url" content="/l.pdf">',
    "press.test/l.pdf": paper(LICHENS),
}
TITLES = {
    "sorting": SORTING,
    "again": SORTING.lower(),
    "lichens": LICHENS,
    "twin": LICHENS,
    "moons": MOONS,
    "hostile": HOSTILE,
}
RIS = "".join(
    f"TY  - JOUR\nID  - {key}\nAU  - Example, Ada\nTI  - {title}\nER  - \n\n" for key, title in TITLES.items()
)
QUICK = ("--sources", "none", "-s", "DOWNLOAD_DELAY=0", "--seed", HOME)
PASE = Path(sys.executable).with_name("pase")


@pytest.fixture(scope="module")
def web():
    with Web(ROUTES) as web:
        yield web


def environment(web):
    return clean_environment() | dict.fromkeys(("http_proxy", "https_proxy"), f"http://{web.address}")


def pase(web, folder, *arguments, **options):
    run = processes.run("pase", *arguments, cwd=folder, env=environment(web), **options)
    assert "Traceback" not in run.stderr
    return run


@pytest.fixture(scope="module")
def finished(web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    (folder / "mine.ris").write_text(RIS)
    run = pase(web, folder, "find", "mine.ris", *QUICK)
    return folder, run


@pytest.fixture
def folder(finished, tmp_path):
    """A copy of the finished run's folder, without the user's own file."""
    shutil.copytree(finished[0] / "pase-data", tmp_path / "pase-data")
    return tmp_path


def table(folder):
    with (folder / "pase-data/report.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_every_record_is_answered_in_order_and_a_repeat_shares_the_search(finished):
    folder, run = finished
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert run.returncode == 3
    assert [(result["id"], result["title"]) for result in results] == list(TITLES.items())
    assert [result["status"] for result in results] == ["found"] * 2 + ["not_found"] * 4
    assert [result["same_as"] for result in results[:2]] == [None, "sorting"]
    assert [str(path) for path in folder.glob("pase-data/papers/*")] == [results[0]["file"]] == [results[1]["file"]]


def test_the_summary_counts_repeats_and_another_input_says_what_it_replaces(finished, folder, web):
    assert "only repeated another" in finished[1].stderr and "pase-data/papers\n" in finished[1].stderr
    assert "replaces the reports on mine.ris" in pase(web, folder, "find", MOONS, *QUICK).stderr


def test_the_bibliography_comes_back_linked_and_the_users_own_is_untouched(finished):
    folder, _ = finished
    linked = (folder / "pase-data/mine-linked.ris").read_text()
    assert (folder / "mine.ris").read_text() == RIS
    assert re.sub(r"(?m)^(?:L1|UR)  - .*\n", "", linked) == RIS
    assert linked.count("Sorting-Networks-for-Sparse-Inputs.pdf") == linked.count(f"UR  - {HOME}s.pdf") == 2


def test_the_report_explains_each_find_and_miss_and_keeps_titles_as_text(finished):
    folder, _ = finished
    found, _, missed, *_, hostile = Selector((folder / "pase-data/report.html").read_text(encoding="utf-8")).css(
        "article"
    )
    assert found.css("img::attr(src)").get().startswith("data:image/jpeg;base64,/9j/")
    assert (folder / "pase-data" / found.css("h2 a::attr(href)").get()).read_bytes() == ROUTES["ada.test/s.pdf"]
    assert "the title on page 1" in found.get() and found.css("ol a::attr(href)").getall() == [HOME, f"{HOME}s.pdf"]
    assert "a set of slides" in missed.css("details").get()
    assert missed.xpath(".//dt[.='Get it']/following::a[1]/@href").get() == HOME
    assert hostile.css("h2::text").get() == HOSTILE and not hostile.css("img")
    rows = table(folder)
    assert (rows["hostile"]["title"], rows["lichens"]["link_to_open"]) == (f"'{HOSTILE}", HOME)


@needs("chromium")
def test_a_browser_filters_the_report_by_status(finished):
    script = """import sys, shutil
from playwright.sync_api import sync_playwright
with sync_playwright() as driver:
    flags = ["--proxy-server=127.0.0.1:9", "--disable-background-networking"]
    page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
    page.goto(sys.argv[1])
    for label in ("Found 2", "Not found 4", "All 6"):
        page.get_by_text(label, exact=True).click()
        print(page.locator("article:visible").count())
    print(page.evaluate("document.images[0].naturalHeight"))"""
    address = (finished[0] / "pase-data/report.html").as_uri()
    assert subprocess.check_output([sys.executable, "-c", script, address], timeout=60).split() == [
        b"2",
        b"4",
        b"6",
        b"320",
    ]


def test_attach_checks_the_file_and_updates_the_record_its_twin_and_the_reports(web, folder):
    for name, data in {"right.pdf": paper(LICHENS), "wrong.pdf": paper(MOONS), "scan.pdf": scan()}.items():
        (folder / name).write_bytes(data)
    before = (folder / "pase-data/results.jsonl").read_bytes()
    wrong = pase(web, folder, "attach", "lichens", "wrong.pdf")
    assert (wrong.returncode, MOONS in wrong.stderr, (folder / "pase-data/results.jsonl").read_bytes()) == (
        1,
        True,
        before,
    )
    assert pase(web, folder, "attach", "lichens", "right.pdf").returncode == 0
    assert pase(web, folder, "attach", "lichens", "scan.pdf").returncode == 1
    assert pase(web, folder, "attach", "hostile", "wrong.pdf", "--force").returncode == 0
    rows = table(folder)
    assert [row["status"] for row in rows.values()] == ["found"] * 4 + ["not_found", "unverified"]
    assert Path(rows["twin"]["file"]).read_bytes() == paper(LICHENS)
    linked = (folder / "pase-data/mine-linked.ris").read_text()
    assert linked.count("Coastal-Lichens.pdf") == 2 and "unverified" not in linked


def test_attach_refuses_after_a_run_that_did_not_end(web, folder):
    asked, released = threading.Event(), threading.Event()
    web.routes["slow.test/"] = lambda _: asked.set() or (released.wait(60) and "")
    (folder / "mine.ris").write_text(RIS)
    command = [PASE, "find", "mine.ris", *QUICK, "--seed=http://slow.test/"]
    with subprocess.Popen(command, cwd=folder, env=environment(web)) as killed:
        assert asked.wait(60)
        killed.kill()
    released.set()
    run = pase(web, folder, "attach", "lichens", "any.pdf")
    assert run.returncode == 2 and "did not end" in run.stderr


def test_attach_follows_a_landing_page_and_explains_a_dead_link(web, folder):
    dead = pase(web, folder, "attach", "moons", "http://press.test/gone.pdf")
    assert dead.returncode == 1 and "HTTP 404" in dead.stderr
    assert pase(web, folder, "attach", "twin", "http://press.test/lichens", "-s", "DOWNLOAD_DELAY=0").returncode == 0
    assert [table(folder)["lichens"][name] for name in ("status", "url")] == ["found", "http://press.test/l.pdf"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("find", "my refs.bib"), "does not exist"),
        (("find", "sorting", "networks"), "in quotes"),
        (("find", SORTING, "--copies", "0"), "at least 1"),
        (("find", SORTING, "-s", "DOWNLOAD_DELAY"), "NAME=VALUE"),
        (("find", "pase-data/report.csv"), "copy it elsewhere"),
        (("attach", "lichen", "a.pdf"), "Is it 'lichens'?"),
        (("attach", "moons", "a.pdf"), "cannot be read"),
        (("attach", "moons", "a.pdf", "--dir", "elsewhere"), "no results"),
    ],
)
def test_bad_input_gets_one_line_and_no_request(web, folder, arguments, message):
    web.seen.clear()
    run = pase(web, folder, *arguments)
    assert (run.returncode, message in run.stderr, run.stderr.count("\n"), web.seen) == (2, True, 1, [])


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_one_title_on_a_terminal_gets_a_progress_bar_and_a_table(web, tmp_path):
    screen, terminal = os.openpty()
    options = {"cwd": tmp_path, "env": environment(web) | {"TERM": "xterm"}, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([PASE, "find", SORTING, *QUICK], **options) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while data := reader.read(4096):
                shown += data
    assert process.returncode == 0
    assert (
        b"1 left" in shown
        and b"papers/Sorting-Networks" in shown
        and b"report.html" in shown
        and b'"status"' not in shown
    )


def test_locate_can_be_called_more_than_once(web, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", environment(web))
    options = {"folder": tmp_path, "seeds": [HOME], "settings": {"PASE_SOURCES": "none", "DOWNLOAD_DELAY": 0}}
    assert [result["status"] for result in locate(["Lichens", "Abstract", SORTING], **options)] == [
        "not_found",
        "not_found",
        "found",
    ]
    (result,) = locate(SORTING, **options)
    assert Path(result["file"]).read_bytes() == ROUTES["ada.test/s.pdf"]
    with pytest.raises(InputError, match="does not exist"):
        locate(tmp_path / "missing.ris", **options)
