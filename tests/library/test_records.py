"""Full records: from a citation file, from an index, from a new extraction, and into every export."""

import json
from contextlib import closing

import pybtex.database
import pytest

from demo import papers
from pase_crawler.library.adding import documents
from pase_crawler.library.model import SearchQuery
from pase_crawler.library.reading.export import export
from pase_crawler.library.reading.search import search
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import open_library
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from tests.support import indexes
from tests.support.commands import Commands
from tests.support.library import add, held, names, reference
from tests.support.web import Web

BIB = f"""@article{{moons, title={{Tidal Heating of Jupiter's Icy Moons}}, author={{Dan Specimen}}, year=2019, volume=12,
  journal={{Icy Worlds}}, abstract={{Brine stays liquid.}}}}
@inproceedings{{manners, title={{{papers.MANNERS.title}}}, author={{Cleo Placeholder}}, booktitle={{RoboFest}}}}
@misc{{page, url={{http://example.test/}}}}
"""


def test_records_are_searched_joined_by_their_files_and_outlast_a_rebuild_with_the_decisions(run, tmp_path):
    (bib := tmp_path / "list.bib").write_text(BIB)
    (pdf := tmp_path / "manners.pdf").write_bytes(papers.MANNERS.pdf())
    first = run("ingest", "--records", bib, code=1)
    assert [(each["record_id"], each["action"]) for each in first] == [
        ("moons", "added"),
        ("manners", "added"),
        ("page", "failed"),
    ]
    bib.write_text(BIB.replace("Brine", "Slush").replace("year=2019", "year=2018").partition("@misc")[0])
    assert [each["action"] for each in run("ingest", "--records", bib)] == ["updated", "unchanged"]
    assert [each["work"] for each in run("ingest", pdf)] == [first[1]["work"]]
    assert run("curate", "edit", first[0]["work"], "year=2020", "pages=3 – 9")[0]["fields"]["pages"] == "3-9"
    assert "year=2020  [edit]" in run("curate", "show", first[0]["work"])

    for flags in ([], ["--refresh"], ["--rebuild"]):
        run("ingest", *flags)
        [hit] = run("search", "slush", "--author=Specimen")
        assert (hit["record_id"], hit["year"], hit["file"], hit["snippet"]) == (
            "moons",
            2020,
            None,
            "Slush stays liquid.",
        )
        assert [(hit["record_id"], bool(hit["file"])) for hit in run("search", "robots")] == [("manners", True)]
    assert sorted(each.type for each in pybtex.database.parse_string(run("export"), "bibtex").entries.values()) == [
        "article",
        "inproceedings",
    ]
    run("curate", "undo")
    assert [run("search", "slush")[0]["year"], bool(run("curate", "history")[0]["undone"])] == [2018, True]


def test_the_librarys_copy_of_a_retracted_paper_is_given_as_retracted(tmp_path):
    (tmp_path / "list.ris").write_text(
        f"TY  - JOUR\nTI  - RETRACTED: {papers.MANNERS.title}\nAU  - Placeholder, Cleo\nER  - \n"
    )
    (tmp_path / "manners.pdf").write_bytes(papers.MANNERS.pdf())
    (tmp_path / "refs.txt").write_text(papers.MANNERS.title)
    with Web({}) as web:
        (user := Commands(tmp_path, web)).pase("ingest", "manners.pdf", "--records=list.ris", "--dir=data")
        [result] = user.find("refs.txt", "data", code=0)
    assert (result["copies"][0]["trail"]["source"], result["retracted"]) == ("library", True)


