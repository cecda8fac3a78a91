import asyncio
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.collection.inputs import Input
from pase_crawler.collection.retry import Attempt, Retry, RetryPolicy
from pase_crawler.crawl.replies import Reply
from pase_crawler.crawl.tasks import CitationTask, SiteTask
from pase_crawler.fleet import planning
from pase_crawler.fleet.coordinator import RedisCoordinator
from pase_crawler.fleet.queue import JobQueue, as_job, parse_job
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name
from pase_crawler.search.documents import Body
from tests.support.crawling import needs
from tests.support.fleet import Redis

pytestmark = needs("redis-server")
TASKS = [CitationTask(Citation(f"c{n}", f"Title {n}", (Name("Ada", "Example"),)), key=f"k{n}") for n in range(3)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def queue(server):
    server.client.flushall()
    return JobQueue(server.client, "pase")


def result(status, code="no_copy"):
    return Attempt({"status": status, "reason": {"code": code}, "file": None, "copies": [], "rejected": []})


def test_a_job_is_queued_once_and_runs_have_keys_of_their_own(queue):
    assert (queue.add(TASKS), queue.add(TASKS), queue.client.llen("pase:start_urls")) == (3, 0, 3)
    assert JobQueue(queue.client, "pase:run:other").lease(9, 5, takes_suspect=True) == []
    assert [as_job(parse_job(lease.payload)) for lease in queue.lease(9, 5, takes_suspect=True)] == [
        *map(as_job, TASKS)
    ]
    assert (queue.add(TASKS), queue.counts()) == (0, (0, 3))


def test_a_worker_leaves_the_others_their_share(queue):
    queue.add(TASKS)
    for name in ("one", "other"):
        queue.announce(name, {}, 60)
    assert [len(queue.lease(9, 5, takes_suspect=True)) for _ in range(3)] == [2, 1, 0]


def test_a_lapsed_lease_passes_to_another_worker_and_only_that_one_can_finish(queue):
    queue.add(TASKS[:1])
    (lost,) = queue.lease(1, -1, takes_suspect=True)
    (held,) = queue.lease(1, -1, takes_suspect=True)
    queue.renew([lost.token, held.token], 60)
    assert held.deaths == 1 and queue.lease(1, 5, takes_suspect=True) == []
    queue.finish_citation(held, TASKS[0], result("found"))
    queue.finish_citation(lost, TASKS[0], result("not_found"))
    assert (queue.statuses(), queue.counts()) == ({"k0": "found"}, (0, 0))


def test_a_worker_does_not_take_back_its_own_jobs_after_an_outage(queue):
    queue.add(TASKS[:1])
    held = queue.lease(1, -1, takes_suspect=True)
    assert queue.lease(1, 5, takes_suspect=True, held=held) == []
    assert queue.finish_citation(held[0], TASKS[0], result("found"))
    assert not queue.finish_citation(held[0], TASKS[0], result("found"))


def test_two_walks_of_one_site_report_a_paper_once(queue):
    site = SiteTask("http://a.test/")
    queue.client.lpush("pase:start_urls", as_job(site), as_job(site))
    leases = queue.lease(9, 5, takes_suspect=True)
    assert [queue.finish_site(lease, site, {}, [{"sha256": "a"}]) for lease in leases] == [[{"sha256": "a"}], []]
    assert queue.harvested(0) == [{"sha256": "a"}]


def test_jobs_whose_workers_died_twice_are_handed_out_one_at_a_time(queue):
    queue.add(TASKS)
    for _ in range(2):
        assert len(queue.lease(9, -1, takes_suspect=True)) == 3
    assert queue.lease(9, 5, takes_suspect=False) == []
    assert [lease.deaths for lease in queue.lease(9, 5, takes_suspect=True)] == [2]


def test_only_misses_that_have_waited_are_due(queue, monkeypatch):
    queue.add(TASKS)
    results = (result("not_found"), result("incomplete", "timeout"), result("incomplete", "set_aside"))
    for lease, task, one in zip(queue.lease(9, 5, takes_suspect=True), TASKS, results, strict=True):
        queue.finish_citation(lease, task, one)
    now = time.time()
    for days, due in ((0, set()), (1, {"k1"}), (31, {"k0", "k1"})):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        assert {task.key for task in planning.due_misses(queue, RetryPolicy(Retry.INCOMPLETE, 30))} == due


def test_the_queue_keeps_a_lists_encoding_and_its_jobs_further_fields(queue):
    source = Input("a.csv", "Title,PMID,Abstract\nCafé hours,123,Long\n".encode("mac-roman"), encoding="mac-roman")
    (record,), _ = planning.enqueue(queue, source, (), RetryPolicy(Retry.INCOMPLETE, 30))
    (lease,) = queue.lease(9, 5, takes_suspect=True)
    assert (record.title, record.pmid, record.abstract) == ("Café hours", "123", "Long")
    assert queue.inputs()[0].parse().records == [parse_job(lease.payload).citation] == [record]


def test_enqueue_passes_over_finished_works_unless_asked(queue):
    source = Input("a.txt", b"Coastal Lichens\nIcy Moons\n")
    assert planning.enqueue(queue, source, (), RetryPolicy(Retry.INCOMPLETE, 30))[1] == 2
    for lease, status in zip(queue.lease(9, 5, takes_suspect=True), ("found", "not_found"), strict=True):
        queue.finish_citation(lease, parse_job(lease.payload), result(status))
    assert [planning.enqueue(queue, source, (), RetryPolicy(retry, 30))[1] for retry in Retry] == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("pushed", "expected"),
    [
        ("Coastal Lichens", {"title": "Coastal Lichens"}),
        (
            '{"id": "a", "title": "Icy Moons", "authors": ["Ada Example"], "year": 2020}',
            {"id": "a", "year": 2020, "authors": (Name("Ada", "Example"),)},
        ),
        ('{"url": "http://a.test/p.pdf"}', {"urls": ("http://a.test/p.pdf",)}),
        ('{"doi": "10.1000/a"}', {"doi": "10.1000/a"}),
    ],
)
def test_what_people_push_is_read_as_a_citation(pushed, expected):
    record = parse_job(pushed.encode()).citation
    assert {name: getattr(record, name) for name in expected} == expected


