"""A review: several exports as one list, the files that the user has, and the copies that they get by hand."""

import csv
import json
import signal
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from parsel import Selector

from demo.documents import paper
from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.cli import main
from tests.support.commands import HOME, Commands, json_lines
from tests.support.crawling import clean_environment
from tests.support.fleet import wait_until
from tests.support.library import serving
from tests.support.processes import Process
from tests.support.web import AUTHORITY, Web

SORTING, LICHENS = "Sorting Networks for Sparse Inputs", "A Field Guide to Coastal Lichens"
MOONS, DUNES = "Tidal Heating of Icy Moons", "Wind and the Slow March of Coastal Dunes"
REEFS, HOSTILE = "Coral Reefs under Repeated Summer Heat", '=Cats & "dogs" a<script?cc=x@y.test'
RIS = f"""TY  - JOUR
ID  - 1
TI  - {SORTING}
AU  - Example, Ada
PY  - 2020
KW  - sorting
ER  -
TY  - CONF
ID  - 2
TI  - {LICHENS}
AU  - Example, Ada
PY  - 2019
DO  - 10.1000/lichens
ER  -
TY  - JOUR
ID  - 3
AU  - Example, Ada
ER  -
"""
NBIB = f"""PMID- 11
TI  - {SORTING.lower()}.
FAU - Example, Ada
DP  - 2020 Mar
AB  - How to sort what is mostly not there.

PMID- 12
TI  - {MOONS}.
FAU - Example, Ada
DP  - 2018
"""
CSV = f"ID,Title,Authors,Year\n1,{LICHENS.upper()},Example A.,2019\n2,{MOONS},Example A.,2018\n"
LATER = [{"id": "1", "title": SORTING, "year": 2020}, {"id": "d", "title": DUNES}, {"id": "h", "title": HOSTILE}]


def in_process(*arguments, code=0):
    run = CliRunner().invoke(main, list(map(str, arguments)))
    assert run.exit_code == code, (run.output, run.exception)
    return run


def read_back(path):
    return parse_bibliography(path.read_bytes(), path.name).records


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    """Three exports, and then a fourth."""
    routes = {"ada.test/": f'<li>{SORTING} <a href="s.pdf">pdf</a>', "ada.test/s.pdf": paper(SORTING)}
    with Web(routes | {"doi.org/10.1000/lichens": "Nothing to download."}) as web:
        user = Commands(root := tmp_path_factory.mktemp("review"), web, environment={"SSL_CERT_FILE": "ca.pem"})
        AUTHORITY.cert_pem.write_to_path(root / "ca.pem")
        later = "".join(json.dumps(one | {"authors": ["Ada Example"]}) + "\n" for one in LATER)
        for name, text in {"a.ris": RIS, "b.nbib": NBIB, "c.csv": CSV, "0.jsonl": later}.items():
            (root / name).write_text(text)
        flags = ("--dir=data", f"--seed={HOME}", "-sDOWNLOAD_DELAY=0", "-sPASE_EZPROXY=https://proxy.uni.test")
        user.first = user.pase("find", "a.ris", "b.nbib", "c.csv", *flags, code=3)
        user.first_numbers = table(root / "data/prisma.csv")
        assert not (root / "data/combined-new.ris").exists()
        web.seen.clear()
        user.second = user.pase("find", "0.jsonl", "a.ris", "b.nbib", "c.csv", *flags, code=3)
        yield user


def test_several_exports_are_counted_as_works(review):
    results = json_lines(review.first.stdout)
    assert [(one["id"], one["from_file"], one["same_as"], one["status"]) for one in results] == [
        ("1", "a.ris", None, "found"),
        ("2", "a.ris", None, "not_found"),
        ("3", "a.ris", None, "invalid"),
        ("11", "b.nbib", "1", "found"),
        ("12", "b.nbib", None, "not_found"),
        ("1-2", "c.csv", "2", "not_found"),
        ("2-2", "c.csv", "12", "not_found"),
    ]
    assert [tuple(line.values()) for line in review.first_numbers] == [
        ("Records identified", "", "7"),
        ("Records identified", "a.ris", "3"),
        ("Records identified", "b.nbib", "2"),
        ("Records identified", "c.csv", "2"),
        ("Unreadable records", "", "1"),
        ("Duplicates removed", "", "3"),
        ("Reports sought", "", "3"),
        ("Reports retrieved", "", "1"),
        ("Reports not retrieved", "", "2"),
        ("Reports not retrieved", "no copy at the places tried", "2"),
    ]
    assert "Duplicates removed" in review.first.stderr