def test_a_refresh_replaces_what_was_extracted_and_keeps_the_ids(database):
    kept, lost, new = (
        reference(title, "C. Placeholder") for title in ("Wages in Port Cities", "A Misread Line", "Pay at the Docks")
    )
    table = {"number": "1", "caption": "Basalt", "text": "", "page": 1, "box": None}
    work = add(database, "Icy Mons", "Ada Example", body="granite", references=[kept, lost], tables=[table])
    before, cited = records.record(database, work), records.missing(database, 9)[0]
    paper = {"title": "Icy Moons", "authors": names("Ada Example"), "kind": "paper", "pages": 8, "body": "tuff"}
    paper |= {"references": [new, kept], "venue": "Icy Worlds", "page_range": "3-9"}
    assert documents.refresh_document(database, before.versions[0].sha256, paper) == work
    after = records.record(database, work)
    assert (after.title, after.pages, after.document, after.persons, after.parts) == (
        "Icy Moons",
        "3-9",
        before.document,
        before.persons,
        [],
    )
    assert [(each.title, each.cited_by, each.id == cited.id) for each in records.missing(database, 9)] == [
        (kept["title"], 1, True),
        (new["title"], 1, False),
    ]
    assert [search(database, SearchQuery(word)).total for word in ("tuff", "granite", "basalt")] == [1, 0, 0]
    add(database, "Coastal Lichens", "Ben Sample", references=[lost])
    assert len(records.missing(database, 9)) == 3


@pytest.mark.parametrize(
    ("venue_type", "venue", "bibtex", "ris", "csl"),
    [
        ("journal", "Proceedings of the Sample Society", "article", "JOUR", "article-journal"),
        ("proceedings", "Sample Research", "inproceedings", "CONF", "paper-conference"),
        ("book", "Handbook of Samples", "incollection", "CHAP", "chapter"),
        ("report", "Sample Institute", "techreport", "RPRT", "report"),
        (None, "Workshop on Samples", "inproceedings", "CONF", "paper-conference"),
        (None, "Icarus", "article", "JOUR", "article-journal"),
    ],
)
def test_every_export_has_the_entry_type_and_the_numbers(sqlite_database, venue_type, venue, bibtex, ris, csl):
    printed = {"venue": venue, "venue_type": venue_type, "volume": "12", "issue": "3", "page_range": "45-67"}
    work = add(sqlite_database, "Icy Moons", "Ada Example", year=2019, **printed)
    text = {
        form: b"".join(export(sqlite_database, [work], form)).decode() for form in ("bibtex", "ris", "csl-json", "tei")
    }
    [entry], [item] = (
        pybtex.database.parse_string(text["bibtex"], "bibtex").entries.values(),
        json.loads(text["csl-json"]),
    )
    assert (entry.type, entry.fields["volume"], entry.fields["number"], entry.fields["pages"]) == (
        bibtex,
        "12",
        "3",
        "45--67",
    )
    assert (item["type"], item["volume"], item["issue"], item["page"]) == (csl, "12", "3", "45-67")
    assert {f"TY  - {ris}", "VL  - 12", "IS  - 3", "SP  - 45"} <= set(text["ris"].splitlines())
    assert venue in entry.fields.values() and '<biblScope unit="volume">12<' in text["tei"]


def test_a_lookup_completes_what_the_file_bears_out_and_asks_only_once(tmp_path):
    namesake = Citation(
        "W9", indexes.SOILS.title, (Name("Gus", "Token"),), 1970, "Old Soils", "10.5555/old", volume="1"
    )
    with closing(open_library(tmp_path / "data", create=True)) as database:
        add(database, indexes.MOONS.title, "Ada Example", "Ben Sample")
        add(database, indexes.SOILS.title, "Cleo Placeholder")
        with Web(indexes.Indexes(crossref=[indexes.MOONS, namesake]).routes()) as web:
            user = Commands(tmp_path, web, environment=indexes.variables(tmp_path))
            said = [user.pase("ingest", "--lookup", "--sources=crossref", "--dir=data").stderr for _ in range(2)]
        moons, soils = held(database)
    assert "1 of the 2 papers" in said[0] and "0 of the 1 paper " in said[1]
    assert (moons.year, moons.venue, moons.place_in_venue, moons.doi) == (
        2019,
        "Journal of Icy Worlds",
        "12(2): 101-119",
        "10.5555/moons",
    )
    assert (moons.origins["venue"], moons.venue_type, soils.venue) == ("source:crossref", "journal", None)
