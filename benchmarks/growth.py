"""Measure how the CPU time and the peak memory of ingest, export and the report grow when the job is ten times larger.

python -m benchmarks.growth [--scale 1] [library|list]   (on Linux)

Each command runs in a child of a process that has run it once, so imports and the loading of models are left out.
Memory is the child's peak above what it started with. All but an ingest is the best of three runs.
A ratio near 10 is linear.
"""

import argparse
import gc
import os
import resource
import shlex
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.generated import Corpus
from demo.documents import paper
from pase_crawler.cli import main
from pase_crawler.collection.folder import Folder
from pase_crawler.collection.inputs import load_input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt
from pase_crawler.library.reading.export import FORMATS
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import Status, reason
from pase_crawler.reporting.views import Views
from pase_crawler.search.findings import Outcome
from pase_crawler.service import attach  # noqa: F401
from pase_crawler.service.lists import open_list

_Step = Callable[[], object]


def _pase(command: str) -> _Step:
    def run() -> None:
        try:
            main(shlex.split(command), "pase")
        except SystemExit as ending:
            assert not ending.code, Path("log").read_text()[-1000:]

    return run


def _report() -> None:
    with open_list(Folder(Path("pase-data").absolute())) as opened:
        opened.publish()


def _ris(papers: list[dict[str, Any]]) -> str:
    def record(number: int, one: dict[str, Any]) -> str:
        authors = "".join(f"AU  - {name['family']}, {name['given']}\n" for name in one["authors"])
        rest = f"PY  - {one['year']}\nDO  - 10.1000/w{number}\nAB  - {one['abstract']}\n"
        return f"TY  - JOUR\nID  - w{number}\nTI  - {one['title']}\n{authors}{rest}ER  - \n"

    return "".join(record(number, one) for number, one in enumerate(papers))


def _library_inputs(papers: list[dict[str, Any]]) -> None:
    """One work in ten has a file."""
    Path("list.ris").write_text(_ris(papers))
    Path("files").mkdir()
    for number, one in enumerate(papers[::10]):
        Path(f"files/{number}.pdf").write_bytes(paper(one["title"]))


def _searched_list(papers: list[dict[str, Any]]) -> None:
    """Every search has ended in a miss, which makes the longest report."""
    Path("list.ris").write_text(_ris([papers[0] | {"authors": [{"given": "Ada", "family": "Example"}]}, *papers[1:]]))
    Path("copy.pdf").write_bytes(paper(papers[0]["title"]))
    listed = CitationList.of([load_input("list.ris")])
    with closing(open_collection(Folder.writable("pase-data"))) as collection, collection.transaction():
        Views(collection, listed).start(bibliography := listed.parse())
        for record in bibliography.records:
            assert isinstance(record, Citation)
            attempt = Attempt(Outcome(record, Status.NOT_FOUND, reason(Cause.NO_LEADS, "None is known.")).as_result())
            collection.answer(listed, attempt.result, attempt, attempt)


_JOBS: dict[str, tuple[int, Callable[[list[dict[str, Any]]], None], dict[str, _Step]]] = {
    "library": (
        200,
        _library_inputs,
        {
            "ingest files": _pase("ingest files --any-kind --workers 1"),
            "ingest records": _pase("ingest --records list.ris"),
            "ingest both again": _pase("ingest files --records list.ris"),
            **{f"export {form}": _pase(f"export -f {form} -o exported") for form in FORMATS},
        },
    ),
    "list": (
        1000,
        _searched_list,
        {"report": _report, "attach one file": _pase("attach w0 copy.pdf"), "bundle": _pase("bundle list.zip")},
    ),
}
"""The usual number of works, what makes the inputs, and the steps."""


def _quietly(step: _Step) -> None:
    with Path("log").open("a", buffering=1) as log, redirect_stdout(log), redirect_stderr(log):
        step()


def _in_child(step: _Step) -> tuple[float, float]:
    """Seconds of CPU, with those of its workers, and megabytes."""
    reader, writer = os.pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            _quietly(step)
            os.write(writer, b"%d" % (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before))
        finally:
            os._exit(0)
    os.close(writer)
    usage = os.wait4(child, 0)[2]
    with os.fdopen(reader) as grown:
        return usage.ru_utime + usage.ru_stime, int(grown.read()) / 1024


def _least(step: _Step, runs: int) -> tuple[float, float]:
    return min(_in_child(step) for _ in range(runs))


def measure(job: str, scale: float) -> None:
    usual, prepare, steps = _JOBS[job]
    corpus, costs = Corpus(), []
    sizes = (int(usual * scale), int(usual * scale) * 10)

    def make_inputs(size: int) -> None:
        prepare([corpus.paper() for _ in range(size)])

    for size in (10, *sizes):
        with tempfile.TemporaryDirectory(prefix="pase-") as folder, chdir(folder):
            if size == 10:
                make_inputs(size)
                # Attaching starts a thread, for which a forked child would wait in vain.
                for name in (name for name in steps if not name.startswith("attach")):
                    _quietly(steps[name])
                gc.freeze()
            else:
                _in_child(partial(make_inputs, size))
                costs.append([_least(step, 1 if name.startswith("ingest") else 3) for name, step in steps.items()])
    print(f"{job}: {sizes[0]:,} and {sizes[1]:,} works")
    for name, small, large in zip(steps, *costs, strict=True):
        seconds = f"{small[0]:6.2f} s {large[0]:6.2f} s  x{large[0] / small[0]:4.1f}"
        print(f"  {name:<18}{seconds}  {small[1]:6.0f} MB {large[1]:4.0f} MB  x{large[1] / small[1]:4.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=list(_JOBS))
    parser.add_argument("--scale", type=float, default=1)
    given = parser.parse_args()
    for name in ("PASE_LIBRARY_URL", "FILES_STORE", "PASE_DIR"):
        os.environ.pop(name, None)
    os.environ |= {"PASE_EMBEDDING_MODEL": "none", "PASE_CONFIG": "no-config.toml"}
    for job in [given.job] if given.job else _JOBS:
        measure(job, given.scale)
