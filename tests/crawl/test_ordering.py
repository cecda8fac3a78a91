"""The order and the pace of requests, as the servers see them."""

import threading
from itertools import pairwise
from types import SimpleNamespace

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from demo.documents import paper
from pase_crawler.crawl import queue
from pase_crawler.crawl.internals import Downloader
from tests.support.crawling import QUICK, crawl, record
from tests.support.web import Web

TITLE = "Sorting Networks for Sparse Inputs"
TREE = {
    "site.test/": "<a href=hobbies>Hobbies</a> <a href=group>Group</a> <a href=x>Forschung</a>",
    "site.test/group": "<a href=garden>Garden</a> <a href=papers>List</a> <a href=sparse-sorting-networks>A result</a>",
    "site.test/*": "Nothing here.<br>",
}


def visits(folder, arguments, settings=()):
    with Web(TREE) as web:
        crawl(folder, web, [record("1", TITLE)], {"seeds": "http://site.test/"} | arguments, QUICK | dict(settings))
    return [place.removeprefix("site.test/") for place in web.places()][1:]


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("bfs", ["group", "x", "papers", "hobbies", "garden", "sparse-sorting-networks"]),
        ("dfs", ["group", "papers", "x", "garden", "sparse-sorting-networks", "hobbies"]),
        ("best", ["group", "sparse-sorting-networks", "papers", "x", "hobbies", "garden"]),
    ],
)
def test_each_strategy_has_its_order(tmp_path, strategy, expected):
    assert visits(tmp_path, {"strategy": strategy}) == expected


def test_the_random_order_still_puts_favoured_links_first_and_the_words_can_be_set(tmp_path):
    order = visits(tmp_path, {"strategy": "random"}, {"PASE_LINK_WORDS": "hobb,group,garden"})
    assert (set(order[:3]), len(order)) == ({"hobbies", "group", "garden"}, 6)


def test_a_host_is_asked_once_a_second_by_default_or_as_its_robots_txt_says(tmp_path):
    pages = {
        f"{host}/": "<a href=//www.a.test/papers>Papers</a><a href=research>Research</a>"
        for host in ("a.test", "b.test")
    }
    with Web(pages | {"b.test/robots.txt": "User-agent: *\nCrawl-delay: 2"}) as web:
        citations = [record(host, TITLE, url=f"http://{host}/") for host in ("a.test", "b.test")]
        crawl(tmp_path, web, citations, settings={"PASE_SOURCES": "none"})
    for host, delay in (("a.test", 1), ("b.test", 2)):
        times = [seen.time for seen in web.seen if host in seen.place.partition("/")[0]]
        assert len(times) >= 3
        assert min(later - earlier for earlier, later in pairwise(times)) > 0.6 * delay


def test_a_stalled_host_holds_up_no_other(tmp_path):
    """The stalled host answers only after the healthy one has been crawled to its end."""
    healthy_is_done, released_in_time = threading.Event(), []
    routes = {
        "stalled.test/robots.txt": "",
        "stalled.test/*": lambda _: released_in_time.append(healthy_is_done.wait(30)) or "<p>Late.",
        "healthy.test/": "<a href=papers>Papers</a>",
        "healthy.test/papers": f"<a href=a.pdf>{TITLE}</a>",
        "healthy.test/a.pdf": lambda _: healthy_is_done.set() or paper(TITLE),
    }
    citations = [record(f"s{n}", f"Stalled work {n}", url=f"http://stalled.test/{n}") for n in range(12)]
    with Web(routes) as web:
        settings = QUICK | {"CONCURRENT_REQUESTS": 3}
        run = crawl(tmp_path, web, [*citations, record("h", TITLE, url="http://healthy.test/")], settings=settings)
    assert run["h"]["status"] == "found" and released_in_time == [True] * 12


def test_a_page_met_for_one_citation_answers_another(tmp_path):
    other, is_read = "A Field Guide to Coastal Lichens", threading.Event()
    routes = {
        "site.test/": f"<li><a href=a.pdf>{TITLE}</a><li><a href=b.pdf>{other}</a>",
        "site.test/a.pdf": lambda _: is_read.set() or paper(TITLE),
        "site.test/b.pdf": paper(other),
        "elsewhere.test/": lambda _: is_read.wait(30) and "<p>Nothing.",
    }
    with Web(routes) as web:
        run = crawl(
            tmp_path,
            web,
            [record("1", TITLE, url="http://site.test/"), record("2", other, url="http://elsewhere.test/")],
        )
    assert run["2"]["copies"][0]["trail"]["source"] == "shared_page"


def test_priority_decides_between_hosts_but_a_weak_request_does_not_wait_for_ever(monkeypatch):
    crawler = Crawler(Spider, Settings({"DOWNLOAD_HANDLERS_BASE": {}, "DOWNLOADER_MIDDLEWARES_BASE": {}}))
    crawler.engine = SimpleNamespace(downloader=Downloader(crawler))
    requests = queue.FocusedPriorityQueue(crawler)
    for second, name, priority in [(0, "weak", 1), (0, "strong", 99), (1, "middling", 50), (60, "late", 100)]:
        monkeypatch.setattr(queue, "monotonic", lambda second=second: second)
        requests.push(Request(f"http://{name}.test/", priority=priority))
    assert [requests.pop().url[7:-6] for _ in range(len(requests))] == ["strong", "middling", "weak", "late"]
