"""What someone who knows Scrapy can rely on."""

import json
import threading

from demo.documents import paper
from pase_crawler import settings
from tests.support.crawling import QUICK, ROOT, crawl, record
from tests.support.web import Web

TITLE = "Sorting Networks for Sparse Inputs"
PIPELINE = """
import json

class Mine:
    def process_item(self, item):
        print("saw", json.dumps(item["id"]) if type(item) is dict else type(item))
        return item | {"mine": True}
"""


def test_a_users_pipeline_and_feed_get_each_result_once_and_nothing_else(tmp_path):
    (tmp_path / "mine.py").write_text(PIPELINE)
    own = QUICK | {"ITEM_PIPELINES": json.dumps(settings.ITEM_PIPELINES | {"mine.Mine": 501}), "LOG_LEVEL": "INFO"}
    citations = [record("a", TITLE), record("twin", TITLE), record("miss", "Coastal Lichens"), record("bad")]
    options = {"environment": {"PYTHONPATH": f"{tmp_path}:{ROOT}"}, "options": ["-O", tmp_path / "feed.jsonl"]}
    with Web({"a.test/": f'<li>{TITLE} <a href="p.pdf">pdf</a>', "a.test/p.pdf": paper(TITLE)}) as web:
        # The second run has every result from the journal.
        for _ in range(2):
            run = crawl(tmp_path, web, citations, {"seeds": "http://a.test/"}, own, **options)
            fed = [json.loads(line) for line in (tmp_path / "feed.jsonl").read_bytes().splitlines()]
            seen = sorted(line[4:] for line in run.output.splitlines() if line.startswith("saw "))
            assert seen == ['"a"', '"bad"', '"miss"', '"twin"'] and len(fed) == 4
            assert all(result == run[result["id"]] | {"mine": True} for result in fed)
            assert "'item_scraped_count': 4" in run.output and "item_dropped_count" not in run.output


def test_the_scheduler_sends_a_favoured_link_before_an_unfavoured_one_that_was_queued_earlier(tmp_path):
    """Three citations each have one link to a host that takes a request at a time, and is busy with the first."""
    is_busy, is_dull_read, is_apt_read = threading.Event(), threading.Event(), threading.Event()

    def page(link, after, then):
        return lambda _: after.wait(30) and not threading.Timer(0.3, then.set).start() and link

    routes = {
        "busy.test/first": lambda _: is_busy.set() or (is_apt_read.wait(30) and "<p>Nothing."),
        "dull.test/": page('<a href="http://busy.test/hobbies">Hobbies</a>', is_busy, is_dull_read),
        "apt.test/": page('<a href="http://busy.test/publications">Publications</a>', is_dull_read, is_apt_read),
    }
    urls = ("http://busy.test/first", "http://dull.test/", "http://apt.test/")
    citations = [record(str(n), f"Work {n}", url=url) for n, url in enumerate(urls)]
    with Web(routes) as web:
        crawl(tmp_path, web, citations, {"strategy": "bfs"}, QUICK | {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert web.places("busy.test") == ["busy.test/first", "busy.test/publications", "busy.test/hobbies"]


def test_a_large_file_passes_the_middlewares_whole(tmp_path):
    """It waits on disk, and Scrapy's own cache must still get its bytes."""
    large = paper(TITLE) + bytes(range(256)) * 8000
    cached = QUICK | {"HTTPCACHE_ENABLED": 1, "HTTPCACHE_DIR": tmp_path / "cache"}
    with Web({"a.test/p.pdf": large}) as web:
        for name in ("first", "second"):
            run = crawl(tmp_path / name, web, [record("1", TITLE, url="http://a.test/p.pdf")], settings=cached)
            assert run.saved("1") == large and web.places() == ["a.test/p.pdf"]
