"""The accuracy gate: each score in floors.toml is measured by its set's own scorer, through the command line.

`make accuracy` runs it. The file's name keeps it out of `make test`.
"""

import hashlib
import json
import operator
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.crawling import ROOT, SHARED, clean_environment, crawl, needs_shared
from tests.support.web import Web

CHECKS = tomllib.loads(Path(__file__).with_name("floors.toml").read_text(encoding="utf-8"))
BOUNDS = {"exactly": operator.eq, "at_least": operator.ge, "at_most": operator.le}


def digest(patterns):
    total = hashlib.sha256()
    for pattern in patterns:
        for path in sorted(SHARED.glob(pattern)):
            total.update(path.read_bytes())
    return total.hexdigest()[:16]


def run_scorer(command, scratch):
    """The score, and the lines that list what was answered wrongly."""
    own, dashes, passed_on = command.partition(" -- ")
    places = {"shared": SHARED, "pase_once": Path(__file__).with_name("pase-once")}
    script, *arguments = (part.format(**places) for part in f"{own} --misses{dashes}{passed_on}".split())
    run = subprocess.run(
        [sys.executable, "-B", SHARED / script, *arguments],
        cwd=ROOT,
        env=clean_environment() | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert run.returncode == 0, run.stderr
    *misses, score = run.stdout.rstrip().split("\n")
    return json.loads(score), misses


@pytest.mark.parametrize("name", CHECKS)
def test_score(name, tmp_path):
    if not SHARED.is_dir():
        pytest.skip(f"{name} is not scored: the labelled sets are not in ../shared")
    check = dict(CHECKS[name])
    assert digest(check.pop("data")) == check.pop("digest"), "the labelled set changed; measure its floors again"
    score, misses = run_scorer(check.pop("scorer"), tmp_path)
    if "second_scorer" in check:
        second, its_misses = run_scorer(check.pop("second_scorer"), tmp_path)
        score, misses = second | score, misses + its_misses
    print(json.dumps(score))
    (tmp_path / "misses.txt").write_text("\n".join(misses), encoding="utf-8")
    broken = [
        f"{figure} is {score[figure]}, and must be {bound.replace('_', ' ')} {limit}"
        for bound, limits in check.items()
        for figure, limit in limits.items()
        if not BOUNDS[bound](score[figure], limit)
    ]
    if broken:
        pytest.fail("\n".join([*broken, f"The misses are in {tmp_path / 'misses.txt'}"]), pytrace=False)


@needs_shared
def test_look_alikes(tmp_path):
    folder = SHARED / "cases" / "crawl"
    files = {path.stem: path.read_bytes() for path in folder.glob("*.pdf")}
    with Web({f"{name}.test/p.pdf": data for name, data in files.items()}) as web:
        run = crawl(tmp_path, web, "", {"citations": folder / "in.bib"})
    found = {result["id"]: run.saved(result["id"]) for result in run.lines if result["status"] == "found"}
    assert len(run.lines) == len(files) == 15
    assert found == {name: data for name, data in files.items() if name not in ("thesis-for-article", "other-year")}
