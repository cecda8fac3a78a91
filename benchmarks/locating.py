"""Measure the crawl with the frozen web's judge, and print the tables of docs/benchmarks.md.

python -m benchmarks.locating PATH/TO/judge.py headline|methods
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HEADLINE = {
    "Full engine": "",
    "Home pages only": "--engine home",
    "Home pages only, one citation a site": "--engine home --per-site 1",
    "Full engine, `verify=0`": "-- -a verify=0",
}
COLUMNS = (
    "citations recall precision requests_per_citation searches_per_citation refetched_share most_at_once_per_host "
    "most_in_10s_per_host peak_mb wall_s cpu_s not_exactly_one_result outside not_saved"
)
METHODS_SAMPLE = "--engine home --per-site 2 -- -s DOWNLOAD_DELAY=0"


def run_judge(judge: Path, arguments: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The score, and the crawl's results."""
    run = subprocess.run([sys.executable, judge, *arguments.split()], stdout=subprocess.PIPE, text=True, check=True)
    lines = run.stdout.splitlines()
    results = Path(lines[0].removeprefix("working in "), "results.jsonl").read_bytes().splitlines()
    return json.loads(lines[-1]), [json.loads(line) for line in results]


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: object) -> None:
    print()
    print_row(names)
    print_row("---" for _ in names)


def seed_ranks(results: list[dict[str, Any]]) -> Counter[int | str]:
    trails = (result["copies"][0]["trail"] for result in results if result["copies"])
    return Counter("shared" if trail["source"] == "shared_page" else trail["rank"] for trail in trails)


def headline(judge: Path) -> None:
    runs = {name: run_judge(judge, arguments) for name, arguments in HEADLINE.items()}
    print_header("Figure", *runs)
    for column in COLUMNS.split():
        print_row([f"`{column}`", *(score[column] for score, _ in runs.values())])
    ranks: list[int | str] = [*range(1, 11), "shared"]
    print_header("Run", *ranks)
    for name, (_, results) in runs.items():
        print_row([name, *map(seed_ranks(results).__getitem__, ranks)])


def methods(judge: Path) -> None:
    print_header(
        "Strategy", "Matcher", "Recall", "Precision", "Requests", "Recall, unverified", "Precision, unverified"
    )
    for strategy in ("best", "bfs", "dfs", "random"):
        for matcher in ("block", "distance"):
            arguments = f"{METHODS_SAMPLE} -a strategy={strategy} -a matcher={matcher}"
            checked, _ = run_judge(judge, arguments)
            unchecked, _ = run_judge(judge, f"{arguments} -a verify=0")
            figures = [checked["recall"], checked["precision"], checked["requests_per_citation"]]
            print_row([f"`{strategy}`", f"`{matcher}`", *figures, unchecked["recall"], unchecked["precision"]])


if __name__ == "__main__":
    tables = {"headline": headline, "methods": methods}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path)
    parser.add_argument("table", choices=tables)
    options = parser.parse_args()
    tables[options.table](options.judge)
