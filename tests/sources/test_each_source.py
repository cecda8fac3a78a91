"""Every source in a real crawl, against a service that answers each citation in another way."""

import re

import pytest

from demo.documents import paper
from pase_crawler.sources.registry import BUILT_IN
from tests.support.crawling import QUICK, crawl, record
from tests.support.services import EMAIL, KEYS, SERVICES, Work, asked, playing, pmc_bucket
from tests.support.web import Reply, Web, redirect

HIT = Work('"Lichens", mosses, and ferns: what grows where?', "lichens")
NEAR = Work("Glaciers of the southern islands, part II", "glaciers")
CITED = {
    "lichens": HIT.title,
    "glaciers": "Glaciers of the southern islands",
    "tariffs": "Tariffs that nobody has written about",
    "sonnets": "Sonnets with a malformed reply",
    "enzymes": "Enzymes asked for too fast",
    "bridges": "Bridges beyond the quota",
    "dialects": "Dialects after the source has stopped",
}


def service():
    has_refused = []

    def answer(seen):
        text = asked(seen)
        if "sonnets" in text:
            return Reply("<html><p>Please wait</p>")
        if "enzymes" in text and not has_refused:
            has_refused.append(True)
            return Reply(status=429, headers={"Retry-After": "0"})
        if "bridges" in text:
            return Reply(status=429, headers={"Retry-After": "40000"})
        return [work for work in (HIT, NEAR) if work.slug in text]

    return answer


def citation(name, slug):
    """Two of the sources take something other than a title."""
    extra = {"unpaywall": {"doi": f"10.1000/{slug}"}, "wayback": {"url": f"http://gone.test/{slug}.pdf"}}
    return record(slug, CITED[slug], author="", **extra.get(name, {}))


@pytest.fixture(scope="module", params=[name for name in BUILT_IN if name not in ("orcid", "fatcat")])
def played(request, tmp_path_factory):
    """ORCID and fatcat go by what another source has said, so test_first_run.py has them."""
    name, right, near = request.param, paper(HIT.title), paper(NEAR.title)
    archive = "web.archive.org/web/20200102030405id_/http://gone.test"
    files = {f"{place}/lichens.pdf": right for place in ("files.test", archive)}
    files |= {f"{place}/glaciers.pdf": near for place in ("files.test", archive)}
    files |= {"arxiv.org/pdf/2001.01234v1": right, "pmc-oa-opendata.s3.amazonaws.com/PMC77.10/PMC77.10.pdf": right}
    files["files.eric.ed.gov/fulltext/lichens.pdf"] = right
    if name == "crossref":
        files["doi.org/10.1000/lichens"] = redirect(HIT.pdf)
    barring = {f"{place.partition('/')[0]}/robots.txt": "User-agent: *\nDisallow: /" for place in SERVICES[name][0][:1]}
    settings = QUICK | KEYS | EMAIL | {"PASE_SOURCES": name, "PASE_SEARXNG_URL": "http://search.test"}
    settings |= {f"PASE_{name.upper()}_RATE": 0, "PASE_OPEN_CITATIONS": 1, "LOG_LEVEL": "WARNING"}
    with Web(files | barring | pmc_bucket(HIT.title) | playing(name, service())) as web:
        run = crawl(tmp_path_factory.mktemp(name), web, [citation(name, slug) for slug in CITED], settings=settings)
    return name, run, web


def test_a_hit_is_found_although_robots_txt_bars_the_api(played):
    _, run, _ = played
    assert run["lichens"]["status"] == "found" and run.saved("lichens") == paper(HIT.title)


def test_a_titles_punctuation_never_reaches_the_services_syntax(played):
    name, _, web = played
    question = next(asked(seen) for seen in web.requests(SERVICES[name][0][0].rstrip("*")))
    takes_title = name not in ("unpaywall", "wayback")
    assert bool(re.search(r"lichens mosses (and )?ferns (what )?grows where(?!\?)", question)) == takes_title


def test_a_near_miss_and_an_empty_reply_are_plain_misses(played):
    name, run, web = played
    assert run["glaciers"]["status"] == run["tariffs"]["status"] == "not_found"
    has_no_titles_to_compare = name in ("searxng", "brave", "serper", "wayback")
    assert has_no_titles_to_compare or "files.test/glaciers.pdf" not in web.places()


def test_a_malformed_reply_leaves_its_citation_incomplete(played):
    _, run, _ = played
    assert (
        run.outcome("sonnets") == ("incomplete", "source_failed") and "malformed" in run["sonnets"]["reason"]["message"]
    )


def test_a_short_rate_limit_is_waited_out(played):
    _, run, _ = played
    assert run["enzymes"]["status"] == "not_found"


def test_a_spent_quota_stops_the_source_and_is_said_once(played):
    name, run, web = played
    assert run.outcome("bridges") == run.outcome("dialects") == ("incomplete", "source_failed")
    assert len(re.findall(f"No longer \\w+ {name} for \\d+ min: .*quota", run.output)) == 1
    assert not [seen for seen in web.requests(SERVICES[name][0][0].rstrip("*")) if "dialects" in asked(seen)]


def test_a_key_goes_to_its_own_service_and_nowhere_else(played):
    name, run, web = played
    own_host, key = SERVICES[name][0][0].partition("/")[0], KEYS.get(f"PASE_{name.upper()}_KEY")
    key = key or (EMAIL["PASE_EMAIL"] if name in ("crossref", "unpaywall") else None)
    for seen in web.seen:
        sent = re.findall(r"secret-[\w@.]+", f"{asked(seen)} {seen.headers}")
        assert sent == ([key] if key and seen.place.startswith(own_host) else [])
    assert "secret" not in f"{run.output}{run.lines}"
