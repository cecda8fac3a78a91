"""Each decision takes effect, outlasts a rebuild in any order, and can be undone."""

import random
from contextlib import closing

import pytest

from pase_crawler.errors import InputError
from pase_crawler.library import curating, recovery
from pase_crawler.library.adding import documents
from pase_crawler.library.claims import Provenance
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.reading.experts import experts
from pase_crawler.library.reading.export import export
from pase_crawler.library.reading.holdings import documents_of
from pase_crawler.library.reading.search import matching_works, search
from pase_crawler.library.storage import changes, notes, persons, records
from pase_crawler.library.storage.database import open_library
from tests.support.library import add, held, prose, reference

SORTING, LICHENS, MOONS = "Sorting Networks for Sparse Inputs", "A Field Guide to Lichens", "Tidal Heating of Icy Moons"
RETITLED, WAGES = "Quick Comparators on Thin Data", "Wages in Port Cities"
TABLE = {"number": "1", "caption": "Depth of zeolite", "page": 2, "box": None, "text": "secret cells"}
CITED = [
    reference(SORTING, "A. Example", year=2019, context="A secret sentence [1]."),
    reference(WAGES, "C. Placeholder", year=1990),
]
PAPERS = [
    ((SORTING, "Ada Example", "Ben Sample"), {"year": 2019, "pages": 9}),
    ((SORTING, "Ada Example", "Ben Sample"), {"year": 2019, "body": f"{prose(SORTING)} appendix"}),
    ((RETITLED, "Ada Instance", "Ben Sample"), {"year": 2021}),
    ((LICHENS, "Ben Sample", "Ada Example"), {"references": CITED, "tables": [TABLE], "abstract": "On zeolite."}),
    ((MOONS, "Dan Specimen"), {"references": [
        reference("Sorting networks for sparse input", "A. Example", year=2019),
        reference(RETITLED, "A. Instance", year=2021),
        reference("Pay at the Docks", "C. Placeholder", year=1990),
    ]}),
]  # fmt: skip


def fill(database, seed=None):
    for arguments, fields in PAPERS if seed is None else random.Random(seed).sample(PAPERS, len(PAPERS)):
        add(database, *arguments, **fields)


def state(database):
    """What a reader sees, without the ids."""
    works = [records.record(database, work) for work in records.work_ids(database, held_only=False)]
    authors = (persons.author(database, person.id) for person, _ in persons.persons_named(database, ""))
    return {
        "works": sorted(
            (
                work.title,
                work.year or 0,
                work.withdrawn,
                sorted(version.page_count for version in work.versions),
                sorted(each.work.title for each in records.cited_by(database, work.id, 9)),
                work.cited_by,
            )
            for work in works
        ),
        "persons": sorted(sorted(work.title for work in author.works) for author in authors),
    }


def ids(database):
    return [(work.id, records.record(database, work.id).persons) for work in held(database)]


def work(database, title):
    everything = records.works(database, records.work_ids(database, held_only=False))
    return next(each.id for each in everything if each.title == title)


def person(database, name):
    return persons.persons_named(database, name)[0][0].id


def second_version(database):
    return records.record(database, work(database, SORTING)).versions[1].id


# Each, with a row of `works` or of `persons` that only it brings about.
DECISIONS = {
    "edit": (lambda db: curating.edit(db, work(db, LICHENS), {"year": "2001"}), (LICHENS, 2001, False, [8], [], 0)),
    "edit a cited work": (lambda db: curating.edit(db, work(db, WAGES), {"title": "Dock Wages"}), ("Dock Wages", 1990, False, [], [LICHENS], 1)),
    "withdraw": (lambda db: curating.withdraw(db, work(db, LICHENS)), (SORTING, 2019, False, [8, 9], [MOONS], 1)),
    "merge": (lambda db: curating.merge(db, work(db, RETITLED), work(db, SORTING)), (SORTING, 2019, False, [8, 8, 9], [LICHENS, MOONS], 2)),
    "merge a cited work": (lambda db: curating.merge(db, work(db, WAGES), work(db, RETITLED)), (RETITLED, 2021, False, [8], [LICHENS, MOONS], 2)),
    "merge two cited works": (lambda db: curating.merge(db, work(db, WAGES), work(db, "Pay at the Docks")), (WAGES, 1990, False, [], [LICHENS, MOONS], 2)),
    "split a reference": (lambda db: curating.split(db, work(db, SORTING), citing=work(db, MOONS)), (SORTING, 2019, False, [8, 9], [LICHENS], 1)),
    "merge persons": (lambda db: curating.merge_persons(db, person(db, "Example"), person(db, "Instance")), [LICHENS, RETITLED, SORTING]),
    "split a person": (lambda db: curating.split_person(db, person(db, "Example"), [work(db, LICHENS)]), [LICHENS]),
}  # fmt: skip


