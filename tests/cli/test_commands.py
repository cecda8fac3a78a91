import json
import subprocess
import sys
from pathlib import Path

import pytest

from pase_crawler.library.storage.database import open_library
from tests.support.commands import Commands
from tests.support.crawling import ROOT, clean_environment
from tests.support.library import held
from tests.support.web import Web


def pase(*arguments, **variables):
    command = [Path(sys.executable).with_name("pase"), *arguments]
    return subprocess.run(command, cwd="/", env=clean_environment() | variables, capture_output=True, text=True)


def test_read_prints_json_lines_in_the_files_order():
    records = [json.loads(line) for line in pase("read", ROOT / "seeds" / "example.txt").stdout.splitlines()]
    assert [record["id"] for record in records[:2]] == ["1", "2"]
    assert (records[1]["authors"], records[1]["year"]) == ([{"given": "Leslie", "family": "Lamport"}], 1978)


def test_read_names_a_bad_record_and_a_missing_file(tmp_path):
    (tmp_path / "in.txt").write_text("A title\n\nNUM: 2\nYEAR: soon\n")
    partly, missing = pase("read", tmp_path / "in.txt"), pase("read", tmp_path / "none.txt")
    assert (partly.returncode, len(partly.stdout.splitlines())) == (1, 1) and "line 4" in partly.stderr
    assert missing.returncode == 2 and missing.stderr.endswith("does not exist.\n")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([""], "Give a site's address"),
        (["http://ada.test/", "--blocklist=none.txt"], "none.txt does not exist"),
        (["http://ada.test/", "-sLOG_LEVEL=loud"], "LOG_LEVEL must be"),
    ],
)
def test_a_harvest_names_bad_input_before_any_request(tmp_path, arguments, problem):
    with Web() as web:
        run = Commands(tmp_path, web).pase("harvest", *arguments, code=2)
    assert problem in run.stderr and not web.seen


def test_doctor_says_what_is_ready_and_how_to_get_the_rest():
    output = pase("doctor", PASE_BRAVE_KEY="secret", PATH="/nowhere").stdout
    rows = {line.split()[0]: line for line in output.splitlines()}
    assert "ready" in rows["arxiv"] and "ready" in rows["brave"] and "secret" not in output
    assert "set PASE_SERPER_KEY" in rows["serper"] and "install Ghostscript" in rows["Ghostscript"]


def test_the_demo_finds_its_papers_whatever_the_user_has_configured(tmp_path):
    (config := tmp_path / "config.toml").write_text('PASE_PAGE_BUDGET = "many"')
    environment = clean_environment() | {"PASE_CONFIG": str(config)}
    subprocess.run([sys.executable, "-m", "demo", tmp_path], cwd=ROOT, env=environment, check=True, timeout=150)
    results = map(json.loads, (tmp_path / "results.jsonl").read_bytes().splitlines())
    assert {result["id"]: result["status"] for result in results} == {
        "1": "found",
        "2": "found",
        "3": "not_found",
        "4": "unverified",
        "5": "found",
    }
    assert len(held(open_library(tmp_path))) == 3


def test_a_run_imports_no_slow_library_that_it_does_not_use(tmp_path):
    run = pase(
        "find", "A Field Guide to Coastal Lichens", "--sources=none", f"--dir={tmp_path}", PYTHONPROFILEIMPORTTIME="1"
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 3 and "scrapy" in imported
    assert not imported & {
        "aiohttp",
        "fastapi",
        "markdown_it",
        "mcp",
        "numpy",
        "openpyxl",
        "playwright",
        "sqlalchemy",
        "yaml",
    }
