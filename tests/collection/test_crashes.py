"""A command that is killed, or finds the disk full, is run again. benchmarks/crashes.py has the whole sweep."""

import errno
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pase_crawler.collection.folder import Folder, partial_in, write_atomically
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt
from pase_crawler.model.result import Status
from pase_crawler.reporting.views import Views
from pase_crawler.search.findings import Outcome
from pase_crawler.service.attach import reject
from pase_crawler.service.lists import open_list

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it forks, and limits the size of files")


@pytest.mark.slow
@linux_only
def test_after_a_sample_of_faults_the_next_run_ends_as_an_undisturbed_one():
    command = [
        sys.executable,
        "-m",
        "benchmarks.crashes",
        "--sample=3",
        "journal-migration",
        "library-migration",
        "edit",
    ]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (run.returncode, run.stdout.count("3 faults, 0 went wrong")) == (0, 3), run.stdout + run.stderr


@linux_only
def test_a_dead_writers_partial_file_is_removed_and_a_live_ones_is_not(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        live = tmp_path / partial_in(tmp_path / "elsewhere").name
    for path in (live, tmp_path / f"{live.name[:9]}{ended.pid:08x}{live.name[17:]}"):
        path.touch()
    write_atomically(tmp_path / "report.csv", b"")
    assert list(tmp_path.glob("*.part")) == [live]


def test_a_rejection_that_the_disk_cut_short_is_finished_and_not_made_twice(tmp_path, monkeypatch):
    folder, listed = Folder(tmp_path), CitationList.of([Input("refs.bib", b"@misc{a, title={Sorting Networks}}")])
    copy = {"file": None, "evidence": {}, "trail": {"source": "seeds", "steps": [], "query": None}}
    copies = [copy | {"url": f"http://a.test/{n}", "sha256": n, "version": None, "licence": None} for n in "12"]
    with closing(open_collection(folder)) as collection:
        Views(collection, listed).start(bibliography := listed.parse())
        attempt = Attempt(Outcome(bibliography.records[0], Status.UNVERIFIED).as_result() | {"copies": copies})
        collection.answer(listed, attempt.result, attempt, attempt)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def rejected():
        with open_list(folder) as opened:
            result = reject(opened, "a")
        return [one["url"] for one in result["copies"]], opened.problems

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full)
        left, (problem,) = rejected()
    assert left == ["http://a.test/2"] and "The disk is full" in problem and not folder.results_path.read_text()
    assert rejected() == (left, []) and "http://a.test/2" in (tmp_path / "report.csv").read_text()
    assert rejected() == ([], [])
