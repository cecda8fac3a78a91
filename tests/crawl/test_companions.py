"""Slides, posters and supplements are fetched, checked and kept beside their paper."""

import csv
import hashlib
import io
import json
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing

import pytest

from demo.documents import paper, supplement
from pase_crawler.search.companions import Companions
from pase_crawler.service.downloads import _with_files_allowed
from tests.support.commands import Commands
from tests.support.crawling import QUICK, crawl, finish, record, start
from tests.support.fleet import wait_until
from tests.support.kinds import talk
from tests.support.library import serving
from tests.support.office import pptx, xlsx, zipped
from tests.support.review import ended
from tests.support.web import Reply, Web, redirect

LICHENS, MOONS, SORTING = "Salt Tolerance of Coastal Lichens", "Tidal Heating of Icy Moons", "Sorting Sparse Inputs"
STEM, ON = "papers/Example-Salt-Tolerance-of-Coastal-Lichens", QUICK | {"PASE_COMPANIONS": 1}
KEPT = {
    "talk.pptx": (pptx([LICHENS, "Ada Example"], ["Results"]), "found", None, "slides.pptx"),
    "si.pdf": (supplement(LICHENS), "found", None, "supplement.pdf"),
    "tables.zip": (xlsx(["Site", "North shore"]), "unverified", "nothing_to_compare", "supplement.xlsx"),
    "data.zip": (zipped({"a.pdf": paper(MOONS)}, zipfile.ZIP_STORED), "unverified", "no_text_layer", "supplement.zip"),
}
NOT_KEPT = {
    "neighbour.pdf": (supplement(MOONS), "not_found", "other_title"),
    "again.pdf": (paper(LICHENS), "not_found", "the_paper"),
    "longer.pdf": (paper(LICHENS, pages=3), "not_found", "the_paper"),
    "login.pdf": ('<title>Log in</title><input type="password">', "not_found", "paywall"),
    "oops.pdf": ('<h1>Oops</h1><a href="terms.pdf">Download PDF</a>', "not_found", "not_a_document"),
    "cut.docx": (pptx([LICHENS])[:200], "not_found", "damaged"),
    "packed.zip": (zipped({"zeros": bytes(21 * 1024**2)}), "not_found", "too_large"),
    "large.zip": (bytes(200_000), "not_found", "too_large"),
    "gone.pdf": (Reply("Gone", 404), "not_found", "dead_link"),
    "busy.pdf": (Reply("Sorry", 500), "incomplete", "server_error"),
    "closed/a.pdf": (supplement(LICHENS), "incomplete", "robots_txt"),
    "film.mp4": (b"film", "not_found", "not_a_document"),
}
LINKS = "".join(f'<a href="{name}">{"slides" if "talk" in name else "supplement"}</a> ' for name in KEPT | NOT_KEPT)
HOME = f"""<ul><li>{LICHENS} <a href="p.pdf">pdf</a> {LINKS} <a href="http://127.0.0.1:PORT/a.pdf">poster</a>
<li>{MOONS} <a href="moons.pdf">pdf</a><li>{SORTING} <a href="viewer">slides</a></ul>"""
ROUTES = {f"ada.test/{name}": row[0] for name, row in (KEPT | NOT_KEPT).items()} | {
    "ada.test/robots.txt": "User-agent: *\nDisallow: /closed/",
    "ada.test/p.pdf": paper(LICHENS),
    "ada.test/terms.pdf": talk("Terms and Conditions of Use"),
    "ada.test/moons.pdf": redirect("http://files.test/m.pdf"),
    "files.test/m.pdf": talk(MOONS),
    "ada.test/viewer": '<meta name="citation_pdf_url" content="http://files.test/s.pdf">',
    "files.test/s.pdf": talk(SORTING),
}
CITATIONS = [record(key, title) for key, title in {"a": LICHENS, "b": MOONS, "c": SORTING, "again": LICHENS}.items()]
SEEDS = {"seeds": "http://ada.test/"}


