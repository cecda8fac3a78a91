"""What a run with no key meets: batches, more ways to a copy, and misses that say what is true. One crawl meets all."""

import asyncio
import csv
import json
import re
from dataclasses import replace
from itertools import count
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from scrapy.settings import Settings

from demo.documents import paper
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import Query, Stage
from pase_crawler.model.questions import Work as Record
from pase_crawler.search.frontier import Origin, Visit
from pase_crawler.search.inquiry import Inquiry
from pase_crawler.sources.dblp import Dblp
from tests.support.crawling import QUICK, crawl, record
from tests.support.library import pase
from tests.support.services import SERVICES, Work, asked, knowing_nothing, playing, pmc_bucket, single
from tests.support.web import Reply, Web, redirect

WALL = Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})
ARCHIVE, BUCKET = "web.archive.org/web/20200102030405id_", "storage.googleapis.com/arxiv-dataset/arxiv/arxiv/pdf/2001"
ORCID = "0000-0002-0000-001X"
NAMES = "walled green closed gone homes bucket lagging stored retracted dead wrong translated pubmed schools withdrawn unlinked"
WORKS = {slug: Work(f"A Field Guide to the {slug.title()} Shores of the North", slug) for slug in NAMES.split()}
BATCHED = [Work(f"Harbour Dues and {word} Trade", word) for word in ("timber", "herring", "barley", "linen", "salt")]


def place(url, *, is_open=True, **more):
    return {"is_oa": is_open, "landing_page_url": url, **more}


def indexed(slug, *places, title=None, **more):
    work = WORKS[slug]
    places = places or [place(f"https://doi.org/{work.doi}", is_open=False)]
    author = {
        "display_name": "Ada Example",
        "orcid": f"https://orcid.org/{ORCID}" if slug in ("homes", "unlinked") else None,
    }
    fields = {"doi": work.doi, "title": title or work.title, "authorships": [{"author": author}], "locations": places}
    topic = {"field": {"display_name": "Social Sciences" if slug == "schools" else "Medicine"}}
    return fields | {"primary_location": places[0], "primary_topic": topic} | more


def copy_of(slug):
    return place(None, pdf_url=WORKS[slug].pdf)


INDEX = {
    "walled": indexed("walled", place("https://doi.org/10.1000/walled")),
    "green": indexed("green", place(None, is_open=False), place(None, pdf_url="https://repository.test/green.pdf")),
    "bucket": indexed("bucket", place("https://arxiv.org/abs/2001.00001")),
    "withdrawn": indexed("withdrawn", place("https://arxiv.org/abs/2001.00003v1")),
    "lagging": indexed("lagging", place(None, pdf_url="https://arxiv.org/pdf/2001.00002v3")),
    "stored": indexed("stored", place("https://gone.test/"), content_urls={"pdf": "https://content.openalex.org/works/W1.pdf"}),
    "retracted": indexed("retracted", copy_of("retracted"), title=f"RETRACTED: {WORKS['retracted'].title}"),
    "slip": indexed("closed", title="Tidal Heating of the Icy Moons", doi="10.1000/slip"),
    "translated": indexed("translated", title="Guide des côtes du Nord"),
    "pmid:1234567": indexed("pubmed"),
} | {slug: indexed(slug) for slug in ("closed", "gone", "homes", "schools", "unlinked")}  # fmt: skip


def openalex(seen):
    if "filter" not in seen.query:
        return single([item for key, item in INDEX.items() if seen.place.endswith(key)])
    if "closed" in asked(seen):
        return Reply(status=429, headers={"Retry-After": "40000"})
    return {"results": [indexed(slug, copy_of(slug)) for slug in ("dead", "wrong") if slug in asked(seen)]}


def datacite(seen):
    version = {"doi": "10.48550/arxiv.2001.00001", "version": "2", "titles": [{"title": WORKS["bucket"].title}]}
    known = [{"doi": "10.5281/zenodo.1", "url": w.pdf, "titles": [{"title": w.title}]} for w in BATCHED if w.slug in asked(seen)]  # fmt: skip
    return {"data": [{"attributes": item} for item in [*known, *[version] * ("2001.00001" in asked(seen))]]}


