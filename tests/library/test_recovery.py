"""A damaged library gets one sentence, and the command that it names restores the library."""

import json
import random
import re
import shlex
import shutil
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from copy import deepcopy
from functools import partial
from hashlib import sha256
from pathlib import Path

import pytest
import requests
from click.testing import CliRunner
from uvicorn import Config, Server

from demo import papers
from demo.documents import slides
from pase_crawler.cli import main
from pase_crawler.extraction.batch import Extractor
from pase_crawler.library.adding.documents import replace_claim
from pase_crawler.library.storage import notes
from pase_crawler.library.storage.database import all_notes, explained, open_library
from pase_crawler.library.storage.salvage import salvaged_notes
from pase_crawler.model.citation import Citation
from pase_crawler.web import api
from pase_crawler.web.app import create_app, listen
from pase_crawler.web.guard import Access
from pase_crawler.web.site import Keeper
from tests.support.library import Client, add, prose, reference, sql
from tests.support.sample_library import FIND

PAGE = 4096
TRUSTED = [
    {"title": each.title, "authors": authors, "venue": "Trusted Journal of Sample Studies"}
    for each, authors in ((papers.MANNERS, ["Cleo Placeholder"]), (papers.CRAWLING, ["Ada Example"]))
]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def follow(advice):
    return run(*shlex.split(re.search("`pase (.*?)`", advice)[1]))


def contents(folder):
    """Without the ids, which a rebuild gives anew."""
    dump = run("export", "--format=jsonl", "--dir", folder)
    assert dump.exit_code == 0, dump.stderr
    return {
        version["sha256"]: [work["title"], work["venue"], work["cited_by"]]
        + [version[name] for name in ("file", "kind", "added", "claims", "finds", "text")]
        for work in map(json.loads, dump.stdout.splitlines())
        for version in work["versions"]
    }


def zero_page(path, number):
    with path.open("r+b") as file:
        file.seek(number * PAGE)
        file.write(bytes(PAGE))


def forget_notes(folder):
    """Leaves the folder as the releases without notes wrote it."""
    shutil.rmtree(folder / notes.NOTES_FOLDER)


@pytest.fixture(scope="module", autouse=True)
def extract_each_file_once():
    extract, known = Extractor.extract_file, {}

    def remembered(extractor, path):
        if (data := path.read_bytes()) not in known:
            known[data] = extract(extractor, path)
        return deepcopy(known[data])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Extractor, "extract_file", remembered)
        yield


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A crawl's paper, two of the user's and their slides. One of each origin is corrected; the user's are deleted."""
    own, folder = tmp_path_factory.mktemp("own"), tmp_path_factory.mktemp("library")
    (folder / "papers").mkdir()
    (folder / "papers/c.pdf").write_bytes(crawled := papers.CRAWLING.pdf())
    copy = FIND | {"file": "papers/c.pdf", "sha256": sha256(crawled).hexdigest()}
    result = {"id": "1", "status": "found", "title": papers.CRAWLING.title, "copies": [copy]}
    (folder / "results.jsonl").write_text(json.dumps(result) + "\n")
    for name, body in {"m": papers.MANNERS.pdf(), "e": papers.ENTRIES.pdf(), "s": slides("A Talk on Tides")}.items():
        (own / f"{name}.pdf").write_bytes(body)
    (own / "trusted.jsonl").write_text("\n".join(map(json.dumps, TRUSTED)))
    run("ingest", "--dir", folder)
    done = run("ingest", own, "--any-kind", "--metadata", own / "trusted.jsonl", "--dir", folder)
    assert "corrected 2 documents" in done.stderr and "has 4 papers" in done.stderr
    shutil.rmtree(own)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "my library")


DAMAGES = {
    "header": partial(zero_page, number=0),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: 9 * PAGE + 5]),
    "emptied": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(random.Random(0).randbytes(20 * PAGE)),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("is_older", [False, True])