def rebuilt(place, seed):
    recovery.start_over(place, [])
    database = open_library(place)
    recovery.with_lacking(database, [])
    fill(database, seed)
    return closing(database)


def count(database, row):
    return [*state(database)["works"], *state(database)["persons"]].count(row)


def test_the_same_edit_twice_is_one_decision(database):
    number = add(database, LICHENS)
    assert [curating.edit(database, number, {"year": year}).id for year in ("2001", "2001", "2002", "2001")] == [
        1,
        1,
        2,
        3,
    ]


def test_a_decision_that_was_noted_but_not_committed_is_made_once_when_repeated(sqlite_database, tmp_path, monkeypatch):
    number = add(sqlite_database, LICHENS)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sqlite_database.connection, "commit", lambda: 1 / 0)
        curating.withdraw(sqlite_database, number)
    assert (len(notes.read_decisions(tmp_path)), curating.history(sqlite_database)) == (1, [])
    decision = curating.withdraw(sqlite_database, number)
    assert notes.read_decisions(tmp_path) == curating.history(sqlite_database) == [decision]


@pytest.mark.parametrize("name", DECISIONS)
def test_a_decision_can_be_undone_before_and_after_a_rebuild(place, database, name):
    decide, row = DECISIONS[name]
    fill(database)
    before, known_ids, rows = state(database), ids(database), count(database, row)
    decide(database)
    after = state(database)
    assert count(database, row) == rows + 1
    curating.undo(database)
    assert (state(database), ids(database)) == (before, known_ids)

    decide(database)
    database.close()
    with rebuilt(place, seed=name) as again:
        assert state(again) == after
        curating.undo(again)
        assert state(again) == before


def test_a_version_that_was_split_off_stays_so_whatever_is_learnt_of_it(place, database):
    fill(database)
    before, sha256 = state(database), records.document(database, second_version(database))[0].sha256
    curating.split(database, work(database, SORTING), second_version(database))
    documents.amend_document(database, sha256, Provenance({"citation": {"title": SORTING}}))
    assert [row[3] for row in state(database)["works"] if row[0] == SORTING] == [[8], [9]]
    database.close()
    with rebuilt(place, seed=1) as again:
        assert [row[3] for row in state(again)["works"] if row[0] == SORTING] == [[8], [9]]
        curating.undo(again)
        assert state(again) == before


def test_nothing_of_a_withdrawn_paper_is_served_nor_of_a_version_that_comes_later(database):
    fill(database)
    record = records.record(database, work(database, LICHENS))
    curating.withdraw(database, record.id, "Asked by the author")
    assert add(database, LICHENS, "Ben Sample", body=f"{prose(LICHENS)} zeolite", references=CITED) == record.id
    for query in (SearchQuery("zeolite"), SearchQuery("zeolite", within="tables"), SearchQuery(within="tables")):
        assert search(database, query).total == 0
    assert not (experts(database, "zeolite") or documents_of(database, record.citation))
    assert not (records.document(database, record.document) or records.part(database, record.parts[0].id))
    assert not records.may_hand_out(database, record.versions[0].sha256)
    assert WAGES not in [each.title for each in records.missing(database, 9)]
    everything = matching_works(database, SearchQuery(), with_missing=True)
    dumped = b"".join(text for form in ("jsonl", "markdown") for text in export(database, everything, form))
    assert b"secret" not in dumped and b"zeolite" not in dumped and WAGES.encode() not in dumped
    assert [row["id"] for row in changes.listed(database, changes.Selection(), 0, 9) if row["is_deleted"]] == [
        record.id
    ]


def test_an_edit_is_searched_and_wins_over_what_comes_later(database):
    fill(database)
    typed = {"title": " Frozen\nSatellites ", "authors": "Zoë Müller; Berg, J. van der", "abstract": "On brine."}
    curating.edit(database, number := work(database, MOONS), typed | {"doi": "https://doi.org/10.1234/X"})
    sha256 = records.record(database, number).versions[0].sha256
    documents.amend_document(database, sha256, Provenance({"source:crossref": {"title": MOONS, "doi": "10.1234/y"}}))
    for query in ("frozen", "brine", "10.1234/x", "muller"):
        assert [(hit.id, hit.title) for hit in search(database, SearchQuery(query)).hits] == [
            (number, "Frozen Satellites")
        ]
    assert search(database, SearchQuery(author="Specimen")).total == 0
    assert records.record(database, number).abstract == "On brine."
    curating.undo(database)
    assert search(database, SearchQuery("frozen OR brine")).total == 0


