import contextlib
import gzip
import os
import select
import subprocess
import sys
import time

import pytest

from demo.documents import PROSE, paper, pdf, scan
from pase_crawler.errors import InputError
from pase_crawler.extraction import Options, extract
from tests.support.crawling import ROOT

TITLE = "Sorting Networks for Sparse Inputs"
FAULTY = {"sections": "tests.extraction.faulty"}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


def test_a_file_that_cannot_be_read_gets_its_cause_and_the_batch_goes_on(tmp_path):
    good = paper(TITLE)
    files = {
        "a.pdf": (b"", "empty"),
        "b.pdf": (good[:400], "damaged"),
        "c.pdf": (pdf(PROSE, password="secret"), "encrypted"),
        "d.pdf": (scan(), "no_text_layer"),
        "e.pdf": (b"<html>Please sign in</html>", "not_a_document"),
        "f/good.PDF": (good, None),
        "g.pdf.gz": (gzip.compress(good), None),
    }
    write(tmp_path, {name: data for name, (data, _) in files.items()} | {"notes.txt": b"x", "._a.pdf": b"x"})
    results = list(extract([tmp_path, tmp_path / "missing.pdf"]))
    assert [result["file"] for result in results] == [str(tmp_path / name) for name in [*files, "missing.pdf"]]
    assert [result["error"] and result["error"]["code"] for result in results] == [
        *(code for _, code in files.values()),
        "cannot_open",
    ]
    assert [(result["title"], result["kind"], result["failed"]) for result in results[5:7]] == [
        (TITLE, "paper", {})
    ] * 2


def test_a_failing_extractor_costs_only_its_own_part_and_that_of_those_that_need_it(tmp_path):
    causes = {
        "hang": "it ran past the limit of 6 s",
        "crash": "it crashed its worker",
        "raise": "ValueError: no good",
        "odd": "TypeError: Object of type set is not JSON serializable",
    } | ({"greedy": "it took more memory than is allowed"} if sys.platform == "linux" else {})
    write(tmp_path, {f"{name}.pdf": paper(TITLE) for name in causes})
    options = Options(only=["acknowledgements", "contexts", "header"], use=FAULTY, timeout=6, memory_mb=600)
    for cause, result in zip(
        causes.values(), extract([tmp_path / f"{name}.pdf" for name in causes], options), strict=True
    ):
        assert result["failed"] == {"sections": cause, "acknowledgements": "it needs sections, which failed"}
        assert (result["error"], result["title"], result["references"]) == (None, TITLE, [])


def test_only_the_chosen_extractors_and_those_they_need_are_run(tmp_path):
    write(tmp_path, {"a.pdf": paper(TITLE)})
    (result,) = extract(str(tmp_path / "a.pdf"), Options(only=["sections"], use=FAULTY))
    assert result["seen_kind"] == "paper"
    assert "title" not in result


@pytest.mark.skipif(sys.platform != "linux", reason="it waits on a process descriptor")
def test_a_hung_worker_does_not_outlive_a_killed_parent(tmp_path):
    write(tmp_path, {"hang.pdf": paper(TITLE)})
    script = f"from pase_crawler.extraction import *; list(extract({str(tmp_path)!r}, Options(use={FAULTY})))"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as parent:
        while not (tmp_path / "hang.pid").exists() or not (worker := (tmp_path / "hang.pid").read_text()):
            assert parent.poll() is None
            time.sleep(0.05)
        parent.kill()
    with contextlib.suppress(ProcessLookupError):
        assert select.select([os.pidfd_open(int(worker))], [], [], 30)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (Options(only=["tabels"]), "no extractor named 'tabels'"),
        (Options(use={"header": "no.such"}), "cannot be imported"),
        (Options(use={"header": "json"}), "no function extract"),
        (Options(use={"kind": "tests.extraction.faulty"}), "need each other"),
        (Options(workers=0), "above 0"),
        (Options(timeout=float("inf")), "time limit"),
        (Options(grobid_url="ftp://x"), "PASE_GROBID_URL"),
    ],
)
def test_wrong_options_are_refused_before_any_work(options, message):
    with pytest.raises(InputError, match=message):
        extract("a.pdf", options)