def test_the_linked_file_has_each_work_once_with_all_that_its_records_say(review):
    linked = review.root / "data/combined-linked.ris"
    records, first = read_back(linked), linked.read_text().partition("ER  -")[0]
    assert [record.id for record in records] == ["1", "2", "3", "12", "d", "h"]
    assert (records[0].abstract, records[0].pmid) == ("How to sort what is mostly not there.", "11")
    assert all(part in first for part in ("KW  - sorting", "From a.ris; b.nbib; 0.jsonl", "Sparse-Inputs.pdf"))
    assert "TY  - CONF\nID  - 2" in linked.read_text()


def test_a_later_search_shows_what_is_new_and_changes_no_id(review):
    before, after = (json_lines(run.stdout) for run in (review.first, review.second))
    assert after[: len(before)] == before and [one["id"] for one in after[len(before) :]] == ["1-3", "d", "h"]
    assert after[len(before)]["file"] == before[0]["file"] and "ada.test/s.pdf" not in review.web.places()
    assert [record.title for record in read_back(review.root / "data/combined-new.ris")] == [DUNES, HOSTILE]
    assert "Only in 0.jsonl: 2 works" in review.second.stderr


def test_a_miss_has_a_library_link_and_a_request_in_which_text_stays_text(review):
    page = Selector((review.root / "data/report.html").read_text())
    assert page.xpath("//a[.='Open through my library']/@href").getall() == [
        "https://proxy.uni.test/login?url=https://doi.org/10.1000/lichens"
    ]
    drafts = [urlsplit(link) for link in page.css("a[href^=mailto]::attr(href)").getall()]
    assert len(drafts) == 4 and len(page.css("article")) == 6 and not page.css("script")
    fields = parse_qs(drafts[-1].query)
    assert (drafts[-1].path, set(fields)) == ("", {"subject", "body"}) and "?cc=x@y.test" in fields["body"][0]
    assert not [place for place in review.web.places() if "uni.test" in place]


def test_dedupe_counts_as_find_does(review, monkeypatch):
    monkeypatch.chdir(review.root)
    run = in_process("dedupe", "a.ris", "b.nbib", "c.csv", "--output=once.ris", code=1)
    lines = json_lines(run.stdout)
    assert [(one["from_file"][0], one["cluster"]) for one in lines] == list(zip("aaabbcc", (0, 1, 2, 0, 3, 1, 3), strict=True))  # fmt: skip
    assert [record.id for record in read_back(review.root / "once.ris")] == ["1", "2", "3", "12"]
    assert "a.ris, line 15" in run.stderr and "Duplicates removed       3" in run.stderr
    assert "one of the inputs" in in_process("dedupe", "a.ris", "-o", "./a.ris", code=2).stderr


def test_a_folder_is_placed_by_content_and_then_watched(review, monkeypatch):
    monkeypatch.chdir(review.root)
    (downloads := review.root / "downloads/deeper").mkdir(parents=True)
    files = {"1-s2.0.pdf": paper(LICHENS), "mine.pdf": paper(SORTING), "other.pdf": paper(REEFS), "page.pdf": b"<html>"}
    for name, body in (files | {"sequel.pdf": paper(f"{MOONS}: Part II")}).items():
        (downloads / name).write_bytes(body)
    run = in_process("attach", "downloads", "--dir=data", code=1)
    assert {Path(one["path"]).name: (one["action"], one["id"]) for one in json_lines(run.stdout)} == {
        "1-s2.0.pdf": ("placed", "2"),
        "mine.pdf": ("held", "1"),
        "other.pdf": ("unplaced", None),
        "page.pdf": ("unplaced", None),
        "sequel.pdf": ("unplaced", "12"),
    }
    assert "3 works still without a copy" in run.stderr

    def found():
        return {row["id"] for row in table(review.root / "data/report.csv") if row["status"] == "found"}

    assert found() == {"1", "11", "1-3", "2", "1-2"}
    watch = Process("pase", "attach", ".", "--watch", "--dir=data", env=clean_environment())
    try:
        wait_until(lambda: "Watching" in watch.output()[1])
        (downloads / "new.pdf").write_bytes(paper(MOONS))
        wait_until(lambda: "12" in found())
    finally:
        watch.send_signal(signal.SIGINT)
    assert watch.wait(60) == 0 and "2-2" in found()


