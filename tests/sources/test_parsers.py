import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import TextResponse
from scrapy.settings import Settings

from pase_crawler.errors import InputError
from pase_crawler.model.urls import web_url
from pase_crawler.sources import Citation, Clues, Name, Query, SourceError, SourceUnusableError, Stage, Work
from pase_crawler.sources.fields import record
from pase_crawler.sources.registry import BUILT_IN, chosen_sources
from tests.support import services
from tests.support.crawling import SHARED, needs_shared
from tests.support.web import Seen

SOURCES = {name: source(Settings({"PASE_SEARXNG_URL": "http://search.test"})) for name, source in BUILT_IN.items()}
REPLIES = SHARED / "services" / "replies"
# Services and endpoints that PaSE does not use.
UNUSED = ("grobid/", "openreview/", "serpapi/", "dblp/search_api")


def parse(name, body, query, status=200):
    response = TextResponse(query.url, status=status, body=body, encoding="utf-8")
    SOURCES[name].check(response)
    return list(SOURCES[name].parse(response, query)) if status in SOURCES[name].parsed_statuses else []


@needs_shared
def test_every_recorded_reply_is_understood():
    with (REPLIES / "index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if not row["file"].startswith(UNUSED)]
    assert rows
    for row in rows:
        folder, _, file = row["file"].partition("/")
        stage = Stage.IDENTIFIER if file.startswith(("doi_", "id_")) else Stage.TITLE
        query = Query(
            stage,
            row["request_url"].removeprefix("POST ").replace("{instance}", "http://search.test"),
            "http://a.test/",
        )
        arguments = (
            "europepmc" if folder == "pmc" else folder,
            (REPLIES / row["file"]).read_bytes(),
            query,
            int(row["status"]),
        )
        if "bad_key" in file or "no_credits" in file:
            with pytest.raises(SourceUnusableError):
                parse(*arguments)
            continue
        if row["file"] == "pmc/meta_404.xml":
            assert parse(*arguments)[0].leads[0].url.endswith("/PMC99999999.1/PMC99999999.1.pdf")
            continue
        answers = parse(*arguments)
        is_empty = row["status"] != "200" or ("empty" in file and file != "available_empty.json")
        assert bool(answers) != is_empty, row["file"]
        works = [answer for answer in answers if isinstance(answer, Work)]
        assert all(work.citation.title and all(web_url(lead.url) for lead in work.leads) for work in works), row["file"]
        if file in ("doi_closed.json", "meta_no_pdf.json") or row["file"] == "openalex/search_hit.json":
            assert not any(work.leads for work in works), row["file"]
        elif works and folder not in ("crossref", "europepmc", "dblp"):
            assert any(work.leads for work in works), row["file"]


@given(st.text(), st.text(max_size=20), st.sampled_from([None, '10.1000/a"b<c>#d?e\\']))
def test_any_citation_gives_queries_that_keep_it_inside_its_quotes(title, family, doi):
    clues = Clues(Citation(title=title, authors=(Name("A", family),), doi=doi), dead_links=("http://a.test/?b&c",))
    for query in (query for source in SOURCES.values() for query in source.queries(clues)):
        assert query.url.isascii() and not set(query.url) & set(' "#<>')
        assert (query.url.count("%22") - query.url.count("%5C%22")) % 2 == 0 or doi


def test_an_indexs_markup_is_taken_out_of_titles():
    title = "On $\\mathcal{O}(n)$ growth of &lt;i&gt;E. coli&lt;/i&gt; at p &lt; 0.05 and q &gt; 1."
    assert record(title).title == "On O(n) growth of E. coli at p < 0.05 and q > 1"


@pytest.mark.parametrize("name", ["brave", "serper", "semanticscholar"])
@pytest.mark.parametrize("body", [b'{"error": {"code": "X"}, "type": "ErrorResponse"}', b'{"message": "Oops"}'])
def test_an_error_sent_with_status_200_is_no_answer(name, body):
    with pytest.raises(SourceError, match="error"):
        parse(name, body, Query(Stage.TITLE, "http://a.test", ""))


def test_arxivs_error_entry_is_no_answer():
    body = b"<feed><entry><id>https://arxiv.org/api/errors#x</id><title>Error</title></entry></feed>"
    with pytest.raises(SourceError, match="error"):
        parse("arxiv", body, Query(Stage.TITLE, "http://a.test", ""))


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"arxiv", "fatcat", "wayback"}))
def test_a_malformed_item_costs_only_itself(name):
    clues = Clues(Citation(title="A title", doi="10.1000/a" if name == "unpaywall" else None), orcids=("0",))
    query = next(iter(SOURCES[name].queries(clues)))
    reply = services.SERVICES[name][1]([services.Work("A title", "a")], Seen(query.url, {}, b"", 0))
    whole, items = parse(name, json.dumps(reply).encode(), query), reply
    while isinstance(items, dict):
        items = next(value for value in items.values() if isinstance(value, dict | list))
    items[:0] = [None, "text", {"title": 7, "url": 7, "link": 7}]
    assert whole and parse(name, json.dumps(reply).encode(), query) == whole


def test_searxng_with_blocked_engines_has_not_answered():
    with pytest.raises(SourceError, match="blocked"):
        parse(
            "searxng",
            b'{"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}',
            Query(Stage.WEB, "http://search.test", ""),
        )


def test_serper_asks_again_without_quotes_where_they_are_not_allowed():
    query = next(iter(SOURCES["serper"].queries(Clues(Citation(title="A title")))))
    [again] = parse("serper", b'{"message": "Query pattern not allowed for free accounts"}', query, 400)
    assert again.body == '{"q": "a title"}'


