"""Other long work takes turns with the searches."""

import json
from contextlib import closing

from pase_crawler.collection.folder import Folder
from pase_crawler.service.searches import Searches
from pase_crawler.terminal import shortened
from tests.support.fleet import wait_until


def test_jobs_wait_their_turn_stop_and_go_on_after_a_restart(tmp_path):
    files = {"a.txt": b"Tidal Heating of Icy Moons"}
    with closing(Folder(tmp_path / "searches").lock()), closing(Searches(tmp_path)) as searches:
        # `pase ingest` takes --dir, prints a line for each file, and makes no request.
        read, bad, stopped = (searches.jobs.start("ingest", "A", [name], files) for name in ("a.txt", "--no", "a.txt"))
        searches.jobs.stop(stopped.id)
        assert [job.state for job in searches.jobs.all()] == ["stopped", "queued", "queued"]
    # Only searches take these flags.
    with closing(Searches(tmp_path, ["--companions", "--seed=http://ada.test/"])) as searches:
        searches.resume()
        jobs = searches.jobs
        wait_until(lambda: all(job.state.is_over for job in jobs.all()))
        assert [json.loads(line)["file"][-5:] for line in jobs.printed(read)] == ["a.txt"]
        assert jobs.get(bad.id).state == "failed" and "No such option" in jobs.get(bad.id).problem
        assert (jobs.get(stopped.id).state, jobs.printed(stopped), jobs.get("../jobs")) == ("stopped", [], None)


def test_a_long_name_keeps_its_beginning_even_without_spaces():
    names = ["Icy  Moons", "Tidal Heating of Icy Moons", "稀疏输入的排序网络" * 2]
    assert [shortened(name, 10) for name in names] == ["Icy Moons", "Tidal…", "稀疏输入的排序网络…"]