def entries(result):
    return {one["url"].removeprefix("http://ada.test/"): one for one in result["companions"]}


def outcome(entry):
    return entry["status"], entry["reason"] and entry["reason"]["code"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("companions")
    with Web(ROUTES) as web:
        web.routes["ada.test/"] = HOME.replace("127.0.0.1:PORT", web.address)
        run = crawl(folder, web, CITATIONS, SEEDS, ON | {"DOWNLOAD_MAXSIZE": 100_000})
        run.web, run.places = web, web.places()
        yield run


@pytest.mark.parametrize("name", KEPT)
def test_a_companion_is_kept_beside_its_paper_under_its_real_type(run, name):
    data, *expected, ending = KEPT[name]
    entry = entries(run["a"])[name]
    assert (*outcome(entry), entry["path"], entry["page"]) == (*expected, f"{STEM}-{ending}", "http://ada.test/")
    assert (run.folder / entry["path"]).read_bytes() == data and entry["sha256"] == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize("name", NOT_KEPT)
def test_any_other_has_its_reason(run, name):
    entry = entries(run["a"])[name]
    assert (*outcome(entry), entry["path"], entry["sha256"]) == (*NOT_KEPT[name][1:], None, None)


def test_the_rules_of_every_download_hold(run):
    assert outcome(entries(run["a"])[f"http://{run.web.address}/a.pdf"]) == ("not_found", "private_address")
    assert not {"ada.test/closed/a.pdf", "ada.test/film.mp4", f"{run.web.address}/a.pdf"} & set(run.places)
    once = [place for place in run.places if place != "ada.test/busy.pdf"]
    assert len(once) == len(set(once))


def test_the_papers_result_is_its_own(run):
    assert (run.outcome("a"), run["a"]["file"], run["a"]["rejected"]) == (("found", None), f"{STEM}.pdf", [])
    assert run["again"]["companions"] == run["a"]["companions"]
    assert len(list((run.folder / "papers").iterdir())) == 1 + len(KEPT) + 2
    assert "Slides, posters and supplements: 6 kept (2 unverified), 13 not kept." in run.output


def test_a_missed_paper_keeps_its_slides(run):
    for key, title in (("b", MOONS), ("c", SORTING)):
        (entry,) = run[key]["companions"]
        assert (run[key]["status"], run[key]["file"], entry["status"]) == ("not_found", None, "found")
        assert entry["path"] == f"papers/Example-{title.replace(' ', '-')}-slides.pdf"


def test_the_reports_link_them(run):
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert f'<a href="{STEM}-slides.pptx">' in page and "It is not kept: it is the paper itself" in page
    with (run.folder / "report.csv").open(encoding="utf-8-sig", newline="") as table:
        assert str(run.folder / f"{STEM}-slides.pptx") in next(csv.DictReader(table))["companions"]


def test_a_bundle_carries_those_that_are_there(run):
    (lost := run.folder / f"{STEM}-supplement.zip").rename(aside := run.folder / "aside")
    said = Commands(run.folder.parent, run.web).pase("bundle", "all.zip", "--dir=out").stderr
    aside.rename(lost)
    assert "1 paper and 5 companions" in said and f"Left out: {lost.name} is missing." in said
    with zipfile.ZipFile(run.folder.parent / "all.zip") as bundle:
        carried = entries(json.loads(io.BytesIO(bundle.read("results.jsonl")).readline()))
        assert bundle.read(carried["talk.pptx"]["path"]) == KEPT["talk.pptx"][0]
        assert f'href="{STEM}-slides.pptx"' in bundle.read("report.html").decode() and not carried["data.zip"]["path"]


def test_only_a_failure_that_may_pass_is_due_again(run):
    assert [one["url"] for one in Companions([run["a"]], None, {}).due] == ["http://ada.test/busy.pdf"]


def test_later_runs_lose_nothing_and_fetch_what_is_lacking_without_a_search(run, tmp_path):
    shutil.copytree(run.folder, tmp_path / "out")
    (tmp_path / "refs.txt").write_text(CITATIONS[0])
    (lost := tmp_path / f"out/{STEM}-slides.pptx").unlink()
    with Web(ROUTES | {"ada.test/": f'<li>{LICHENS} <a href="p.pdf">pdf</a>'}) as web:

        def find(flag):
            web.seen.clear()
            (result,) = Commands(tmp_path, web).find("refs.txt", "out", "-sPASE_REPORT=0", flag, code=0)
            return web.places(), entries(result)

        places, listed = find("--retry=all")
        assert places == ["ada.test/", "ada.test/p.pdf"]
        assert [outcome(listed[name]) for name in ("si.pdf", "talk.pptx")] == [
            ("found", None),
            ("unverified", "not_checked"),
        ]
        with closing(sqlite3.connect(tmp_path / "out/journal.sqlite")) as journal:
            # As an earlier release left it.
            old = json.dumps([{"kind": "slides", "url": "http://ada.test/talk.pptx"}])
            with journal:
                journal.execute("UPDATE attempts SET result = json_set(result, '$.companions', json(?))", [old])
            places, listed = find("--companions")
            assert (places, listed["talk.pptx"]["path"]) == (["ada.test/talk.pptx"], str(lost)) and lost.exists()
            assert lost.name in journal.execute("SELECT result FROM attempts ORDER BY id DESC").fetchone()[0]


def test_a_stop_during_the_companions_keeps_the_paper(tmp_path):
    home = f'<li>{LICHENS} <a href="p.pdf">pdf</a> <a href="talk.pptx">slides</a> <a href="slow.pdf">poster</a>'
    with Web(ROUTES | {"ada.test/": home}) as web:
        web.routes["ada.test/slow.pdf"] = lambda _: web.closing.wait(30) and ""
        process = start(tmp_path, web, CITATIONS[:1], SEEDS, ON | {"DOWNLOAD_TIMEOUT": 3})
        wait_until(lambda: web.places("ada.test/slow.pdf"))
        process.send_signal(signal.SIGINT)
        stopped = finish(tmp_path, process)
    assert stopped.outcome("a") == ("found", None)
    assert list(map(outcome, stopped["a"]["companions"])) == [("found", None), ("incomplete", "interrupted")]


def test_a_download_has_no_file_that_the_server_may_not_hand_out(run):
    allowed = entries(run["a"])["si.pdf"]
    left = _with_files_allowed(run["a"], lambda sha256: sha256 == allowed["sha256"])
    assert [one for one in left["companions"] if one["path"] or one["sha256"]] == [allowed]


def test_the_server_keeps_serves_and_searches_them_and_names_no_path(tmp_path):
    deck = pptx([LICHENS, "Ada Example"], ["The zebra rule"])
    links = '<a href="p.pdf">pdf</a> <a href="talk.pptx">slides</a> <a href="neighbour.pdf">supplement</a>'
    routes = ROUTES | {"ada.test/": f"<ul><li>{LICHENS} {links}</ul>", "ada.test/talk.pptx": deck}
    with Web(routes) as web, serving(tmp_path, web, "--companions", "-sDOWNLOAD_DELAY=0") as client:
        started = client.post("/api/locate", json={"citations": [LICHENS], "seeds": [SEEDS["seeds"]]})
        [result] = ended(client, started.headers["Location"])["results"]
        address = entries(result)["talk.pptx"]["path"]
        assert client.get(address).content == deck and address in client.get(f"/find/{started.json()['id']}").text
        [hit] = client.get("/api/search?q=zebra").json()["hits"]
        assert client.get(f"/companions/{hit['part']['id']}").content == deck
        assert [one["kind"] for one in client.get(f"/api/records/{hit['id']}").json()["companions"]] == ["slides"]