def test_wayback_passes_over_error_pages_that_were_captured_in_a_pdfs_place():
    rows = b"k 20100101000000 u application/pdf 200 d 1\nk 20200101000000 u text/html 200 d 1\n"
    [hit] = parse(
        "wayback", rows, Query(Stage.ARCHIVE, "https://web.archive.org/cdx/search/cdx?url=x", "http://a.test/a.pdf")
    )
    assert hit.url == "https://web.archive.org/web/20100101000000id_/http://a.test/a.pdf"


def test_wayback_is_asked_for_any_dead_link_but_its_own():
    links = ("https://web.archive.org/web/1/http://a.test/", "https://archive.org/a", "https://samplearchive.org/a.pdf")
    queries = SOURCES["wayback"].queries(Clues(Citation(title="A title"), dead_links=links))
    assert [query.text for query in queries] == ["https://samplearchive.org/a.pdf"]


def test_crossref_slows_down_to_the_rate_in_its_headers():
    source = BUILT_IN["crossref"](Settings({"PASE_EMAIL": "reader@mail.test"}))
    source.check(TextResponse("https://a.test", headers={"x-rate-limit-limit": "1", "x-rate-limit-interval": "2s"}))
    assert source.rate == 0.5


def test_brave_slows_down_to_the_rate_in_its_headers():
    source = BUILT_IN["brave"](Settings({"PASE_BRAVE_RATE": 20}))
    source.check(TextResponse("https://a.test", headers={"X-RateLimit-Limit": "2, 2000"}))
    assert source.rate == 2


@pytest.mark.parametrize(
    ("name", "status", "body", "error", "words"),
    [
        ("brave", 429, b'{"error": {"code": "QUOTA_LIMITED"}}', SourceUnusableError, "quota"),
        ("searxng", 404, b"", SourceUnusableError, "PASE_SEARXNG_URL"),
        ("europepmc", 404, b"", SourceError, "404"),
        ("arxiv", 200, b"<html/>", ValueError, "not a feed"),
        ("wayback", 200, b"Try later", ValueError, "not a list"),
    ],
)
def test_a_refusal_is_not_taken_for_an_empty_answer(name, status, body, error, words):
    with pytest.raises(error, match=words):
        parse(name, body, Query(Stage.TITLE, "https://web.archive.org/cdx/search/cdx?url=x", ""), status)


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("crossref", {"message": {"type": "peer-review", "title": ["A title"], "DOI": "10.1000/a"}}),
        ("zenodo", {"metadata": {"title": "A title", "resource_type": {"type": "poster"}}}),
    ],
)
def test_a_record_of_a_review_or_a_poster_is_no_work(name, reply):
    assert parse(name, json.dumps(reply).encode(), Query(Stage.IDENTIFIER, "http://a.test", "")) == []


def test_zenodo_looks_up_its_own_doi():
    [query] = SOURCES["zenodo"].queries(Clues(Citation(doi="10.5281/zenodo.12")))
    assert query.url == "https://zenodo.org/api/records/12"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"PASE_SOURCES": "brave"}, "needs PASE_BRAVE_KEY"),
        ({"PASE_SOURCES": "nothing"}, "neither an import path"),
        ({"PASE_SOURCES": "json.JSONDecoder"}, "is not a pase_crawler.sources.Source"),
        ({"PASE_SOURCES": "searxng", "PASE_SEARXNG_URL": "ftp://a.test"}, "must be an http"),
    ],
)
def test_a_source_that_cannot_run_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        chosen_sources(Settings(settings))


@needs_shared
@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("eric/search_hit.json", "files.eric.ed.gov"),
        ("orcid/researcher_urls_hit.json", "http"),
        ("datacite/list_hit.json", "zenodo"),
    ],
)
def test_the_newer_sources_understand_their_recorded_replies(file, expected):
    body = (REPLIES.with_name("more-replies") / file).read_bytes()
    answers = parse(file.partition("/")[0], body, Query(Stage.TITLE, "http://a.test", ""))
    assert answers and expected in str(answers)


def test_apostrophes_decimals_and_subtitles_do_not_empty_a_title_search():
    clues = Clues(Citation(title="Alzheimer’s Disease at 3.5 Tesla: A Long Look"))
    hal, openalex = (next(iter(SOURCES[name].queries(clues))) for name in ("hal", "openalex"))
    assert (
        hal.clause
        == '''title_t:"alzheimer's disease at 3.5 tesla a long look" OR title_t:"alzheimer's disease at 3.5 tesla"'''
    )
    [again] = parse("openalex", b'{"results": []}', openalex)
    assert "search%3Adisease+at+tesla+a+long+look&" in openalex.url and "search%3Adisease+at+tesla&" in again.url
    assert parse("openalex", b'{"results": []}', again) == []


def test_unpaywalls_reply_for_speed_is_no_bad_address():
    query = Query(Stage.IDENTIFIER, "http://a.test", "")
    assert parse("unpaywall", b'{"message": "Too many requests per second. Send us an email."}', query, 422) == []


def test_dblp_is_not_asked_by_initials_and_each_search_of_a_batch_has_its_own_variable():
    dblp, names = SOURCES["dblp"], (Name("A. B.", "Example"), Name("Bo", "Sample"))
    by_title, by_author = dblp.queries(Clues(Citation(title="A title", authors=names)))
    assert by_author.text == "Sample, Bo"
    assert all(dblp.combine([by_title] * 2).url.count(f"%3Ft{number}+") == 2 for number in (0, 1))
