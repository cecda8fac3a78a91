import json

import pytest

from demo.documents import first_page, paper, pdf, slides, supplement
from pase_crawler.collection.folder import Folder
from pase_crawler.errors import InputError
from pase_crawler.harvest.documents import glance
from pase_crawler.harvest.history import DAY, History, SiteVisit
from pase_crawler.harvest.scope import Blocklist, is_within, scope_of
from pase_crawler.library.claims import settle
from pase_crawler.library.offers import offers_of
from pase_crawler.model.statements import stated_licence, stated_version
from tests.support import processes
from tests.support.crawling import ROOT, clean_environment
from tests.support.web import Reply, Web, redirect

TITLES = [
    "Sorting Networks for Sparse Inputs",
    "A Field Guide to Coastal Lichens",
    "Tidal Heating of Icy Moons",
    "Wages in Port Cities",
]


def tagged(body, tag):
    return lambda seen: (
        Reply(status=304) if seen.headers.get("if-none-match") == tag else Reply(body, headers={"ETag": tag})
    )


def harvest(folder, web):
    (folder / "blocked.txt").write_text("# not these\nbarred.test\nuni.test/~ada/drafts/\n")
    command = [
        "scrapy",
        "crawl",
        "harvest",
        "-a",
        "seeds=http://old.test/",
        "-a",
        f"blocklist={folder / 'blocked.txt'}",
    ]
    command += ["-s", f"PASE_DIR={folder}", "-s", "DOWNLOAD_DELAY=0", "-O", str(folder / "feed.jsonl")]
    web.seen.clear()
    run = processes.run(*command, cwd=ROOT, env=clean_environment() | {"http_proxy": f"http://{web.address}"})
    assert run.returncode == 0, run.stderr
    found, fed = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("harvest.jsonl", "feed.jsonl")
    )
    assert found == fed
    return {document["title"]: document for document in found}


def test_a_harvest_keeps_the_papers_with_their_entries_and_the_next_only_what_is_new(tmp_path):
    entries = (
        f'<ul><li>A. Example. <b>{TITLES[0]}</b>. Sample Letters, 2020. <a href="1.pdf">pdf</a> <a href="talk.pdf">slides</a>'
        f'<li>A. Example. <b>{TITLES[1]}</b>. Shore Notes, 2021. <a href="http://archive.test/2.pdf">postprint</a>'
        ' <a href="https://doi.org/10.1000/shore.1">doi</a> (CC BY-NC)</ul>'
        '<a href="more.pdf">more</a>'
        '<a href="copy.pdf">mirror</a> <a href="http://files.barred.test/3.pdf">x</a> <a href="drafts/3.pdf">x</a>'
    )
    routes = {
        "old.test/": redirect("http://uni.test/~ada/"),
        "uni.test/~ada/": tagged(
            '<a href="news">News</a> <a href="papers">Publications</a> <a href="/~bo/">Bo</a>', '"h"'
        ),
        "uni.test/~ada/news": "<p>Nothing new.",
        "uni.test/~ada/papers": tagged(entries, '"l"'),
        "uni.test/~ada/1.pdf": tagged(paper(TITLES[0]), '"1"'),
        "uni.test/~ada/copy.pdf": paper(TITLES[0]),
        "uni.test/~ada/talk.pdf": slides(TITLES[0]),
        "uni.test/~ada/more.pdf": supplement(TITLES[2]),
        "archive.test/2.pdf": paper(TITLES[1]),
    }
    with Web(routes) as web:
        first = harvest(tmp_path, web)
        places = web.places()
        assert set(places) == set(routes) and places.index("uni.test/~ada/papers") < places.index("uni.test/~ada/news")
        assert list(first) == TITLES[:2] and (tmp_path / first[TITLES[1]]["file"]).read_bytes() == paper(TITLES[1])
        assert (
            first[TITLES[1]]["block"].startswith(f"A. Example. {TITLES[1]}. Shore Notes, 2021.")
            and TITLES[0] not in first[TITLES[1]]["block"]
        )
        described = [first[TITLES[1]][name] for name in ("venue", "year", "doi", "version", "licence")]
        assert described == ["Shore Notes", 2021, "10.1000/shore.1", "accepted", "cc-by-nc"]
        assert first[TITLES[0]]["version"] is first[TITLES[0]]["licence"] is None
        (offer,) = offers_of(first[TITLES[1]], Folder(tmp_path))
        work = settle([("extracted", {"year": 2019}), *offer.provenance.claims.items()]).citation
        (find,) = offer.provenance.finds
        assert [work.venue, work.year, work.doi, find["version"], find["licence"]] == described
        assert harvest(tmp_path, web) == {}
        assert [seen.headers.get("if-none-match") for seen in web.seen if seen.place.endswith(".pdf")] == ['"1"']
        web.routes |= {
            "uni.test/~ada/papers": entries + '<a href="4.pdf">new</a>',
            "uni.test/~ada/4.pdf": paper(TITLES[3]),
        }
        web.routes["uni.test/~ada/1.pdf"] = tagged(paper(TITLES[2]), '"2"')
        assert set(harvest(tmp_path, web)) == set(TITLES[2:])