def archived_files(seen):
    slug = seen.place.split("/")[-2]
    capture = f"https://web.archive.org/web/20200102030405/https://press.test/{slug}.pdf"
    return {"items": [{"mimetype": "application/pdf", "urls": [{"url": capture}]}]}


@pytest.fixture(scope="module")
def web():
    pdf = {slug: paper(work.title) for slug, work in WORKS.items()}
    routes = knowing_nothing() | playing("eric", lambda seen: [WORKS["schools"]] * ("schools" in asked(seen)))
    routes |= playing("europepmc", lambda seen: [WORKS["pubmed"]] * ("EXT_ID:1234567" in asked(seen)))
    routes |= {f"files.test/{work.slug}.pdf": paper(work.title) for work in (*WORKS.values(), *BATCHED)}
    routes |= {f"{ARCHIVE}/https://press.test/{slug}.pdf": pdf[slug] for slug in WORKS} | pmc_bucket("")
    routes |= {f"doi.org/10.1000/{slug}": redirect(f"https://press.test/{slug}") for slug in (*WORKS, "slip") if slug != "dead"}  # fmt: skip
    routes |= {
        "api.openalex.org/works*": openalex,
        "api.datacite.org/dois": datacite,
        "scholar.archive.org/api/fatcat/v2/release/lookup": lambda seen: {"id": seen.query["id_value"][8:]},
        "scholar.archive.org/api/fatcat/v2/release/*": archived_files,
        f"pub.orcid.org/v3.0/{ORCID}/researcher-urls": {"researcher-url": [{"url": {"value": "home.test/ada"}}]},
        "home.test/ada": "<a href=/teaching>Teaching</a> <a href=/papers>Publications</a>",
        "home.test/papers": f"<li><a href=//files.test/homes.pdf>{WORKS['homes'].title}</a><li>{WORKS['unlinked'].title}",
        "press.test/robots.txt": "",
        "press.test/gone": f"<meta name=citation_title content='{WORKS['gone'].title}'><meta name=citation_pdf_url content=gone.pdf>",
        "press.test/gone.pdf": Reply(status=404),
        "press.test/translated": pdf["translated"],
        "press.test/*": WALL,
        "repository.test/green.pdf": WALL,
        f"{BUCKET}/2001.00001v2.pdf": pdf["bucket"],
        "arxiv.org/pdf/2001.00002v3": pdf["lagging"],
        "content.openalex.org/works/W1.pdf": redirect("https://files.test/stored.pdf"),
        "files.eric.ed.gov/fulltext/schools.pdf": pdf["schools"],
        "pmc-oa-opendata.s3.amazonaws.com/PMC77.10/PMC77.10.pdf": pdf["pubmed"],
    }
    with Web(routes) as web:
        yield web


@pytest.fixture(scope="module")
def run(web, tmp_path_factory):
    dois = {slug: work.doi for slug, work in WORKS.items()} | {"wrong": "10.1000/slip"}
    citations = [record(slug, WORKS[slug].title, doi=doi) for slug, doi in dois.items() if slug != "pubmed"]
    citations += [record(work.slug, work.title) for work in BATCHED] + [
        record("pubmed", author="", url="https://pubmed.ncbi.nlm.nih.gov/1234567/")
    ]
    settings = {f"PASE_{name.upper()}_RATE": 0 for name in SERVICES} | {"PASE_DATACITE_RATE": 2, "DOWNLOAD_SLOTS": "{}"}
    settings |= QUICK | {"PASE_SOURCES": "default", "PASE_OPENALEX_KEY": "secret"}
    return crawl(tmp_path_factory.mktemp("first"), web, citations, {"ingest": 1}, settings)


