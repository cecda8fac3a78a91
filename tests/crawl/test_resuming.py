"""The same command goes on after a crash, and a later run repeats only what is due."""

import hashlib
import random
import subprocess
import sys
import threading
import time

import pytest

from demo.documents import paper, scan
from tests.support.crawling import QUICK, Crawl, crawl, finish, record, start
from tests.support.web import Reply, Web


def title(number):
    return f"On {hashlib.sha256(b'%d' % number).hexdigest()[:30]}"


def site(count):
    """Each citation has a page of its own, and every fifth lacks its file."""
    pages = {f"s{n}.test/": f'<li>{title(n)} <a href="p.pdf">pdf</a>' for n in range(count)}
    return pages | {f"s{n}.test/p.pdf": paper(title(n)) for n in range(count) if n % 5}


def records(numbers):
    return [record(f"c{n}", title(n), url=f"http://s{n}.test/") for n in numbers]


def asked(web):
    hosts = {int(seen.place[1:].partition(".")[0]) for seen in web.seen}
    web.seen.clear()
    return hosts


def comparable(run):
    return {
        result["id"]: result | {"copies": [copy | {"date": None} for copy in result["copies"]]} for result in run.lines
    }


def assert_whole(run):
    copies = [copy for result in run.lines for copy in result["copies"] if copy["file"]]
    assert all(
        hashlib.sha256((run.folder / copy["file"]).read_bytes()).hexdigest() == copy["sha256"] for copy in copies
    )
    assert set(run.folder.glob("papers/**/*")) == {run.folder / copy["file"] for copy in copies}
    assert not list(run.folder.rglob("*.part"))


@pytest.mark.slow
def test_after_twenty_kills_the_results_are_those_of_an_undisturbed_run(tmp_path):
    chance, citations, finished = random.Random(6), records(range(100)), set()
    settings = QUICK | {"PASE_OPEN_CITATIONS": 3}
    with Web(site(100)) as web:
        undisturbed = crawl(tmp_path / "calm", web, citations)
        for _ in range(20):
            web.seen.clear()
            process, requests = start(tmp_path / "killed", web, citations, settings=settings), chance.randint(1, 20)
            while len(web.seen) < requests:
                assert process.returncode is None
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
            process.communicate()
            assert not asked(web) & finished
            finished |= {int(result["id"][1:]) for result in Crawl(tmp_path / "killed/out", 0, "").lines}
        resumed = crawl(tmp_path / "killed", web, citations)
        assert len(finished) > 10 and not asked(web) & finished
    assert resumed.exit_code == 0 and len(resumed.lines) == 100
    assert comparable(resumed) == comparable(undisturbed)
    assert_whole(resumed)


def test_a_rerun_repeats_only_what_is_due_and_says_what_is_new(tmp_path):
    with Web(site(7) | {"s4.test/p.pdf": Reply(status=500)}) as web:
        first = crawl(tmp_path, web, records(range(6)))
        assert [first[f"c{n}"]["status"] for n in (0, 1, 4, 5)] == ["not_found", "found", "incomplete", "not_found"]
        (first.folder / first["c1"]["file"]).unlink()
        (annotated := first.folder / first["c2"]["file"]).write_bytes(b"with my notes")
        (first.folder / first["c3"]["file"]).touch()
        web.routes |= {f"s{n}.test/p.pdf": paper(title(n)) for n in (0, 4)}
        web.seen.clear()
        second = crawl(tmp_path, web, records(range(6)), options=["-O", str(tmp_path / "feed.jsonl")])
        assert asked(web) == {1, 2, 4}
        assert "3 from earlier runs. New in this run: 3 found." in second.output and f"c4  {title(4)}" in second.output
        assert len((tmp_path / "feed.jsonl").read_bytes().splitlines()) == 6
        assert (second.saved("c2"), annotated.read_bytes()) == (
            paper(title(2)),
            b"with my notes",
        )
        assert crawl(tmp_path, web, records(range(6)), {"retry": "not_found"})["c0"]["status"] == "found"
        assert asked(web) == {0, 5}
        # A miss that is due, and is then blocked, keeps what was known.
        web.routes["s5.test/"] = Reply(status=500)
        aged = crawl(tmp_path, web, records(range(6)), settings=QUICK | {"PASE_RETRY_AFTER_DAYS": 0})
        assert (asked(web), aged["c5"]["status"]) == ({5}, "not_found")


