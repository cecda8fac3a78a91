import json
import subprocess
import sys
from pathlib import Path

from pase_crawler.library.storage.database import open_library
from tests.support.crawling import ROOT, clean_environment
from tests.support.library import held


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


def test_doctor_says_what_is_ready_and_how_to_get_the_rest():
    output = pase("doctor", PASE_BRAVE_KEY="secret", PATH="/nowhere").stdout
    rows = {line.split()[0]: line for line in output.splitlines()}
    assert "ready" in rows["arxiv"] and "ready" in rows["brave"] and "secret" not in output
    assert "set PASE_SERPER_KEY" in rows["serper"] and "install Ghostscript" in rows["Ghostscript"]


def test_the_demo_finds_its_papers(tmp_path):
    subprocess.run([sys.executable, "-m", "demo", tmp_path], cwd=ROOT, env=clean_environment(), check=True, timeout=150)
    results = map(json.loads, (tmp_path / "results.jsonl").read_bytes().splitlines())
    assert {result["id"]: result["status"] for result in results} == {
        "1": "found",
        "2": "found",
        "3": "not_found",
        "4": "unverified",
        "5": "found",
    }
    assert len(held(open_library(tmp_path))) == 3