def test_the_advice_restores_everything(original, folder, damage, is_older):
    if is_older:
        forget_notes(folder)
        assert run("search", "--dir", folder).exit_code == 0
    DAMAGES[damage](folder / "library.sqlite")
    refused = run("search", "--dir", folder)
    assert refused.exit_code == 2 and refused.stderr.count("\n") == 1
    assert follow(refused.stderr).exit_code == 0
    assert contents(folder) == contents(original)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_library_that_was_damaged_before_it_had_notes_gets_its_papers_back(original, folder, damage):
    forget_notes(folder)
    DAMAGES[damage](folder / "library.sqlite")
    rebuilt = follow(run("search", "--dir", folder).stderr)
    assert rebuilt.exit_code == 0 and contents(folder).keys() == contents(original).keys()
    assert rebuilt.stderr.count("give any --metadata") == (0 if damage == "header" else 4)
    assert (contents(folder) == contents(original)) == (damage == "header")


def test_a_plain_ingest_restores_a_library_that_was_moved_away(original, folder):
    (folder / "library.sqlite").rename(folder / "away")
    assert run("ingest", "--dir", folder).exit_code == 0
    assert contents(folder) == contents(original)


def test_a_paper_without_its_file_is_named_until_another_copy_brings_it_back(original, folder, tmp_path):
    [file] = [fields[3] for fields in contents(folder).values() if fields[0] == papers.MANNERS.title]
    elsewhere = shutil.move(folder / file, tmp_path / "m.pdf")
    rebuilt = run("ingest", "--rebuild", "--dir", folder)
    assert rebuilt.exit_code == 1 and f'"{papers.MANNERS.title}" was not restored' in rebuilt.stderr
    assert "3 added, 1 failed" in rebuilt.stderr and run("ingest", "--dir", folder).exit_code == 1
    assert run("ingest", elsewhere, "--dir", folder).exit_code == 0
    assert contents(folder) == contents(original) and run("ingest", "--dir", folder).exit_code == 0


def test_a_paper_is_forgotten_with_its_file_and_its_note(folder):
    next(notes.copies(folder)).unlink()
    Path(re.search("or delete (.*json)", run("ingest", "--rebuild", "--dir", folder).stderr)[1]).unlink()
    assert run("ingest", "--dir", folder).exit_code == 0 and len(contents(folder)) == 3


def test_damaged_notes_are_mended_from_the_library_and_newer_ones_are_refused(original, folder):
    for note in (written := list((folder / notes.NOTES_FOLDER).glob("*.json"))):
        note.write_bytes(b"")
    assert run("ingest", "--rebuild", "--dir", folder).exit_code == 0 and contents(folder) == contents(original)
    written[0].write_text('{"format": 2}')
    assert "newer PaSE" in run("ingest", "--rebuild", "--dir", folder).stderr
    assert contents(folder) == contents(original)


def test_rows_of_every_length_are_salvaged_without_the_schema_or_the_root(sqlite_database, tmp_path):
    database = sqlite_database
    for number in range(40):
        add(database, f"Paper {number}", abstract=prose(number, 17 * number))
    for number, (file,) in enumerate(sql(database, "SELECT sha256 FROM files")):
        replace_claim(database, file, "metadata_file", Citation(title=f"Paper {number}", venue="é" * 150 * number))
    expected = sorted(all_notes(database), key=lambda note: note.sha256)
    [(root,)] = sql(database, "SELECT rootpage FROM sqlite_schema WHERE name = 'files'")
    database.close()
    for number in (0, root - 1):
        zero_page(tmp_path / "library.sqlite", number)
    assert sorted(salvaged_notes(tmp_path / "library.sqlite"), key=lambda note: note.sha256) == expected


def test_a_bad_option_stops_a_rebuild_before_it_empties_the_library(original, folder):
    assert run("ingest", "--rebuild", "--workers=0", "--dir", folder).exit_code == 2
    assert contents(folder) == contents(original)