@pytest.mark.parametrize(
    "seed", ["http://www.uni.test/~ada", "https://uni.test/~ada/", "http://uni.test/~ada/papers.html"]
)
def test_a_site_is_its_seeds_folder(seed):
    urls = ("http://uni.test/~ada", "http://uni.test/%7Eada/a/b?c", "http://uni.test/~adam/", "http://other.test/~ada/")
    assert [is_within(url, scope_of(seed)) for url in urls] == [True, True, False, False]


def test_a_moved_site_long_lists_signed_links_and_a_paper_that_failed_at_first(tmp_path):
    def listing(seen):
        number = int(seen.query.get("page", 0))
        entries = f'<li>{TITLES[0]} <a href="get.pdf">pdf</a><li>{TITLES[1]} <a href="http://other.test/2.pdf">pdf</a>'
        return tagged(entries if number == 8 else f'<a href="?page={number + 1}">Next</a>', '"p"')(seen)

    routes = {
        "old.test/": '<meta http-equiv="refresh" content="0; url=http://uni.test/~ada.example">',
        "uni.test/~ada.example": redirect("/~ada.example/"),
        "uni.test/~ada.example/": '<a href="list">List</a> <a href="/~bo/">Bo</a>',
        "uni.test/~ada.example/list": listing,
        "uni.test/~ada.example/get.pdf": lambda seen: redirect(f"http://store.test/1.pdf?signed={seen.time}", 302),
        "store.test/1.pdf": paper(TITLES[0]),
        "other.test/2.pdf": Reply(status=500),
    }
    with Web(routes) as web:
        assert list(harvest(tmp_path, web)) == TITLES[:1] and not web.requests("uni.test/~bo")
        web.routes["other.test/2.pdf"] = paper(TITLES[1])
        assert harvest(tmp_path, web)[TITLES[1]]["block"] == f"{TITLES[1]} pdf"
        assert not web.requests("store.test")


def test_a_heading_on_supplements_inside_the_text_does_not_cost_the_paper():
    title, byline, _, abstract, introduction, *text = first_page(TITLES[0], "Ada Example")
    data = pdf([title, byline, introduction, (10, "Supplementary material"), abstract, *text], text)
    assert glance(data, False)["title"] == TITLES[0]


def test_a_blocklist_bars_hosts_with_their_subdomains_and_beginnings_of_addresses():
    blocklist = Blocklist(["barred.test", "https://uni.test/drafts/"])
    urls = ("http://a.barred.test/x", "http://www.uni.test/drafts/a.pdf", "http://unbarred.test/", "http://uni.test/")
    assert [blocklist.bars(url) for url in urls] == [True, True, False, False]
    with pytest.raises(InputError, match="not a host"):
        Blocklist(["two words"])


def days_until_due(news, *, kept=("a",), problems=0):
    visits = [SiteVisit(7 * DAY * week, 10, new) for week, new in enumerate(news)]
    visits += [SiteVisit(visits[-1].time + 1, 1, 0, "down")] * problems
    history = History.parse(History({}, list(kept), visits).as_dict())
    return round((history.due - visits[-1].time) / DAY)


def test_a_site_is_due_sooner_the_more_it_changes_and_seldom_if_it_yields_nothing():
    assert History().due == 0 and days_until_due([5]) == 7
    assert days_until_due([5, 1, 1, 1, 1]) < days_until_due([5, 0, 1, 0, 1]) < days_until_due([5, 0, 0, 0, 0]) == 28
    assert days_until_due([0, 0], kept=()) == 90
    assert [days_until_due([5], problems=count) for count in (1, 3)] == [1, 4]


@pytest.mark.parametrize(
    ("text", "version", "licence"),
    [
        ("Preprint submitted to Sample Letters", "submitted", None),
        ("arXiv preprint arXiv:2001.01234", None, None),
        ("Accepted manuscript, under creativecommons.org/licenses/by-nc-nd/4.0/", "accepted", "cc-by-nc-nd"),
        ("This is the published version. Creative Commons Attribution-\nShareAlike", "published", "cc-by-sa"),
        ("We release our dataset under CC BY 4.0.", None, None),
        ("Photograph: CC BY 4.0. © 2021 Sample Press. All rights reserved.", None, None),
        ("It may differ from the published version.", None, None),
    ],
)
def test_a_version_or_licence_is_recorded_only_where_it_is_stated(text, version, licence):
    assert (stated_version(text), stated_licence(text)) == (version, licence)