def test_a_result_follows_the_citations_content_and_is_not_reused_by_a_stricter_run(tmp_path):
    with Web(site(4)) as web:
        crawl(tmp_path, web, records([1, 2]), {"verify": 0})
        assert crawl(tmp_path, web, records([1, 2]))["c1"]["status"] == "found"
        web.seen.clear()
        edited = [
            record("c1", title(3), url="http://s3.test/"),
            record("new", title(2), url="http://s2.test/"),
            record("c2", title(1), url="http://s1.test/"),
        ]
        run = crawl(tmp_path, web, edited)
        assert asked(web) == {3}
    assert [run.saved(key) for key in ("c1", "new", "c2")] == [paper(title(n)) for n in (3, 2, 1)]


def test_a_rerun_loses_no_find_retries_what_a_passing_failure_hid_and_respects_a_long_pause(tmp_path):
    routes = {
        "s2.test/": f'<li>{title(2)} <a href="scan.pdf">pdf</a> <a href="p.pdf">preprint</a>',
        "s2.test/scan.pdf": scan(),
        "s2.test/p.pdf": Reply(status=500),
        "s3.test/": f'<a href="publications">Publications</a><h2>News</h2><p>{title(3)}',
        "s3.test/publications": Reply(status=500),
        "s4.test/": Reply(status=429, headers={"Retry-After": "3600"}),
    }
    with Web(site(5) | routes) as web:
        first = crawl(tmp_path, web, records(range(1, 5)))
        assert [first[f"c{n}"]["status"] for n in range(1, 5)] == ["found", "unverified", "incomplete", "incomplete"]
        web.routes = site(5) | {"s1.test/p.pdf": Reply(status=404)}
        web.seen.clear()
        second = crawl(tmp_path, web, records(range(1, 5)), {"copies": 2})
        assert asked(web) == {1, 2, 3}
    assert [second.saved(f"c{n}") for n in (1, 2, 3)] == [paper(title(n)) for n in (1, 2, 3)]


def test_a_second_run_on_the_folder_refuses_and_harms_nothing(tmp_path):
    reached, release = threading.Event(), threading.Event()

    def held(_):
        reached.set()
        release.wait(60)
        return paper(title(1))

    with Web(site(2) | {"s1.test/p.pdf": held}) as web:
        first = start(tmp_path, web, records([1]))
        assert reached.wait(60)
        second = crawl(tmp_path, web, records([1]))
        release.set()
        assert second.exit_code == 2 and "Another run is using" in second.output
        assert finish(tmp_path, first)["c1"]["status"] == "found"


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_stops_the_run_and_the_same_command_goes_on(tmp_path):
    import resource

    large = paper(title(3)) + b"%" * 400_000
    with Web(site(5) | {"s3.test/p.pdf": large}) as web:
        process = start(tmp_path, web, records(range(1, 5)), settings=QUICK | {"PASE_OPEN_CITATIONS": 1})
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (300_000, 300_000))
        full = finish(tmp_path, process)
        assert full.exit_code == 1 and "Make room" in full.output
        assert [full.outcome(key) for key in ("c2", "c3")] == [("found", None), ("incomplete", "save_failed")]
        assert_whole(full)
        web.seen.clear()
        resumed = crawl(tmp_path, web, records(range(1, 5)))
        assert asked(web) <= {3, 4} and resumed.saved("c3") == large
        assert_whole(resumed)


def test_what_a_kill_left_half_written_is_cleared_and_other_runs_files_are_not(tmp_path):
    script = (
        "import io, os, sys; from pathlib import Path; from pase_crawler.crawl.stores import AtomicFolderStore;"
        "os.fsync = lambda _: os._exit(0);"
        "store = AtomicFolderStore(sys.argv[1]); store.remove_partial_files(Path(sys.argv[2]), 0);"
        "store.persist_file('a.pdf', io.BytesIO(b'half'))"
    )
    for owner in ("out", "other"):
        subprocess.run([sys.executable, "-c", script, tmp_path / "out/papers", tmp_path / owner], check=True)
    assert len(list(tmp_path.rglob("*.part"))) == 2
    with Web(site(2)) as web:
        crawl(tmp_path, web, records([1]))
    assert len(list(tmp_path.rglob("*.part"))) == 1
