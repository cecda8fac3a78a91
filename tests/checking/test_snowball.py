"""`pase snowball`, as a user runs it, against loopback indexes. The works are made up."""

from dataclasses import replace

import pytest

from demo import papers, site
from pase_crawler.citations.formats.common.entries import Entry
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.model.citation import Citation, Links
from pase_crawler.model.names import Name
from tests.support import indexes as model
from tests.support.commands import Commands, json_lines
from tests.support.indexes import MOONS, REEFS, SLEEP, SOILS, WHEAT, Indexes
from tests.support.web import Web

CRAWLING = Citation("crawling", papers.CRAWLING.title, (Name("Ada", "Example"),), 2021)
# The PDF of CRAWLING cites it too.
MANNERS = Citation(
    "W6", papers.MANNERS.title, (Name("Cleo", "Placeholder"),), 2015, "Journal of Sample Studies", "10.5555/manners"
)
WORKS = [MOONS, SOILS, REEFS, SLEEP, WHEAT, replace(MANNERS, urls=("http://ada.test/manners.pdf",))]
REFERENCES = {MOONS.id: [SOILS.id, REEFS.id, "W6"], SOILS.id: [REEFS.id, "W6", SLEEP.id], WHEAT.id: [MOONS.id]}
SEEDS = [replace(MOONS, id="moons"), replace(SOILS, id="soils", doi=None), CRAWLING]


def reviewer(folder, web):
    (folder / "crawling.pdf").write_bytes(site.files()["crawling.pdf"])
    links = [None, None, Links("found", None, "crawling.pdf")]
    (folder / "seeds.ris").write_bytes(write_ris([Entry(seed) for seed in SEEDS], links))
    return Commands(folder, web, environment=model.variables(folder) | {"PASE_SOURCES": "openalex,crossref"})


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    routes = Indexes(crossref=WORKS, openalex=WORKS, references=REFERENCES).routes()
    with Web(routes | {"ada.test/manners.pdf": site.files()["manners.pdf"]}) as web:
        yield reviewer(tmp_path_factory.mktemp("snowball"), web)


def test_both_ways_each_work_once_less_the_seeds_and_ranked_by_seeds(user):
    done = user.pase("snowball", "seeds.ris", "-fjsonl")
    found = [(each["title"][:12], each["cited_by"], each["cites"]) for each in json_lines(done.stdout)]
    assert found[:2] == [("Good Manners", ["moons", "soils", "crawling"], []), ("Coral reef r", ["moons", "soils"], [])]
    assert sorted(found[2:]) == [
        ("A census of ", ["crawling"], []),
        ("Drought tole", [], ["moons"]),
        ("Sleep loss d", ["soils"], []),
        ("Where does a", ["crawling"], []),
    ]
    assert set(model.PUBLIC["snowball"].split()) <= json_lines(done.stdout)[0].keys()
    assert "6 new works from 3 seeds" in done.stderr and "OpenAlex does not know 1 seed (Example 2021)" in done.stderr


@pytest.mark.slow
def test_the_best_go_into_ris_and_straight_into_a_search(user):
    flags = ("--direction=backward", "--min-seeds=3", "-onew.ris", "--find", "--dir=data", "-sDOWNLOAD_DELAY=0")
    [result] = json_lines(user.pase("snowball", "seeds.ris", *flags).stdout)
    ris = (user.root / "new.ris").read_bytes()
    assert [record.doi for record in parse_bibliography(ris, "new.ris").records] == [MANNERS.doi]
    assert (
        b"N1  - Cited by 3 seeds: Example 2019; Placeholder 2015; Example 2021" in ris and result["status"] == "found"
    )


@pytest.mark.slow
def test_a_spent_allowance_is_said_and_the_rest_is_still_given(tmp_path):
    with Web(Indexes(crossref=WORKS, openalex=WORKS, references=REFERENCES, credits=0).routes()) as web:
        done = reviewer(tmp_path, web).pase("snowball", "seeds.ris", "-fjsonl", code=3)
    assert len(json_lines(done.stdout)) == 3 and "Incomplete for" in done.stderr and "PASE_OPENALEX_KEY" in done.stderr