def test_a_bug_is_not_taken_for_damage(folder):
    with pytest.raises(KeyError), explained(folder):
        raise KeyError


@contextmanager
def served(folder):
    server = Server(Config(create_app(folder, Access(), [], Keeper()), log_config=None))
    with listen("127.0.0.1", 0) as listener, Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            client.headers["Connection"] = "close"  # A kept connection waits for delayed acknowledgements.
            yield client
        finally:
            server.should_exit = True
            thread.join()


def with_long_values(folder):
    """They go on in pages of their own, where SQLite notices no damage."""
    with closing(open_library(folder)) as database:
        long = prose("long", 1500)
        cited = [reference(papers.MANNERS.title, "Cleo Placeholder", context=long)]
        table = {"number": "1", "caption": "Robots", "text": long}
        return add(database, "Long Robots", "Ada Example", abstract=long, references=cited, tables=[table])


@pytest.mark.slow
def test_any_zeroed_page_gets_an_answer_or_one_sentence(folder, tmp_path, caplog):
    work = with_long_values(folder)
    (new := tmp_path / "new.pdf").write_bytes(papers.PROOF.pdf())
    (trusted := tmp_path / "trusted.jsonl").write_text(json.dumps(TRUSTED[0] | {"year": 1999}))
    commands = [["search", "robots", "--author=Example"], ["search", "robots", "--within=tables"]]
    commands += [["export", "--format=jsonl"], ["ingest"], ["ingest", new, "--metadata", trusted]]
    routes = ["/", "/?q=robots", "/papers/1", f"/papers/{work}", "/authors?q=robots", "/authors/1", "/missing"]
    routes += ["/documents/1", "/api/export?format=jsonl", "/oai?verb=ListRecords&metadataPrefix=oai_dc"]
    path, refusals = folder / "library.sqlite", set()
    whole = path.read_bytes()
    with served(folder) as client:
        for number in range(len(whole) // PAGE):
            path.write_bytes(whole)
            zero_page(path, number)
            for route in routes:
                if (reply := client.get(route)).status_code != 200:
                    assert reply.status_code == 503 and "pase ingest --rebuild" in reply.text, (number, route)
                    refusals.add(route)
            for command in commands:
                if (done := run(*command, "--dir", folder)).exit_code == 2:
                    assert re.fullmatch(r".* is damaged; run `pase ingest --rebuild .*\n", done.stderr), number
                    refusals.add(str(command))
    assert len(refusals) == len(routes) + len(commands) and not any(record.exc_info for record in caplog.records)


@pytest.mark.slow
def test_a_rebuild_restores_the_papers_after_any_zeroed_page_of_a_library_without_notes(original, tmp_path):
    expected, uncorrected = contents(original), 0
    for number in range((original / "library.sqlite").stat().st_size // PAGE):
        forget_notes(folder := shutil.copytree(original, tmp_path / str(number)))
        zero_page(folder / "library.sqlite", number)
        rebuilt = run("ingest", "--rebuild", "--dir", folder)
        restored = contents(folder)
        assert rebuilt.exit_code == 0 and restored.keys() == expected.keys()
        assert restored == expected or "give any --metadata" in rebuilt.stderr
        uncorrected += restored != expected
    assert uncorrected <= len(expected)


def test_an_export_that_meets_damage_halfway_is_not_taken_for_whole(folder, monkeypatch, caplog):
    monkeypatch.setattr(api, "_EXPORTED_AHEAD", 1)
    with closing(sqlite3.connect(folder / "library.sqlite")) as database, database:
        database.execute("UPDATE files SET details = '' WHERE document = 4")
    with served(folder) as client, pytest.raises(requests.exceptions.ChunkedEncodingError):
        client.get("/api/export")
    assert "pase ingest --rebuild" in caplog.text and "Traceback" not in caplog.text
