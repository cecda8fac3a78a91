"""What is a fault and what is not. The sources' own code reads the modelled indexes' replies, without a network."""

import asyncio
import json
from dataclasses import replace

import pytest
from scrapy.http import TextResponse
from scrapy.settings import Settings

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.questions import SourceError, Work
from pase_crawler.service.check_outcome import judge
from pase_crawler.service.look_up import LookUp
from pase_crawler.sources.crossref import Crossref
from pase_crawler.sources.doi_registry import DoiRegistry
from pase_crawler.sources.openalex import OpenAlex
from tests.support.indexes import MOONS, SOILS, Indexes
from tests.support.web import Reply, Seen

CITED = replace(MOONS, doi=None)


class Client:
    def __init__(self, source, routes, is_down):
        self.source, self.name, self.queries = source, source.name, source.queries
        self.routes, self.is_down = routes, is_down

    async def ask(self, query):
        if self.is_down:
            raise SourceError("it is down")
        seen = Seen(query.url, {}, b"", 0)
        reply = next(answer for place, answer in self.routes.items() if seen.place.startswith(place[:-1]))(seen)
        body = reply.body if isinstance(reply, Reply) else reply
        response = TextResponse(query.url, body=json.dumps(body), encoding="utf-8")
        return (
            []
            if isinstance(body, str)
            else [one for one in self.source.parse(response, query) if isinstance(one, Work)]
        )


def looked_up(cited, indexed=MOONS, down=(), **options):
    routes = Indexes(crossref=[indexed, SOILS], openalex=[indexed, SOILS], **options).routes()
    clients = [Client(kind(Settings()), routes, kind.name in down) for kind in (Crossref, OpenAlex, DoiRegistry)]
    asyncio.run((look_up := LookUp(cited, clients)).run())
    return look_up


def people(text):
    return tuple(map(Name.parse, text.split(", ")))


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "TIDAL HEATING OF ICY MOONS IN RESONANT ORBITS: a review"},
        {"title": "Tidal heating of icy moons in resonnant orbits"},
        {"title": "Tidal heating of moons in resonant orbits"},
        {"title": "", "venue": "J. Icy Worlds", "pages": "101"},
        {"authors": people("A. Exämple")},
        {"authors": people("E. Ada, S. Ben")},
        {"venue": "J Icy Wrlds", "pages": "101-19"},
        {"year": 2018},
        {"volume": "2", "issue": None},
        {"pages": "105"},
        {"year": None, "venue": None, "volume": None, "pages": None},
    ],
    ids=str,
)
def test_a_sound_reference_is_confirmed(changes):
    checked = judge(looked_up(replace(CITED, **changes), online={MOONS.doi: 2018}))
    assert (checked["status"], checked["differences"]) == ("confirmed", [])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", "Tidal cooling of icy moons in resonant orbits"),
        ("title", "Tidal heating of icy moons not in resonant orbits"),
        ("authors", people("Ada Example, Gus Token")),
        ("authors", people("Gus Token")),
        ("year", 2020),
        ("year", 2017),
        ("venue", "Soil Letters"),
        ("volume", "119"),
        ("issue", "5"),
        ("pages", "201-219"),
    ],
    ids=str,
)
def test_a_fault_is_named_and_corrected(field, value):
    checked = judge(looked_up(replace(CITED, **{field: value}), online={MOONS.doi: 2018}))
    assert (checked["status"], [each["field"] for each in checked["differences"]]) == ("differs", [field])
    assert Citation.from_fields(checked["corrections"]) == Citation(doi=MOONS.doi, **{field: getattr(MOONS, field)})


def test_an_index_that_knows_one_year_excuses_its_neighbour_and_says_so():
    checked = judge(looked_up(replace(CITED, year=2020)))
    assert checked["status"] == "confirmed" and [each["index"] for each in checked["variants"]] == ["2019"]


def test_what_may_be_a_sibling_paper_is_not_written_into_the_copy():
    checked = judge(looked_up(replace(CITED, title="Tidal heating of icy moons in eccentric orbits", pages=None)))
    assert checked["status"] == "differs" and not checked["corrections"]


@pytest.mark.parametrize(
    ("venue", "status"),
    [
        ("SIGMOD Conference", "confirmed"),
        ("Symposium on Planetary Science", "differs"),
        ("Workshop on Planetary Science", "unchecked"),
        ("Oakland", "unchecked"),
        ("Proc. of the 19th annual icmd, San Francisco", "unchecked"),
    ],
)
def test_a_meeting_is_another_only_where_both_names_plainly_say_so(venue, status):
    indexed = replace(MOONS, venue="International Conference on Management of Data", volume=None, issue=None)
    checked = judge(looked_up(replace(indexed, venue=venue, doi=None, pages=None), indexed))
    assert checked["status"] == status and "venue" not in checked["corrections"]


def test_an_erratum_is_not_the_paper():
    erratum = replace(MOONS, title=f"Erratum: {MOONS.title}", pages="400", volume="13")
    assert judge(looked_up(CITED, erratum))["status"] == "not_indexed"


@pytest.mark.parametrize(
    ("cited", "options"),
    [
        (replace(CITED, title="A history of the village pump", pages="1-9"), {"down": ["openalex"]}),
        (replace(CITED, doi="10.5555/other"), {"down": ["doi"]}),
        (replace(CITED, doi="10.5555/other"), {"other_dois": {"10.5555/other"}}),
        (replace(CITED, venue="Proc. Planetary Workshop", year=2016, volume=None, issue=None, pages="1-4"), {}),
    ],
)
def test_what_is_in_doubt_is_neither_confirmed_nor_called_wrong(cited, options):
    checked = judge(looked_up(cited, **options))
    assert (checked["status"], checked["differences"], checked["corrections"]) == ("unchecked", [], {})


def test_the_publication_has_its_place_and_genre():
    work = looked_up(Citation(title=MOONS.title, authors=MOONS.authors, year=2019)).publication
    assert (replace(work.citation, id=MOONS.id), work.genre) == (MOONS, "journal")
    assert looked_up(Citation(title=MOONS.title)).publication is None
