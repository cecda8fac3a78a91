"""OAI-PMH, with a real harvester."""

from contextlib import closing

import pytest
from lxml import etree
from sickle import Sickle

from pase_crawler.library.adding import documents
from pase_crawler.library.storage.database import open_library
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from tests.support.library import add, serving, sql
from tests.support.sample_library import MARKUP

PAPERS = 230
LIST = "verb=ListRecords&metadataPrefix=oai_dc"


@pytest.fixture(scope="module")
def client(tmp_path_factory, web):
    folder = tmp_path_factory.mktemp("oai")
    with closing(open_library(folder, create=True)) as database:
        add(database, MARKUP, "Ada Example", abstract="Form\x0cfeed", doi="10.1234/a", year=2020, kind="thesis")
        for number in range(2, PAPERS + 1):
            add(database, f"Sorting Networks, Part {number}", body="")
        sql(database, "UPDATE works SET changed = date('2020-01-01', id || ' days') || 'T12:00:00Z'")
        add(database, "A Misread Title", body="")
        (sha256,), *_ = sql(database, "SELECT sha256 FROM files ORDER BY document DESC")
        documents.replace_claim(
            database, sha256, "metadata_file", Citation("", "Sorting Networks, Part 230", (Name("B.", "Sample"),))
        )
    with serving(folder, web, "--email=keeper@library.test", "--name=Ours & Yours") as client:
        yield client


@pytest.fixture(params=["GET", "POST"])
def harvester(client, request):
    return Sickle(f"{client.base}/oai", request.param, proxies={"no_proxy": "127.0.0.1", "http": None})


def test_a_harvester_gets_every_record_over_several_pages(harvester):
    listing = harvester.ListRecords(metadataPrefix="oai_dc")
    assert (listing.resumption_token.complete_list_size, listing.resumption_token.cursor) == (str(PAPERS + 1), "0")
    *kept, merged = list(listing)
    assert listing.resumption_token.cursor == "200" and merged.deleted
    assert [each.metadata["title"][0] for each in kept] == [
        MARKUP,
        *(f"Sorting Networks, Part {n}" for n in range(2, PAPERS + 1)),
    ]
    first = harvester.GetRecord(identifier=kept[0].header.identifier, metadataPrefix="oai_dc").metadata
    assert (first["creator"], first["date"], first["identifier"][1]) == (
        ["Example, Ada"],
        ["2020"],
        "https://doi.org/10.1234/a",
    )
    assert harvester.GetRecord(identifier=merged.header.identifier, metadataPrefix="oai_dc").deleted


def test_the_repository_describes_itself(harvester):
    assert (harvester.Identify().protocolVersion, harvester.Identify().adminEmail) == ("2.0", "keeper@library.test")
    assert harvester.Identify().repositoryName == "Ours & Yours"
    assert [each.metadataPrefix for each in harvester.ListMetadataFormats()] == ["oai_dc"]
    assert [each.setSpec for each in harvester.ListSets()] == ["paper", "thesis"]


@pytest.mark.parametrize(
    ("selection", "count"),
    [
        ({"from": "2020-01-03", "until": "2020-01-05"}, 3),
        ({"from": "2020-01-03T12:00:00Z", "until": "2020-01-05T11:59:59Z"}, 2),
        ({"until": "2020-06-01", "set": "paper"}, 151),
        ({"from": "2021-01-01"}, 2),
        ({"set": "thesis"}, 1),
    ],
)
def test_dates_and_sets_select_on_every_page(harvester, selection, count):
    assert len(list(harvester.ListIdentifiers(metadataPrefix="oai_dc", **selection))) == count


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("", "badVerb"),
        ("verb=Identify&verb=Identify", "badVerb"),
        ("verb=Identify&%00=1", "badArgument"),
        ("verb=ListRecords", "badArgument"),
        (f"{LIST}&metadataPrefix=oai_dc", "badArgument"),
        (f"{LIST}&from=2020-13-01", "badArgument"),
        (f"{LIST}&from=2020-01-01&until=2021-01-01T00:00:00Z", "badArgument"),
        (f"{LIST}&from=2021-01-01&until=2020-01-01", "badArgument"),
        (f"{LIST}&resumptionToken=1", "badArgument"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=%01", "badArgument"),
        ("verb=ListRecords&resumptionToken=<junk>", "badResumptionToken"),
        ("verb=ListSets&resumptionToken=1", "badResumptionToken"),
        ("verb=ListRecords&metadataPrefix=marc", "cannotDisseminateFormat"),
        ("verb=GetRecord&metadataPrefix=oai_dc&identifier=oai:other:1", "idDoesNotExist"),
        ("verb=ListMetadataFormats&identifier=nothing", "idDoesNotExist"),
        (f"{LIST}&until=1999-01-01", "noRecordsMatch"),
        (f"{LIST}&set=other:set", "noRecordsMatch"),
    ],
)
def test_the_protocols_errors(client, query, code):
    reply = client.get(f"/oai?{query}")
    _, request, error = etree.fromstring(reply.content)
    assert (reply.status_code, error.get("code"), bool(request.attrib)) == (
        200,
        code,
        code not in ("badVerb", "badArgument"),
    )
