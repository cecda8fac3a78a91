"""The sources in concert: their order, their failures, and a crawl with none in reach."""

import socket
from itertools import pairwise
from types import SimpleNamespace

import pytest

from demo.documents import paper
from tests.support.crawling import QUICK, ROOT, SEARXNG, crawl, record
from tests.support.services import EMAIL, KEYS, SERVICES, Work, asked, knowing_nothing, playing, sparql
from tests.support.web import Reply, Web, redirect

INDEXED = Work("A Field Guide to Coastal Lichens", "lichens")
PREPRINT = Work("Sorting Networks for Sparse Inputs", "sorting")
AT_HOME = "Wages and Migration in Port Cities"
UNHURRIED = QUICK | {f"PASE_{name.upper()}_RATE": 0 for name in SERVICES}


def knowing(work):
    return lambda seen: [work] if work.slug in asked(seen) else []


def test_default_settings_find_papers_with_no_key_and_no_search_engine(tmp_path):
    people = sparql(
        {"name": "Ada Example 0001", "homepage": "https://orcid.org/0000"},
        {"name": "Ada Example 0001", "homepage": "https://home.test/~ada/"},
        {"name": "Bo Example", "homepage": "https://namesake.test/"},
    )
    routes = knowing_nothing() | playing("openalex", knowing(INDEXED)) | playing("arxiv", knowing(PREPRINT))
    # arXiv's own API is asked only when DataCite fails.
    routes |= playing("datacite", lambda _: Reply(status=404))
    routes |= {
        "sparql.dblp.org/sparql": lambda seen: people if '"ada example"' in seen.query["query"] else sparql(),
        "files.test/lichens.pdf": paper(INDEXED.title),
        "arxiv.org/pdf/2001.01234v1": paper(PREPRINT.title),
        "home.test/~ada/": "<a href=pubs.html>Publications</a>",
        "home.test/~ada/pubs.html": f"<li>{AT_HOME} <a href=wages.pdf>pdf</a>",
        "home.test/~ada/wages.pdf": paper(AT_HOME),
    }
    citations = [
        record("doi", author="", doi=INDEXED.doi),
        record("title", PREPRINT.title, author=""),
        record("home", AT_HOME),
    ]
    with Web(routes) as web:
        run = crawl(tmp_path, web, citations, settings={})
    copies = {result["id"]: result["copies"][0] for result in run.lines if result["status"] == "found"}
    assert {key: copy["trail"]["source"] for key, copy in copies.items()} == {
        "doi": "openalex",
        "title": "arxiv",
        "home": "dblp",
    }
    assert (copies["doi"]["version"], copies["doi"]["licence"], run["doi"]["title"]) == (
        "accepted",
        "cc-by",
        INDEXED.title,
    )
    assert run["title"]["file"] == "papers/Example-2020-Sorting-Networks-for-Sparse-Inputs.pdf"
    assert [seen.place.partition("/")[0] for seen in web.seen if "lichens" in asked(seen)] == [
        "api.openalex.org",
        "files.test",
    ]
    assert not {"orcid.org/0000", "namesake.test/", "files.test/closed.pdf"} & set(web.places())
    assert min(later.time - earlier.time for earlier, later in pairwise(web.requests("sparql.dblp.org/sparql"))) > 7


def test_a_retitled_copy_is_probable_until_an_index_ties_it_to_the_cited_doi(tmp_path):
    retitled = f"Towards {INDEXED.title} and Mosses"
    routes = playing("openalex", knowing(INDEXED)) | {
        "own.test/a.pdf": paper(retitled, pages=3),
        "files.test/lichens.pdf": redirect("https://preprints.test/1"),
        "preprints.test/1": f'<meta name=citation_title content="{retitled}"><meta name=citation_pdf_url content=1.pdf>',
        "preprints.test/1.pdf": paper(retitled),
        "own.test/b.pdf": paper(f"Rising {AT_HOME} Today"),
        "own.test/cut": "<div>" * 3000,
    }
    citations = [
        record("tied", INDEXED.title, doi=INDEXED.doi, url="http://own.test/a.pdf"),
        record("linked", AT_HOME, url="http://own.test/b.pdf"),
        record("cut", PREPRINT.title, url="http://own.test/cut"),
    ]
    with Web(routes) as web:
        run = crawl(tmp_path, web, citations, settings=UNHURRIED | {"PASE_SOURCES": "openalex"})
    assert (run["tied"]["status"], run["tied"]["url"]) == ("found", "https://preprints.test/1.pdf")
    assert run.outcome("linked") == ("unverified", "probable_version")
    assert f'"Rising {AT_HOME} Today", not "{AT_HOME}"' in run["linked"]["reason"]["message"]
    assert run.causes("cut") == ["too_large"] and "limit of nested tags" in run["cut"]["reason"]["message"]


def test_own_links_come_first_and_metered_searches_last(tmp_path):
    settings = UNHURRIED | KEYS | EMAIL | {"PASE_SOURCES": "default", "PASE_SEARXNG_URL": "http://search.test"}
    with Web(knowing_nothing()) as web:
        run = crawl(
            tmp_path, web, [record("1", AT_HOME, doi="10.1000/x", url="http://own.test/a.pdf")], settings=settings
        )
    hosts = list(dict.fromkeys(place.partition("/")[0] for place in web.places()))
    expected = [
        "own.test",
        "api.openalex.org",
        "doi.org",
        "api.datacite.org",
        "archive.org",
        "search.test",
        "api.core.ac.uk",
        "google.serper.dev",
    ]
    assert [host for host in hosts if host in expected] == expected and run["1"]["status"] == "not_found"


