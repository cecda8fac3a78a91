"""The collection's file: who is who after a correction, earlier versions, damage, and readers."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import asdict, replace

import pytest

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.identity import citation_key
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection, saved_lines
from pase_crawler.collection.retry import Attempt, Effort
from pase_crawler.collection.store import MIGRATIONS
from pase_crawler.crawl.tasks import CitationTask
from pase_crawler.errors import InputError
from pase_crawler.fleet.planning import ListedJobs
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.result import Status, for_record
from pase_crawler.search.findings import Outcome

CITED = Citation("a", "Sorting Networks for Sparse Inputs", (Name("Ada", "Example"),), 2020, urls=("http://a.test/",))
MINE, OTHER = (CitationList(f"/{place}/refs.bib", (Input("refs.bib", b""),)) for place in ("mine", "other"))


def attached(record):
    copy = {"file": "papers/a.pdf", "sha256": "0", "trail": {"source": "attached"}}
    return for_record(Outcome(record, Status.FOUND).as_result(), record, None) | {
        "file": copy["file"],
        "copies": [copy],
    }


def fill(folder, *records):
    with closing(open_collection(folder)) as collection:
        collection.begin(MINE, list(records))
        for record in records:
            attempt = Attempt(attached(record))
            collection.answer(MINE, attempt.result, attempt, attempt)


def recalled(folder, record, listed=MINE):
    with closing(open_collection(folder)) as collection:
        collection.begin(listed, [record])
        return collection.standing(listed, record.id)


@pytest.mark.parametrize(
    ("changes", "listed", "is_same"),
    [
        ({"year": 2021}, MINE, True),
        ({"title": "Sorting Networks for Very Sparse Inputs"}, MINE, True),
        ({"id": "b", "title": "Sorting Netwroks for Sparse Inputs"}, MINE, True),
        ({"id": "b", "authors": (Name("Ada", "Sample"),)}, MINE, True),
        ({"id": "b", "doi": "10.1000/a", "venue": "Sample Letters"}, OTHER, True),
        ({"title": "Tidal Heating of Icy Moons"}, MINE, False),
        ({"id": "b", "title": "Sorting Networks for Dense Inputs"}, MINE, False),
        ({"year": 2021}, OTHER, False),
        ({"title": "Sorting Networks for Dense Inputs"}, OTHER, False),
        ({"authors": (Name("Ada", "Sample"),)}, OTHER, False),
    ],
)
def test_a_corrected_record_is_the_same_citation_and_another_work_is_not(tmp_path, changes, listed, is_same):
    fill(Folder(tmp_path), CITED)
    attempt = recalled(Folder(tmp_path), replace(CITED, **changes), listed)
    assert (attempt and attempt.is_inherited) == (is_same or None)
    assert not recalled(Folder(tmp_path), CITED).is_inherited


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_journal_opens_whole_although_its_names_were_divided_otherwise(tmp_path, version):
    folder, then = Folder(tmp_path), replace(CITED, authors=(Name("LI", "Wei"),))
    with closing(sqlite3.connect(folder.journal_path)) as journal, journal:
        journal.executescript(f"{';'.join(MIGRATIONS[:version])}; PRAGMA user_version = {version}")
        effort = '{"verify": true, "download": true, "copies": 2, "reach": "r"}'
        journal.execute("INSERT INTO results VALUES (?, 5, ?, ?, '{}')", (citation_key(then), json.dumps(attached(then)), effort))  # fmt: skip
    for _ in range(2):
        attempt = recalled(folder, replace(CITED, authors=(Name("Wei", "LI"),)))
        assert asdict(attempt) == asdict(Attempt(attached(then), Effort(copies=2, reach="r"), 5))


def test_a_newer_journal_is_refused(tmp_path):
    with closing(sqlite3.connect(Folder(tmp_path).journal_path)) as journal:
        journal.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    with pytest.raises(InputError, match="newer PaSE"):
        open_collection(Folder(tmp_path))


def test_any_zeroed_page_gives_one_sentence_or_does_no_harm(tmp_path):
    folder, records = (
        Folder(tmp_path),
        [replace(CITED, id=str(n), title=f"Work {n} " * (5 + n * 30)) for n in range(20)],
    )
    fill(folder, *records)
    whole, expected, named = folder.journal_path.read_bytes(), list(map(attached, records)), 0
    for start in range(0, len(whole), 4096):
        folder.journal_path.write_bytes(damaged := whole[:start] + bytes(4096) + whole[start + 4096 :])
        try:
            with closing(open_collection(folder)) as collection:
                collection.check()
                assert collection.results(MINE.origin) == collection.saved_lines() == expected
        except InputError as error:
            assert "damaged: move it away" in str(error)
            named += 1
        assert folder.journal_path.read_bytes() == damaged
        with suppress(InputError):
            recalled(folder, CITED)
    assert named > 50


def test_a_reader_does_not_wait_for_a_run_that_is_writing(tmp_path):
    fill(folder := Folder(tmp_path), CITED)
    with closing(folder.lock()), closing(open_collection(folder)) as writer, writer.transaction():
        writer.begin(MINE, [])
        assert [line["id"] for line in saved_lines(folder)] == ["a"]
        with closing(open_collection(folder)) as reader:
            assert len(reader.results(MINE.origin)) == 1


def test_another_version_with_a_doi_of_its_own_is_no_correction(tmp_path):
    fill(Folder(tmp_path), replace(CITED, doi="10.1000/conference"))
    assert recalled(Folder(tmp_path), replace(CITED, id="b", doi="10.1000/journal")) is None


def test_a_miss_does_not_replace_a_copy_that_was_attached_during_the_search(tmp_path):
    with closing(open_collection(folder := Folder(tmp_path))) as searching:
        searching.begin(OTHER, [CITED])
        fill(folder, CITED)
        miss = Attempt(for_record(Outcome(CITED, Status.NOT_FOUND).as_result(), CITED, None))
        searching.answer(OTHER, miss.result, miss, miss)
    assert recalled(folder, CITED).result == attached(CITED)


def test_a_strangers_list_neither_gets_nor_decides_other_results(tmp_path):
    fill(folder := Folder(tmp_path), CITED)
    second = replace(CITED, id="b", title="Tidal Heating of Icy Moons")
    with closing(open_collection(folder)) as collection:
        collection.begin(OTHER, [CITED, second], is_apart=True)
        theirs = Attempt(attached(second))
        collection.answer(OTHER, theirs.result, theirs, theirs)
        assert collection.standing(OTHER, "a") is None and collection.standing(OTHER, "b")
    assert recalled(folder, second) is None


def test_a_torn_line_of_an_earlier_run_costs_only_itself(tmp_path):
    (tmp_path / "results.jsonl").write_text(
        f'{{"id\n[]\n{{"file": "x", "copies": []}}\n{json.dumps(attached(CITED))}\n'
    )
    assert recalled(Folder(tmp_path), CITED).result == attached(CITED)


def test_the_first_volume_keeps_what_was_stored_without_one_and_others_get_keys_of_their_own(tmp_path):
    fill(folder := Folder(tmp_path), CITED)
    volumes = [replace(CITED, id=number, volume=number) for number in "12"]
    bare = [Citation(f"p{number}", pmid=number) for number in "12"]
    seen = []
    with closing(open_collection(folder)) as collection:
        for records in (volumes + bare, bare + volumes[::-1]):
            collection.begin(MINE, records)
            seen.append(dict(collection.run("SELECT id, key FROM entries")))
        assert not collection.standing(MINE, "1").is_inherited
    assert seen[0] == seen[1] and seen[0]["1"] == citation_key(CITED) and len(set(seen[0].values())) == 4


def test_queued_volumes_get_keys_of_their_own():
    attempt, key = Attempt(attached(CITED)), citation_key(CITED)
    jobs = ListedJobs([(CitationTask(CITED, key=key, is_listed=True), attempt)])
    first, second = (replace(CITED, volume=number) for number in "12")
    assert [jobs.match(one) for one in (first, second, first)] == [(key, attempt), (f"{key} 2:", None), (key, attempt)]


def test_a_list_is_read_again_in_the_encoding_that_was_given(tmp_path):
    with closing(open_collection(Folder(tmp_path))) as collection:
        collection.put_list(CitationList("/a.txt", (Input("a.txt", "Café".encode("mac-roman"), encoding="mac-roman"),)))
        assert collection.find_list().parse().records[0].title == "Café"


def test_a_journal_of_version_4_keeps_its_lists_with_their_files_and_results(tmp_path):
    data, result = "Café au Lait for Sparse Inputs".encode("mac-roman"), attached(CITED)
    with closing(sqlite3.connect(Folder(tmp_path).journal_path)) as journal, journal:
        journal.executescript(f"{';'.join(MIGRATIONS[:4])}; DROP TABLE results; PRAGMA user_version = 4")
        lists = [
            ("citation.txt", "citation.txt", 1, None, b"A typed title", None),
            ("/mine/a.txt", "a.txt", 2, None, data, "mac-roman"),
            ("0f0f", "upload.ris", 3, '{"id": "0f0f"}', b"An upload", None),
        ]
        journal.executemany("INSERT INTO lists VALUES (?, ?, ?, ?, ?, ?)", lists)
        journal.execute("INSERT INTO entries VALUES ('/mine/a.txt', 'a', 'key', 1, ?)", [json.dumps(result)])
    with closing(open_collection(Folder(tmp_path))) as collection:
        assert collection.run("PRAGMA user_version") == [(len(MIGRATIONS),)]
        own = collection.find_list()
        assert own == CitationList("/mine/a.txt", (Input("a.txt", data, "/mine/a.txt", "mac-roman"),))
        assert own.parse().records[0].title.startswith("Café") and collection.results(own.origin) == [result]
        # Neither an upload nor a typed title has a path, beside which linked files would be looked for.
        assert collection.find_list("0f0f") == CitationList("0f0f", (Input("upload.ris", b"An upload"),), True)
        assert collection.searches() == [{"id": "0f0f"}]
        collection.run("UPDATE lists SET used = 9 WHERE name = 'citation.txt'")
        assert collection.find_list().sources == (Input("citation.txt", b"A typed title"),)