def test_an_edit_and_not_the_misread_header_counts_for_what_comes_later(database):
    number = add(database, "Journal of Planets", "Dan Specimen", doi="10.1234/wrong")
    curating.edit(database, number, {"title": MOONS, "doi": "10.1234/right"})
    add(database, LICHENS, "Ben Sample", references=[reference(MOONS, "D. Specimen", doi="10.1234/right")])
    assert add(database, MOONS, "Dan Specimen", pages=20) == number and records.record(database, number).cited_by == 1
    assert search(database, SearchQuery("10.1234/wrong")).total == 0


def test_an_undone_decision_leaves_nothing_behind(database):
    number = add(database, SORTING, "Ada Example")
    add(database, MOONS, "Dan Specimen", references=[reference(SORTING, "A. Example", doi="10.1234/other")])
    curating.edit(database, number, {"abstract": "On zebras.", "authors": "Cleo Placeholder"})
    add(database, SORTING, "Ada Example", pages=20)
    curating.split(database, number, citing=work(database, MOONS))
    curating.undo(database)
    curating.undo(database)
    record = records.record(database, number)
    assert (record.doi, record.persons, search(database, SearchQuery("zebras")).total) == (None, [1], 0)


def test_the_id_of_a_merged_work_leads_nowhere_once_its_successor_is_gone(sqlite_database):
    database = sqlite_database
    cited = [reference(title, "A. Example", year=2019) for title in (SORTING, SORTING[:-1])]
    citing = [add(database, title, references=[each]) for title, each in zip((MOONS, LICHENS), cited, strict=True)]
    curating.split(database, work(database, SORTING), citing=citing[1])
    old = work(database, SORTING[:-1])
    curating.undo(database)
    for record in [records.record(database, each) for each in citing]:
        paper = {"title": record.title, "kind": "paper", "pages": 8}
        documents.refresh_document(database, record.versions[0].sha256, paper)
    assert records.works(database, [old]) == []


def test_a_withdrawal_outlasts_the_file_that_it_named(place, database):
    curating.withdraw(database, add(database, MOONS, "Dan Specimen"))
    add(database, MOONS, "Dan Specimen", pages=20)
    database.close()
    recovery.start_over(place, [])
    with closing(open_library(place)) as again:
        assert records.record(again, add(again, MOONS, "Dan Specimen", pages=20)).withdrawn


def test_later_papers_do_not_undo_a_decision_on_persons(database):
    fill(database)
    curating.split_person(database, person(database, "Example"), [work(database, LICHENS)])
    curating.merge_persons(database, sample := person(database, "Sample"), old := person(database, "Specimen"))
    add(database, "Sorting Networks, Part 2", "Ada Example", "Ben Sample", "Dan Specimen")
    sorting, lichens = (records.record(database, work(database, title)).persons for title in (SORTING, LICHENS))
    assert sorting[0] != lichens[1] and records.record(database, work(database, MOONS)).persons == [sample]
    assert str(persons.author(database, old).person) == "Ben Sample"


@pytest.mark.parametrize(
    ("decide", "message"),
    [
        (lambda db: curating.edit(db, 1, {"year": "soon"}), "year must be a year"),
        (lambda db: curating.edit(db, 1, {"title": " "}), "cannot be empty"),
        (lambda db: curating.edit(db, 1, {"title": "x" * 2000}), "longer than 1,000"),
        (lambda db: curating.edit(db, 1, {"colour": "red"}), "the fields are title"),
        (lambda db: curating.edit(db, 99, {"year": "2001"}), "no paper 99"),
        (lambda db: curating.merge(db, 1, 1), "one work already"),
        (lambda db: curating.split(db, 1, 1), "only version"),
        (lambda db: curating.split(db, 1), "Name either"),
        (lambda db: curating.split_person(db, 1, [1]), "and not all"),
        (lambda db: curating.undo(db), "no decision to undo"),
    ],
)
def test_a_bad_decision_is_named_and_changes_nothing(sqlite_database, decide, message):
    add(sqlite_database, SORTING, "Ada Example")
    with pytest.raises(InputError, match=message):
        decide(sqlite_database)
    assert curating.history(sqlite_database) == []


def test_a_merge_that_another_builds_on_is_undone_after_it(database):
    fill(database)
    before = state(database)
    for title in (RETITLED, MOONS):
        curating.merge(database, work(database, SORTING), work(database, title))
    with pytest.raises(InputError, match="Decision 2 builds on decision 1"):
        curating.undo(database, 1)
    assert [curating.undo(database).id, curating.undo(database).id, state(database)] == [2, 1, before]