@pytest.mark.parametrize(
    ("slug", "source", "url"),
    [
        ("walled", "openalex", f"https://{ARCHIVE}/https://press.test/walled.pdf"),
        ("homes", "orcid", "http://files.test/homes.pdf"),
        ("bucket", "openalex", "https://arxiv.org/pdf/2001.00001"),
        ("lagging", "openalex", "https://arxiv.org/pdf/2001.00002v3"),
        ("stored", "openalex", "https://files.test/stored.pdf"),
        ("schools", "eric", "https://files.eric.ed.gov/fulltext/schools.pdf"),
        ("pubmed", "europepmc", "https://pmc-oa-opendata.s3.amazonaws.com/PMC77.10/PMC77.10.pdf"),
        ("translated", "citation", "https://press.test/translated"),
    ],
)
def test_each_way_leads_to_its_copy(run, slug, source, url):
    assert (run[slug]["status"], run[slug]["url"], run[slug]["copies"][0]["trail"]["source"]) == ("found", url, source)


def test_arxiv_itself_is_asked_only_for_what_its_bucket_lacks(run, web):
    assert sorted(web.places("arxiv.org")) == ["arxiv.org/pdf/2001.00002v3", "arxiv.org/pdf/2001.00003v1"]
    assert not web.requests("export.arxiv.org")


def test_the_rest_of_a_site_is_left_once_its_list_shows_the_work_without_a_copy(run, web):
    assert run["unlinked"]["status"] == "not_found" and web.places("home.test") == ["home.test/ada", "home.test/papers"]


def test_a_key_goes_with_a_stored_file_and_not_along_its_redirect(run, web):
    assert {seen.place.partition("/")[0] for seen in web.seen if "authorization" in seen.headers} == {
        "api.openalex.org",
        "content.openalex.org",
    }


def test_no_archive_gives_the_publishers_copy_of_a_closed_work(run, web):
    assert [run[slug]["file"] for slug in ("green", "closed", "gone")] == [None] * 3
    assert not [seen for seen in web.seen if "archive.org" in seen.place and re.search("press.test/(green|closed|gone)", asked(seen))]  # fmt: skip


def test_a_closed_work_behind_a_bot_check_is_a_paywall_and_keeps_its_record(run):
    assert run.outcome("closed") == ("not_found", "paywall") and run.outcome("green") == ("incomplete", "blocked")
    assert (run["closed"]["record"]["source"], run["closed"]["record"]["doi"]) == ("openalex", "10.1000/closed")


def test_a_bad_doi_is_named_and_the_search_goes_on_by_title(run, web):
    assert [(run[slug]["status"], run.causes(slug)[0]) for slug in ("dead", "wrong")] == [
        ("found", "dead_doi"),
        ("found", "wrong_doi"),
    ]
    assert "Icy Moons" in run["wrong"]["rejected"][0]["detail"] and not web.requests("press.test/slip")


def test_a_retracted_work_is_found_and_marked_everywhere(run):
    assert [result["id"] for result in run.lines if result["retracted"]] == ["retracted"] and run.saved("retracted")
    with (run.folder / "report.csv").open(encoding="utf-8-sig", newline="") as table:
        assert [row["id"] for row in csv.DictReader(table) if row["retracted"]] == ["retracted"]
    assert (run.folder / "report.html").read_text(encoding="utf-8").count("· Retracted<") == 1
    works = map(json.loads, pase("export", "--format=jsonl", f"--dir={run.folder}").stdout.splitlines())
    assert [work["title"] for work in works if work["retracted"]] == [WORKS["retracted"].title]


def test_many_citations_share_a_request_and_each_gets_its_own_answer(run, web):
    assert [run[work.slug]["url"] for work in BATCHED] == [work.pdf for work in BATCHED]
    assert len([seen for seen in web.requests("api.datacite.org") if "harbour" in asked(seen)]) < len(BATCHED)


def test_a_source_is_not_asked_outside_its_field(run, web):
    assert not [
        seen for seen in web.requests("sparql.dblp.org") + web.requests("api.ies.ed.gov") if "closed" in asked(seen)
    ]


