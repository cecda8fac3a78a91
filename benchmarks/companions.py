"""Check real slides, posters and supplements against their own paper, and wrong files against papers.

python -m benchmarks.companions DATA_FOLDER [--misses]   (the folder holds `pairs` and `kinds`)
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pase_crawler.matching.companion_verdict import judge_companion
from pase_crawler.matching.companions import KINDS
from pase_crawler.matching.verdict import OPENING_PAGES
from pase_crawler.model.causes import UNCHECKED, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import parse_names
from pase_crawler.model.similarity import same_work_title, title_overlap
from pase_crawler.pdf.model import Document
from pase_crawler.pdf.reader import read_opening


class Case(NamedTuple):
    group: str
    cited: dict[str, Any]
    kind: str
    file: Path


@cache
def opening(path: Path) -> Document:
    return read_opening(path.read_bytes(), OPENING_PAGES)


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) | {"folder": path.parent} for line in path.read_bytes().splitlines()]


def cases(data: Path) -> Iterator[Case]:
    pairs, chance, kinds = _lines(data / "pairs/pairs.jsonl"), random.Random(0), [kind.value for kind in KINDS]
    papers = [pair for pair in pairs if pair["same"]]
    for pair in pairs:
        cited, why, file = pair["citation"], pair["why"], pair["folder"] / pair["file"]
        if why in kinds:
            yield Case(f"its own {why}", cited, why, file)
            site = (one["citation"] for one in papers if one["source"]["repo"] == pair["source"]["repo"])
            others = [one for one in site if not same_work_title(one["title"], cited["title"])]
            if others:
                nearest = max(others, key=lambda one: title_overlap(one["title"], cited["title"]))
                yield Case("a companion of the site's most similar paper", nearest, why, file)
                yield Case("a companion of any other paper of the site", chance.choice(others), why, file)
        else:
            yield Case("the paper itself" if pair["same"] else "another paper", cited, chance.choice(kinds), file)
    for one in _lines(data / "kinds/truth.jsonl"):
        cited, file = chance.choice(papers)["citation"], one["folder"] / one["file"]
        if one["kind"] in kinds:
            yield Case("a companion from another site", cited, one["kind"], file)
        elif one["kind"] != "paper":
            yield Case("a CV, thesis or course material", cited, chance.choice(kinds), file)


def measure(data: Path, shows_misses: bool) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    for group, cited, kind, file in cases(data):
        citation = Citation(title=cited["title"], authors=parse_names(cited["authors"]), doi=cited["doi"])
        verdict = judge_companion(citation, Cause(kind), opening(file))
        status = "found" if not verdict.cause else "unverified" if verdict.cause in UNCHECKED else "not_found"
        counts[group][status] += 1
        if shows_misses and status != ("found" if group.startswith("its own") else "not_found"):
            print(
                f"{group} | {file.name} as {kind} | {status} | {citation.title} | {verdict.detail or verdict.evidence}"
            )
    for group, count in sorted(counts.items()):
        print(json.dumps({"file": group, "pairs": count.total(), **dict(sorted(count.items()))}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    measure(given.data, given.misses)
