"""Run the benchmarks, one after another. Each measures its figures beside their baselines."""

import argparse
import subprocess
import sys
from pathlib import Path

_SCORES = ("inputs", "papers", "kinds", "references", "duplicates", "reviews", "authors")
QUICK = {
    "cpu": "-m benchmarks.speed {data} cpu",
    "politeness": "-m benchmarks.speed {data} politeness",
    "start-up": "-m benchmarks.speed {data} start-up",
    "extraction": "-m benchmarks.extracting {data}/papers/pdf",
    "extraction-kinds": "-m benchmarks.extracting {data}/kinds/pdf",
    "thanked": "-m benchmarks.thanked {data}/papers/pdf",
    "titles": "-m benchmarks.library --papers {data}/papers",
    "attaching": "-m benchmarks.attaching {data}/pairs",
    "companions": "-m benchmarks.companions {data}",
    "checking": "-m benchmarks.checking {data} final",
    **{f"score-{name}": f"{{data}}/score.py {name}" for name in _SCORES},
    "score-fields": "{data}/score_more.py fields",
    "score-chemistry": "{data}/score_more.py chemistry",
    "score-cases": "{data}/score_cases.py {data}/cases",
    "score-pairs": "{data}/score_pairs.py {data}/pairs",
}
SLOW = {
    "first-run": "{data}/web/judge_default.py",
    "long-list": "-m benchmarks.long_list {data}",
    "finding": "-m benchmarks.locating {data}/web/judge.py headline",
    "methods": "-m benchmarks.locating {data}/web/judge.py methods",
    "three-workers": "-m benchmarks.workers {data}/web/judge.py",
    "harvests": "-m benchmarks.harvesting {data}",
    "four-workers": "-m benchmarks.workers",
    "hanging": "-m benchmarks.resilience hanging",
    "scale": "-m benchmarks.resilience scale",
    "large-files": "-m benchmarks.resilience large-files",
    "crashes": "-m benchmarks.crashes",
    "growth": "-m benchmarks.growth",
    "reading": "-m benchmarks.reading",
    "library": "-m benchmarks.library",
    "score-search": "{data}/score_more.py search",
    "score-search-postgresql": "-m benchmarks.on_postgresql {data}/score_more.py search",
    "hybrid": "-m benchmarks.semantic",
    "hybrid-postgresql": "-m benchmarks.semantic --postgresql",
    "collaborators": "-m benchmarks.collaborators --records {data}/more/collaborators/records.jsonl.gz",
    "collaborators-speed": "-m benchmarks.collaborators",
    "collaborators-postgresql": "-m benchmarks.collaborators --postgresql",
    "score-collaborators": "{data}/score_more.py collaborators",
    "four-writers": "-m benchmarks.postgresql --papers {data}/papers/pdf",
    "postgresql": "-m benchmarks.postgresql",
}
ALL = QUICK | SLOW


def run(name: str, data: Path) -> bool:
    print(f"\n## {name}", flush=True)
    if "{data}" in ALL[name] and not data.is_dir():
        print(f"It needs the labelled sets, which are not in {data}; name their folder with DATA=.", flush=True)
        return False
    return subprocess.call([sys.executable, *(part.format(data=data) for part in ALL[name].split())]) == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the labelled sets")
    parser.add_argument("names", nargs="*", help=f"all, or some of: {' '.join(ALL)}")
    given = parser.parse_args()
    names = list(ALL) if given.names == ["all"] else given.names or list(QUICK)
    if unknown := [name for name in names if name not in ALL]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {' '.join(ALL)}")
    failed = [name for name in names if not run(name, given.data)]
    sys.exit(f"\nNot measured: {' '.join(failed)}" if failed else 0)
