"""Score the people, funders and grants that extraction reads, against the model-labelled papers of thanked.jsonl.

python -m benchmarks.thanked DATA/papers/pdf [--misses]

A funder's label lists the printed names that count for it. Case, accents and punctuation are ignored.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from pase_crawler.extraction import Options, extract
from pase_crawler.model.funders import funder_key
from pase_crawler.model.similarity import squash

FIELDS = ("people", "funders", "grants")


def compare(field: str, found: list[str], labels: list[list[str]]) -> tuple[list[str], list[str]]:
    """What was found wrongly, and what was missed. A label is met once."""
    key = funder_key if field == "funders" else squash
    wrong, missed = [], list(labels)
    for name in found:
        if label := next((forms for forms in missed if key(name) in map(key, forms)), None):
            missed.remove(label)
        else:
            wrong.append(name)
    return wrong, [forms[0] for forms in missed]


def measure(folder: Path, show_misses: bool) -> dict[str, dict[str, float]]:
    lines = Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    papers = {paper["id"]: paper for paper in map(json.loads, lines)}
    found_in_all, labelled, right = Counter[str](), Counter[str](), Counter[str]()
    for result in extract([folder / f"{name}.pdf" for name in papers], Options(only=["acknowledgements"])):
        if "thanked" not in result:
            raise SystemExit(f"{result['file']}: {result['error'] or result['failed']}")
        paper = papers[Path(result["file"]).stem]
        for field in FIELDS:
            found = [each["name"] if field == "funders" else each for each in result["thanked"][field]]
            wrong, missed = compare(field, found, [each if field == "funders" else [each] for each in paper[field]])
            found_in_all[field] += len(found)
            labelled[field] += len(paper[field])
            right[field] += len(found) - len(wrong)
            if show_misses and (wrong or missed):
                print(f"{paper['id']}, {field}: wrong {wrong}, missed {missed}")
    return {
        field: {
            "labelled": labelled[field],
            "precision": round(right[field] / max(found_in_all[field], 1), 3),
            "recall": round(right[field] / labelled[field], 3),
        }
        for field in FIELDS
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    print(json.dumps(measure(given.folder, given.misses)))