def test_a_doi_or_a_title_will_do_for_an_id(review, monkeypatch):
    monkeypatch.chdir(review.root)
    for wanted, title, key in (("https://doi.org/10.1000/LICHENS", LICHENS, "2"), (DUNES.lower(), DUNES, "d")):
        Path("one.pdf").write_bytes(paper(title))
        assert in_process("attach", wanted, "one.pdf", "--dir=data").stdout.startswith(f"{key}: found")


@pytest.fixture
def user(tmp_path):
    with Web({"ada.test/": "Nothing here."}) as web:
        yield Commands(tmp_path, web)


def entry(key, title, **fields):
    return f"@article{{{key}, title={{{title}}}, author={{Ada Example}}, {', '.join(f'{name}={{{value}}}' for name, value in fields.items())}}}\n"


def test_linked_files_and_the_librarys_are_verified_and_used_with_no_request(user):
    (files := user.root / "export/files").mkdir(parents=True)
    for name, title in {"a b": SORTING, "wrong": REEFS, "held": MOONS}.items():
        (files / f"{name}.pdf").write_bytes(paper(title))
    user.pase("ingest", "export/files/held.pdf", "--dir=data")
    linking = entry("s", SORTING, file="Full Text:files/a b.pdf:application/pdf", url=HOME)
    others = entry("m", MOONS, url=HOME) + entry("l", LICHENS, file=":files/wrong.pdf:PDF;:files/gone.pdf:PDF")
    (user.root / "export/refs.bib").write_text(linking + others)
    results = json_lines(user.pase("find", "export/refs.bib", "--dir=data", code=3).stdout)
    assert [[copy["trail"]["source"] for copy in one["copies"]] for one in results] == [
        ["linked_file"],
        ["library"],
        [],
    ]
    assert Path(results[0]["file"]).read_bytes() == paper(SORTING) and not user.web.seen
    assert f'wrong.pdf, but its title is "{REEFS}"' in results[2]["reason"]["message"]

    submitted = entry("s", SORTING, file=files / "a b.pdf")
    with serving(user.root / "served", user.web) as client:
        started = client.post("/api/locate", json={"citations": submitted})
        wait_until(lambda: client.get(started.headers["Location"]).json()["state"] == "done")
        assert client.get(started.headers["Location"]).json()["results"][0]["reason"]["code"] == "no_leads"


def test_an_accepted_file_is_found_and_a_rejected_one_is_not_offered_again(user, monkeypatch):
    monkeypatch.chdir(user.root)
    user.web.routes |= {"ada.test/s.pdf": paper(SORTING), "ada.test/l.pdf": paper(LICHENS)}
    Path("refs.bib").write_text(entry("s", SORTING, url=f"{HOME}s.pdf") + entry("l", LICHENS, url=f"{HOME}l.pdf"))
    assert {one["status"] for one in user.find("refs.bib", "data", "--no-verify")} == {"unverified"}
    assert in_process("attach", "s", "--accept", "--dir=data").stdout.startswith("s: found, saved as papers/Ex")
    assert in_process("attach", "l", "--reject", "--dir=data").stdout == "l: not_found\n"
    assert "no unverified copy" in in_process("attach", "s", "--reject", "--dir=data", code=2).stderr
    Path("later.bib").write_text(entry("m", MOONS))
    accepted, rejected, _ = user.find("later.bib", "data", "--add", "--retry=all")
    assert (accepted["status"], accepted["url"], accepted["copies"][0]["evidence"]["accepted"]) == ("found", f"{HOME}s.pdf", True)  # fmt: skip
    assert (rejected["status"], rejected["reason"]["code"]) == ("not_found", "rejected_by_user")