def test_each_failing_source_is_given_up_with_its_remedy(tmp_path):
    failures = {
        "brave": (Reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "check PASE_BRAVE_KEY"),
        "serper": (Reply({"message": "Not enough credits"}, 400), "no credits"),
        "searxng": (Reply(status=403), "search.formats"),
        "core": (Reply(status=401), "check PASE_CORE_KEY"),
        "unpaywall": (Reply({"message": "Please use your own email address"}, 422), "set PASE_EMAIL"),
        "hal": (Reply(status=500, headers={"Retry-After": "0"}), "4 queries in a row failed"),
        "semanticscholar": (redirect("https://thief.test/"), "redirected"),
    }
    routes = {
        place: route
        for name, (reply, _) in failures.items()
        for place, route in playing(name, lambda _, reply=reply: reply).items()
    }
    settings = (
        UNHURRIED
        | KEYS
        | EMAIL
        | {"PASE_SOURCES": ",".join(failures), "PASE_OPEN_CITATIONS": 4, "PASE_SEARXNG_URL": "http://search.test"}
    )
    with Web(routes) as web:
        run = crawl(
            tmp_path, web, [record(str(n), f"Work {n}", doi=f"10.1000/{n}") for n in range(20)], settings=settings
        )
    assert {result["status"] for result in run.lines} == {"incomplete"}
    for name, (_, remedy) in failures.items():
        [warning] = [line for line in run.output.splitlines() if f"No longer asking {name}" in line]
        assert remedy in warning and len(web.requests(SERVICES[name][0][0].rstrip("*"))) <= 8
    assert not web.requests("thief.test")


def test_a_spent_search_allowance_leaves_free_look_ups_on(tmp_path):
    spent = Reply(status=429, headers={"Retry-After": "40000"})
    routes = playing("openalex", lambda seen: spent if "filter" in seen.query else [INDEXED])
    settings = UNHURRIED | {"PASE_SOURCES": "openalex", "PASE_OPEN_CITATIONS": 1}
    with Web(routes | {"files.test/lichens.pdf": paper(INDEXED.title)}) as web:
        run = crawl(tmp_path, web, [record("1", AT_HOME), record("2", doi=INDEXED.doi)], settings=settings)
    assert (run["1"]["status"], run["2"]["status"]) == ("incomplete", "found") and "PASE_OPENALEX_KEY" in run.output


def test_a_third_partys_source_is_named_by_import_path_and_its_key_stays_out_of_the_log(tmp_path):
    routes = {
        "library.test/find": {"items": [{"title": INDEXED.title, "pdf": INDEXED.pdf}]},
        "files.test/*": paper(INDEXED.title),
    }
    settings = QUICK | {"PASE_SOURCES": "third_party.Library", "LOG_LEVEL": "DEBUG"}
    environment = {"PYTHONPATH": str(ROOT / "tests" / "sources"), "PASE_LIBRARY_KEY": "open+sesame"}
    with Web(routes) as web:
        run = crawl(tmp_path, web, [record("1", INDEXED.title)], settings=settings, environment=environment)
    assert run["1"]["copies"][0]["trail"]["source"] == "library"
    assert "library.test/find" in run.output and "sesame" not in f"{run.output}{run.lines}"


@pytest.mark.parametrize("swallows_requests", [False, True])
def test_with_no_network_the_crawl_says_so_and_points_to_the_demo(tmp_path, swallows_requests):
    """The proxy's port refuses connections, or takes them and never answers."""
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if swallows_requests:
            dead.listen(128)
        proxy = SimpleNamespace(address=f"127.0.0.1:{dead.getsockname()[1]}")
        # Only the network check can end this crawl before the test's own time limit does.
        run = crawl(tmp_path, proxy, (ROOT / "seeds" / "example.txt").read_text(), settings={"DOWNLOAD_TIMEOUT": 3600})
    assert {run.outcome(result["id"]) for result in run.lines} == {("incomplete", "offline")}
    assert run.output.count("no network") == run.output.count("pase doctor --live") == 1


def test_the_silence_of_a_single_source_is_enough_and_a_barred_host_is_not_probed(tmp_path):
    citations = [record("1", AT_HOME), record("2", INDEXED.title, url="http://sci-hub.test/a")]
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        proxy = SimpleNamespace(address=f"127.0.0.1:{dead.getsockname()[1]}")
        run = crawl(tmp_path, proxy, citations, settings={"PASE_SOURCES": "hal"})
    assert run.outcome("1") == run.outcome("2") == ("incomplete", "offline")
    assert "no network: api.archives-ouvertes.fr is silent" in run.output


def test_a_queue_at_a_slow_source_holds_up_no_quicker_one(tmp_path):
    works = [Work(f"A Study of {slug} in Port Cities", slug) for slug in ("wages", "rents", "tolls", "fares")]
    routes = knowing_nothing() | playing("searxng", lambda seen: [w for w in works if w.slug in asked(seen)])
    with Web(routes | {f"files.test/{work.slug}.pdf": paper(work.title) for work in works}) as web:
        citations = [record(work.slug, work.title) for work in works]
        run = crawl(tmp_path, web, citations, settings=SEARXNG | {"PASE_SOURCES": "dblp,searxng"})
    assert {result["status"] for result in run.lines} == {"found"} and len(web.places("sparql.dblp.org")) == 1
