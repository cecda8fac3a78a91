import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from demo.documents import paper
from tests.cli.test_commands import pase

TITLE = "Sorting Networks for Sparse Inputs"


def test_a_line_for_each_file_and_a_sentence_for_each_problem(tmp_path):
    (tmp_path / "a.pdf").write_bytes(paper(TITLE))
    (tmp_path / "b.pdf").write_bytes(b"")
    run = pase("extract", tmp_path)
    good, empty = map(json.loads, run.stdout.splitlines())
    assert {"kind", "title", "authors", "abstract", "references", "tables", "figures", "algorithms"} <= set(good)
    assert (run.returncode, run.stderr, empty["error"]["code"]) == (1, f"{tmp_path / 'b.pdf'}: it is empty.\n", "empty")


@pytest.mark.parametrize(("flags", "message"), [((), "no PDF"), (("--use", "x"), "NAME=MODULE")])
def test_wrong_arguments_get_one_sentence(tmp_path, flags, message):
    run = pase("extract", tmp_path, *flags)
    assert run.returncode == 2 and message in run.stderr and run.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_progress_and_a_summary(tmp_path):
    (tmp_path / "a.pdf").write_bytes(paper(TITLE))
    screen, terminal = os.openpty()
    command = [Path(sys.executable).with_name("pase"), "extract", "--only", "kind,header", tmp_path]
    subprocess.run(command, stdout=terminal, stderr=terminal, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "1/1" in shown and f"paper · {TITLE}" in shown