@pytest.mark.parametrize(("is_listed", "stages"), [(True, [Stage.TITLE]), (False, [Stage.TITLE, Stage.WEB])])
def test_dblp_is_asked_by_author_only_if_it_lacks_the_work(is_listed, stages):
    cited = Citation(title=BATCHED[0].title, authors=(Name("Ada", "Example"),))
    dblp = Dblp(Settings())
    dblp.wait_for, dblp.ask = lambda _: 0, AsyncMock(return_value=[Record(cited)] * is_listed)
    inquiry = Inquiry(cited, [dblp], None)
    while asyncio.run(inquiry.ask_next(Stage.METERED)) is not None:
        pass
    assert [call.args[0].stage for call in dblp.ask.call_args_list] == stages


def test_batches_are_halved_when_full_or_refused_and_a_source_that_says_too_fast_comes_back(tmp_path):
    works, refusals = [Work(f"Wages of the {word} Guild", word) for word in ("tanners", "coopers", "weavers", "dyers")], count()  # fmt: skip

    def hal(seen):
        if next(refusals) < 3:
            return Reply(status=429, headers={"Retry-After": "0"})
        wanted = [work for work in works if work.slug in asked(seen)]
        others = [Work("Another Study", "other")] * 10 * (works[0] in wanted and len(wanted) > 1)
        return Reply(status=400) if len(wanted) > 2 else (others + wanted)[: int(seen.query["rows"])]

    routes = playing("hal", hal) | {f"files.test/{work.slug}.pdf": paper(work.title) for work in works}
    with Web(routes) as web:
        settings = QUICK | {"PASE_SOURCES": "hal", "PASE_HAL_RATE": 0, "PASE_SOURCE_REST": 1}
        run = crawl(tmp_path, web, [record(work.slug, work.title) for work in works], settings=settings)
    assert {result["status"] for result in run.lines} == {"found"} and run.output.count("Resting hal") == 1


def test_misses_in_a_long_queue_hold_up_no_easy_paper_and_the_time_left_covers_the_whole_list(tmp_path):
    citations = [record(f"m{n}", f"Work {n}", url=f"http://slow.test/{n}.pdf") for n in range(60)]
    routes = {"slow.test/robots.txt": "User-agent: *\nCrawl-delay: 30", "easy.test/p.pdf": paper(BATCHED[0].title)}
    with Web(routes) as web:
        settings = QUICK | {"PASE_OPEN_CITATIONS": 40, "CLOSESPIDER_ITEMCOUNT": 1, "CLOSESPIDER_TIMEOUT": 25}
        run = crawl(tmp_path, web, [*citations, record("easy", BATCHED[0].title, url="http://easy.test/p.pdf")], settings=settings)  # fmt: skip
    assert run["easy"]["status"] == "found"
    assert re.search(r"slow.test sets the time left: .* about (29|30|31) min more", run.output)


@pytest.mark.parametrize("is_open", [True, False])
def test_an_archive_is_asked_also_if_the_index_answers_after_the_publisher_has_refused(is_open):
    cited = Citation(title=WORKS["walled"].title, doi="10.1000/walled")
    lead = Lead("https://doi.org/10.1000/walled", LIKELY, is_open=is_open)
    index = SimpleNamespace(
        name="index",
        records_have_home_pages=False,
        queries=lambda clues: [Query(Stage.IDENTIFIER, "https://index.test/", cited.doi)],
        wait_for=lambda query: 0,
        ask=AsyncMock(return_value=[Record(cited, (lead,))]),
    )
    inquiry = Inquiry(cited, [index], None)
    inquiry.note_failure(Visit(replace(lead, is_open=False), Origin("citation")), "https://press.test/a", Cause.BLOCKED)
    asyncio.run(inquiry.ask_next(Stage.IDENTIFIER))
    assert inquiry.clues.dead_links == ("https://press.test/a",) * is_open
