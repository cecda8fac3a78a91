"""Real workers on a real Redis."""

import hashlib
import json
import signal
import threading
import time
from itertools import pairwise
from pathlib import Path

import pytest

from demo.documents import paper, slides
from pase_crawler.fleet.queue import SET_ASIDE_AFTER
from tests.support.crawling import needs, record
from tests.support.fleet import Fleet, Redis, wait_until
from tests.support.web import Reply, Web

pytestmark = [needs("redis-server"), pytest.mark.slow]


def title(number):
    return f"On {hashlib.sha256(b'%d' % number).hexdigest()[:30]}"


@pytest.fixture
def server(tmp_path):
    with Redis(tmp_path) as server:
        yield server


def enqueue(fleet, tmp_path, urls, *flags):
    (tmp_path / "in.txt").write_text("\n".join(record(f"c{n}", title(n), url=url) for n, url in enumerate(urls)))
    return fleet.pase("enqueue", tmp_path / "in.txt", *flags)


def test_a_killed_worker_and_a_redis_restart_lose_and_repeat_nothing(tmp_path, server):
    def slowly(seen):
        time.sleep(0.4)
        return paper(title(int(seen.place.partition(".")[0][1:])))

    with (
        Web({f"s{n}.test/p.pdf": slowly for n in range(48)}) as web,
        Fleet(tmp_path, server, web, PASE_WORKER_JOBS="4") as fleet,
    ):
        assert "Queued 48 jobs" in enqueue(fleet, tmp_path, [f"http://s{n}.test/p.pdf" for n in range(48)])
        doomed = fleet.worker()
        wait_until(lambda: server.client.hlen("pase:results") >= 2 and server.client.zcard("pase:leases"))
        doomed.kill()
        survivor = fleet.start("scrapy", "crawl", "pase", "-a", "drain=1", "-s", "DOWNLOAD_DELAY=0")
        wait_until(lambda: server.client.hlen("pase:results") >= 12)
        assert server.client.llen("pase:start_urls")
        server.restart()
        assert survivor.wait(90) == 0
        assert "48 citations: 48 found" in fleet.pase("collect")
        status = json.loads(fleet.pase("status"))
    assert [(result["id"], Path(result["file"]).read_bytes()) for result in fleet.lines()] == [
        (f"c{n}", paper(title(n))) for n in range(48)
    ]
    assert (
        len(list(fleet.folder.glob("papers/*.pdf")))
        == (fleet.folder / "in-linked.ris").read_text().count("L1  - ")
        == 48
    )
    assert (status["queued"], status["running"], status["finished"], status["workers"]) == (0, 0, 48, {})
    assert "data:image/jpeg" in (fleet.folder / "report.html").read_text()


def test_the_fleet_keeps_one_pace_for_a_host_and_one_quota_for_a_source(tmp_path, server):
    lock, serving = threading.Lock(), [0]

    def counted(seen):
        with lock:
            serving.append(serving[-1] + 1)
        time.sleep(0.9)
        with lock:
            serving.append(serving[-1] - 1)
        return Reply(status=404)

    routes = {
        "one.test/robots.txt": "",
        "one.test/*": counted,
        "search.test/*": Reply(status=429, headers={"Retry-After": "7200"}),
    }
    variables = {"PASE_WORKER_JOBS": "2", "PASE_SOURCES": "searxng", "PASE_SEARXNG_URL": "http://search.test"}
    with Web(routes) as web, Fleet(tmp_path, server, web, **variables) as fleet:
        workers = [fleet.worker(delay=0.3) for _ in range(3)]
        wait_until(lambda: server.client.hlen("pase:workers") == 3)
        enqueue(fleet, tmp_path, [f"http://one.test/{n}.pdf" for n in range(10)])
        fleet.pase("collect", "--wait")
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        assert all(worker.wait(30) == 0 and "finished 0 jobs" not in worker.communicate()[0] for worker in workers)
    times = [seen.time for seen in web.requests("one.test")]
    assert max(serving) == 2 and times[-1] - times[0] > 0.27 * (len(times) - 1)
    assert min(later - earlier for earlier, later in pairwise(times[::3])) > 0.5
    assert len(web.requests("search.test")) <= 2
    assert {result["reason"]["code"] for result in fleet.lines()} == {"source_failed"}


def test_pushed_jobs_a_deadly_job_and_a_stopped_worker(tmp_path, server):
    routes = {
        "a.test/": f'<li>{title(1)} <a href="1.pdf">pdf</a>',
        "a.test/1.pdf": paper(title(1)),
        "a.test/2.pdf": paper(title(2)),
    }
    with Web(routes) as web, Fleet(tmp_path, server, web) as fleet:
        web.routes["hang.test/*"] = lambda _: web.closing.wait()
        jobs = [
            title(1),
            json.dumps({"id": "two", "title": title(2), "url": "http://a.test/2.pdf"}),
            "{broken",
            title(3),
            "http://hang.test/p.pdf",
        ]
        server.client.lpush("pase:start_urls", *jobs)
        server.client.hset("pase:deaths", hashlib.sha1(title(3).encode()).hexdigest(), SET_ASIDE_AFTER)
        worker = fleet.worker("--seed", "http://a.test/")
        wait_until(lambda: server.client.hlen("pase:results") == 4)
        worker.send_signal(signal.SIGTERM)
        assert worker.wait(30) == 0
        assert server.client.lrange("pase:start_urls", 0, -1) == [b"http://hang.test/p.pdf"] and not server.client.hlen(
            "pase:deaths"
        )
        assert "1 job still queued" in fleet.pase("collect", code=1)
        (tmp_path / "3.pdf").write_bytes(paper(title(3)))
        aside = next(result for result in fleet.lines() if result["title"] == title(3))
        assert (aside["status"], aside["reason"]["code"]) == ("incomplete", "set_aside")
        fleet.pase("attach", aside["id"], tmp_path / "3.pdf")
        fleet.pase("collect", code=1)
        assert "nothing to collect" in fleet.pase("collect", "--run", "other")
    outcomes = {
        result["title"]: (result["status"], result["reason"] and result["reason"]["code"]) for result in fleet.lines()
    }
    assert outcomes[title(1)] == outcomes[title(2)] == ("found", None)
    assert outcomes[title(3)] == ("found", None) and len(outcomes) == 4


