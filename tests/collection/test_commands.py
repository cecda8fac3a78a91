"""What the folder remembers, as users meet it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from demo.documents import paper
from tests.support.commands import HOME, Commands
from tests.support.crawling import clean_environment, record
from tests.support.fleet import wait_until
from tests.support.library import serving
from tests.support.web import Web

SORTING, LICHENS = "Sorting Networks for Sparse Inputs", "A Field Guide to Coastal Lichens"


@pytest.fixture
def user(tmp_path):
    with Web({"ada.test/": f'<li>{SORTING} <a href="s.pdf">pdf</a>', "ada.test/s.pdf": paper(SORTING)}) as web:
        (tmp_path / "lichens.pdf").write_bytes(paper(LICHENS))
        yield Commands(tmp_path, web)


def find(user, *records, name="refs.txt"):
    (path := user.root / name).parent.mkdir(exist_ok=True)
    path.write_text("\n".join(records))
    user.web.seen.clear()
    return {result["id"]: result for result in user.find(name, "data", code=None)}


def test_an_attached_copy_follows_its_record_through_corrections_and_is_checked_against_each(user):
    find(user, record("l", LICHENS.replace("Coastal", "Caostal"), year=2019))
    user.pase("attach", "l", "lichens.pdf", "--dir=data")
    mended = find(user, record("l", LICHENS, year=2020, url=HOME))["l"]
    assert (mended["status"], mended["title"], mended["cited"]["year"], user.web.seen) == ("found", LICHENS, 2020, [])
    assert Path(mended["file"]).read_bytes() == paper(LICHENS)
    doubtful = find(user, record("l", LICHENS, author="Bo Sample", year=2020))["l"]
    assert (doubtful["status"], doubtful["file"], user.web.places()) == ("unverified", mended["file"], ["ada.test/"])
    assert find(user, record("l", LICHENS.replace("Coastal", "Alpine"), year=2020))["l"]["status"] == "not_found"
    assert find(user, record("l", LICHENS, year=2020, url=HOME))["l"] == mended


def test_a_found_copy_is_not_passed_on_to_a_record_that_now_names_another_paper(user):
    assert find(user, record("s", SORTING))["s"]["status"] == "found"
    assert find(user, record("s", SORTING.replace("Sparse", "Dense")))["s"]["status"] == "not_found"
    assert find(user, record("chapter", SORTING, doi="10.1000/book"))["chapter"]["status"] == "found"
    assert find(user, record("book", author="", doi="10.1000/book"), name="other.txt")["book"]["file"] is None


def test_two_files_of_one_name_both_keep_their_linked_copies(user):
    find(user, record("s", SORTING), name="thesis/refs.txt")
    first = (user.root / "data/refs-linked.ris").read_bytes()
    (user.root / "grant").mkdir()
    (user.root / "grant/refs.txt").write_text(record("l", LICHENS))
    told = [user.pase("find", "grant/refs.txt", "--dir=data", code=3).stderr for _ in range(2)]
    (kept,) = user.root.glob("data/earlier-results/*-refs-linked.ris")
    assert kept.read_bytes() == first and LICHENS in (user.root / "data/refs-linked.ris").read_text()
    assert str(kept) in told[0] and "thesis" in told[0] and "thesis" not in told[1]


def test_a_site_that_bars_programs_is_not_tried_on_every_run(user):
    barred = record("b", LICHENS, url="https://pmc.ncbi.nlm.nih.gov/articles/PMC77/")
    assert find(user, barred)["b"]["reason"]["code"] == "for_people_only" and user.web.seen
    assert find(user, barred)["b"]["reason"]["code"] == "for_people_only" and not user.web.seen
    user.find("refs.txt", "data", "--retry=not_found")
    assert user.web.seen


def test_the_advice_for_a_damaged_journal_loses_no_find(user):
    records = (record("s", SORTING, url=HOME), record("l", LICHENS, url=HOME))
    find(user, *records)
    user.pase("attach", "l", "lichens.pdf", "--dir=data")
    with (journal := user.root / "data/journal.sqlite").open("r+b") as file:
        file.seek(3 * 4096)
        file.write(bytes(4096))
    refusal = user.pase("find", "refs.txt", "--dir=data", code=2).stderr
    assert refusal.count("\n") == 1 and "move it away" in refusal
    journal.rename(user.root / "damaged")
    user.web.routes.clear()
    assert [result["status"] for result in find(user, *records).values()] == ["found", "found"]


def test_a_reader_that_leaves_early_costs_no_report(user):
    (user.root / "refs.txt").write_text(record("s", SORTING, url=HOME))
    command = [user.programs / "pase", "find", "refs.txt", "--sources=none", "-sDOWNLOAD_DELAY=0"]
    environment = clean_environment() | {"http_proxy": f"http://{user.web.address}"}
    reading, writing = os.pipe()
    os.close(reading)
    code = subprocess.call(command, cwd=user.root, env=environment, stdout=writing, stderr=writing, timeout=60)
    os.close(writing)
    assert code == 0 and SORTING in (user.root / "pase-data/report.html").read_text()
    assert "L1  - " in (user.root / "pase-data/refs-linked.ris").read_text()


def test_the_server_and_the_command_line_know_each_others_finds(user):
    find(user, record("s", SORTING, author=""))
    user.web.routes["ada.test/l.pdf"], wanted = paper(LICHENS), record("l", LICHENS, url=f"{HOME}l.pdf")
    user.web.seen.clear()
    with serving(user.root / "data", user.web, "-sDOWNLOAD_DELAY=0") as client:
        started = client.post("/api/locate", json={"citations": f"{record('s', SORTING, author='')}\n{wanted}"})
        wait_until(lambda: client.get(started.headers["Location"]).json()["state"] == "done")
        assert all(result["work"] for result in client.get(started.headers["Location"]).json()["results"])
    assert user.web.places() == ["ada.test/l.pdf"]
    (report,) = user.root.glob("data/searches/*/results.jsonl")
    assert all(Path(json.loads(line)["file"]).is_file() for line in report.read_text().splitlines())
    assert find(user, wanted)["l"]["status"] == "found" and not user.web.seen
