"""Which records and replies count, in one real crawl."""

import re

import pytest

from demo.documents import paper
from tests.support.crawling import QUICK, crawl, record
from tests.support.services import Work, asked, knowing_nothing, playing, pmc_bucket
from tests.support.web import Reply, Web

WORKS = {
    slug: Work(f"A Field Guide to {slug} of the Coast", slug)
    for slug in ("refusals", "namesakes", "preprints", "mergers", "guesses", "removals", "buckets", "captures")
}
CITED_DOIS = ("namesakes", "preprints", "mergers")
SOURCES = ("crossref", "openalex", "hal", "europepmc", "wayback")
CAPTURE = "web.archive.org/web/20200102030405id_/http://gone.test"


def about(seen, *slugs):
    return [WORKS[slug] for slug in slugs if slug in asked(seen)]


def hal(seen):
    if about(seen, "refusals", "removals"):
        return Reply(status=403 if about(seen, "refusals") else 404)
    dois = {"namesakes": "10.1000/other", "preprints": "10.5281/zenodo.1"}
    works = about(seen, *dois) if "title_t" in seen.query["q"] else []
    return {"response": {"docs": [{"title_s": [w.title], "fileMain_s": w.pdf, "doiId_s": dois[w.slug]} for w in works]}}


@pytest.fixture(scope="module")
def web():
    routes = knowing_nothing() | {f"files.test/{slug}.pdf": paper(work.title) for slug, work in WORKS.items()}
    routes |= playing("crossref", lambda seen: about(seen, "guesses"))
    routes |= playing("openalex", lambda seen: about(seen, "guesses" if "filter" in seen.query else "mergers"))
    routes |= playing("europepmc", lambda seen: about(seen, "buckets"))
    routes |= playing("wayback", lambda _: [WORKS["captures"]]) | pmc_bucket("")
    routes |= {
        "api.archives-ouvertes.fr/search/": hal,
        "doi.org/10.1000/*": "<p>A publisher's page.",
        "pmc-oa-opendata.s3.amazonaws.com/metadata/PMC77.10.json": Reply("<Error/>", 404),
        "pmc-oa-opendata.s3.amazonaws.com/PMC77.10/PMC77.10.pdf": paper(WORKS["buckets"].title),
        f"{CAPTURE}/people/ada": "<a href=/lists/papers.html>Publications</a>",
        f"{CAPTURE}/lists/papers.html": f"<li><a href=/files/a.pdf>{WORKS['captures'].title}</a>",
        f"{CAPTURE}/files/a.pdf": paper(WORKS["captures"].title),
    }
    with Web(routes) as web:
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    extra = {slug: {"doi": f"10.1000/cited-{slug}"} for slug in CITED_DOIS}
    extra["captures"] = {"url": "http://gone.test/people/ada"}
    citations = [record(slug, work.title, year=2020, **extra.get(slug, {})) for slug, work in WORKS.items()]
    settings = QUICK | {f"PASE_{name.upper()}_RATE": 0 for name in SOURCES}
    settings |= {"PASE_SOURCES": ",".join(SOURCES), "PASE_OPEN_CITATIONS": 1}
    return crawl(tmp_path_factory.mktemp("records"), web, citations, settings=settings)


def test_a_record_with_another_doi_is_another_work(run, web):
    assert run["namesakes"]["status"] == "not_found" and "files.test/namesakes.pdf" not in web.places()


def test_an_archives_doi_and_a_merged_records_do_not_conflict(run):
    assert run["preprints"]["status"] == run["mergers"]["status"] == "found"


def test_a_guessed_doi_leaves_the_title_searches_on(run, web):
    assert run["guesses"]["copies"][0]["trail"]["source"] == "openalex"
    searches = [seen.query["query"] for seen in web.requests("www.ebi.ac.uk")]
    assert [query.partition(":")[0] for query in searches if "guesses" in query] == ["DOI", "TITLE"]
    assert [query.partition(":")[0] for query in searches if "namesakes" in query] == ["DOI"]


def test_a_search_that_answers_404_has_not_answered(run):
    assert run.outcome("removals") == ("incomplete", "source_failed")


def test_one_refusal_does_not_stop_a_source_that_has_no_key(run):
    assert run.outcome("refusals") == ("incomplete", "source_failed") and "No longer" not in run.output


def test_a_pdf_in_pmcs_listing_is_tried_without_its_metadata(run):
    assert run["buckets"]["status"] == "found"


def test_an_archived_pages_links_lead_into_its_site_and_a_file_is_asked_of_the_site_first(run, web):
    assert run["captures"]["url"] == f"https://{CAPTURE}/files/a.pdf"
    assert web.places("gone.test") == ["gone.test/people/ada", "gone.test/files/a.pdf"]


def test_the_archive_is_left_alone_for_a_minute_after_a_429(tmp_path):
    settings = QUICK | {"PASE_SOURCES": "wayback", "PASE_WAYBACK_RATE": 0, "CLOSESPIDER_TIMEOUT": 5}
    with Web({"archive.org/*": Reply(status=429)}) as web:
        run = crawl(tmp_path, web, [record("1", "Coastal Lichens", url="http://gone.test/a.pdf")], settings=settings)
    assert len(web.requests("archive.org")) == 1
    assert re.search(r"wayback sets the time left: it asked for a pause of 5\d s", run.output)