def test_scheduled_harvests_report_each_paper_once(tmp_path, server):
    routes = {
        "a.test/": '<a href="1.pdf">one</a> <a href="s.pdf">talk</a>',
        "a.test/1.pdf": paper(title(1)),
        "a.test/s.pdf": slides(title(1)),
    }
    (tmp_path / "sites.txt").write_text("http://a.test/\n")
    with Web(routes) as web, Fleet(tmp_path, server, web) as fleet:
        assert ["Queued 1 site" in fleet.pase("schedule", tmp_path / "sites.txt") for _ in range(2)] == [True, False]
        fleet.start("scrapy", "crawl", "harvest", "-s", "DOWNLOAD_DELAY=0")
        fleet.pase("collect", "--wait")
        assert [document["url"] for document in fleet.lines("harvest.jsonl")] == ["http://a.test/1.pdf"]
        assert "Queued 0 sites" in fleet.pase("schedule", tmp_path / "sites.txt")
        web.routes |= {"a.test/": routes["a.test/"] + '<a href="2.pdf">two</a>', "a.test/2.pdf": paper(title(2))}
        web.seen.clear()
        server.client.lpush("pase:start_urls", '{"site": "http://a.test/"}')
        fleet.pase("collect", "--wait")
        assert [document["url"] for document in fleet.lines("harvest.jsonl")] == ["http://a.test/2.pdf"]
        assert web.places() == ["a.test/", "a.test/2.pdf"]
        server.client.lpush("pase:start_urls", '{"site": "http://gone.test/"}')
        assert "http://gone.test/ was not wholly read" in fleet.pase("collect", "--wait")


def test_without_a_server_a_command_says_so(tmp_path, server):
    with Web() as web, Fleet(tmp_path, server, web) as fleet:
        server.__exit__()
        assert fleet.pase("status", code=2).startswith("The Redis server at REDIS_URL cannot be used")


def test_workers_share_replies_within_a_bound_and_a_failed_retry_takes_no_file_away(tmp_path, server):
    listing, sizes = "".join(f'<li>{title(n)} <a href="{n}.pdf">pdf</a>' for n in range(6)), []

    def document(seen):
        sizes.append(sum(map(len, server.client.hvals("pase:replies"))))
        time.sleep(0.3)
        return paper(title(int(seen.place[7]))).ljust(5500)

    with (
        Web({"a.test/": listing, "a.test/robots.txt": "", "a.test/*": document}) as web,
        Fleet(tmp_path, server, web, PASE_WORKER_JOBS="1", PASE_SHARED_CACHE_MB="0.1") as fleet,
    ):
        workers = [fleet.worker() for _ in range(2)]
        wait_until(lambda: server.client.hlen("pase:workers") == 2)
        enqueue(fleet, tmp_path, ["http://a.test/"] * 6)
        fleet.pase("collect", "--wait", f"--dir={tmp_path / 'first'}")
        assert sorted(web.places()) == ["a.test/", *(f"a.test/{n}.pdf" for n in range(6))]
        assert max(sizes) > 5500 and not server.client.exists("pase:replies")
        web.routes.clear()
        web.seen.clear()
        assert "Queued 6 jobs" in fleet.pase("enqueue", tmp_path / "in.txt", "--retry=all")
        assert "6 found" in fleet.pase("collect", "--wait") and "a.test/" in web.places()
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        assert all(worker.wait(30) == 0 and "finished 0 jobs" not in worker.communicate()[0] for worker in workers)
        web.seen.clear()
        assert fleet.pase("find", tmp_path / "in.txt") and not web.seen
    assert all(Path(result["file"]).is_file() for result in fleet.lines())


def test_waiting_rides_out_a_restart_and_tells_of_a_lost_run(tmp_path, server):
    with Web({"a.test/p.pdf": paper(title(0))}) as web, Fleet(tmp_path, server, web) as fleet:
        for mishap, code, words in ((server.client.flushall, 1, "lost this run"), (server.restart, 0, "1 found")):
            enqueue(fleet, tmp_path, ["http://a.test/p.pdf"])
            waiting = fleet.start("pase", "collect", "--wait")
            wait_until(lambda: server.client.exists("pase:mark"))
            mishap()
            fleet.worker("--drain").wait(60)
            assert (waiting.wait(60), words in waiting.communicate()[0]) == (code, True)