def test_a_site_can_be_pushed_and_a_newer_job_is_refused():
    assert parse_job(b'{"site": "http://a.test/"}').site == "http://a.test/"
    assert "newer" in parse_job(b'{"pase": 2}').citation.problem


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["pase", "site", "citation", "title", "authors", "blocklist"]), inner)
    ),
    max_leaves=6,
)


@given(st.binary(max_size=30) | JSON.map(lambda value: json.dumps(value).encode()))
def test_anything_pushed_gives_a_task(payload):
    task = parse_job(payload)
    assert isinstance(task, SiteTask) or isinstance(task.citation, Citation | BadRecord)


def test_the_shared_cache_drops_its_oldest_replies_and_takes_no_large_one(queue):
    async def call(function, *arguments):
        return function(*arguments)

    async def downloads(sizes):
        coordinator, sent = RedisCoordinator(queue, call, 5, 16_000), []
        for name, size in sizes:

            async def download(name=name, size=size):
                sent.append(name)
                return Reply(f"http://a.test/{name}", 200, {}, Body(bytes(size)))

            assert (await coordinator.download_once(f"http://a.test/{name}", download)).body.read() == bytes(size)
            assert sum(map(len, queue.client.hvals("pase:replies"))) <= 16_000
        return sent

    first = [(n, 900) for n in range(30)]
    assert asyncio.run(downloads([*first, first[-1], first[0], ("large", 1001), ("large", 1001)])) == [
        *range(30),
        0,
        "large",
        "large",
    ]


def test_a_result_is_known_although_its_names_were_divided_otherwise(queue):
    then = Citation("1", "Coastal Lichens", (Name("LI", "Wei"),))
    queue.add([task := CitationTask(then, key="released", is_listed=True)])
    queue.finish_citation(queue.lease(1, 5, takes_suspect=True)[0], task, result("found"))
    source = Input("a.txt", b"NUM: 1\nAUTHOR 1: Wei LI\nTITLE: Coastal Lichens\n")
    assert [planning.enqueue(queue, source, (), RetryPolicy(retry, 30))[1] for retry in Retry] == [0, 0, 1]
    assert queue.client.smembers("pase:pending") == {b"released"}
