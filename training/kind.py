"""Rebuild the model of document kinds: `python -m training.kind DATA_FOLDER`.

The folder holds the sets `kinds`, `papers` and `web`. The figures printed come from models that have seen
nothing from the document's site.
"""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from pase_crawler.extraction.kind import SCHOLARLY, Classification
from pase_crawler.extraction.kind.features import Features, describe
from pase_crawler.extraction.kind.model import BIAS, Weights, predict
from pase_crawler.matching.not_the_paper import kind_fault
from training.kind_data import Example, read_examples, views
from training.kind_samples import made_examples

_MODEL = Path(__file__).parents[1] / "pase_crawler" / "trained" / "kind.json"
_FOLDS = 10
_VIEWS = ("whole", "opening", "cut")
_INVERSE_PENALTY = 3
# The web has twenty papers for each document of another kind, and made-up documents are much alike.
_WEIGHT_OF_WEB_PAPER = 0.4
_WEIGHT_OF_MADE = 0.3


class Row(NamedTuple):
    example: Example
    view: str
    features: Features


def describe_all(examples: Sequence[Example]) -> list[Row]:
    return [Row(example, view, describe(document)) for example in examples for view, document in views(example).items()]


def fit(rows: Sequence[Row]) -> Weights:
    names = sorted(rows[0].features)
    model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cg", tol=1e-7, max_iter=200).fit(
        [[row.features[name] for name in names] for row in rows],
        [row.example.kind.value for row in rows],
        [_weight(row.example) / len(_VIEWS) for row in rows],
    )
    return {
        str(kind): {name: round(float(value), 3) for name, value in zip([BIAS, *names], [bias, *slopes], strict=True)}
        for kind, bias, slopes in zip(model.classes_, model.intercept_, model.coef_, strict=True)
    }


def _weight(example: Example) -> float:
    if example.collection == "made":
        return _WEIGHT_OF_MADE
    return _WEIGHT_OF_WEB_PAPER if example.kind == "paper" and example.collection != "kinds" else 1


def cross_validate(rows: Sequence[Row]) -> list[tuple[Row, Classification]]:
    folds = [hashlib.sha256(row.example.source.encode()).digest()[0] % _FOLDS for row in rows]
    models = [fit([row for row, own in zip(rows, folds, strict=True) if own != fold]) for fold in range(_FOLDS)]
    return [(row, predict(row.features, models[fold])) for row, fold in zip(rows, folds, strict=True)]


def figures(answers: Sequence[tuple[Row, Classification]]) -> dict[str, object]:
    """`turned_down` counts, by true kind, the documents that the crawl's verification would refuse."""
    pairs = [(row.example.kind, found.kind) for row, found in answers]
    hits = sum(true in SCHOLARLY and given in SCHOLARLY for true, given in pairs)
    totals = Counter(true for true, _ in pairs)
    refused = Counter(row.example.kind for row, found in answers if kind_fault(found, row.example.document))
    return {
        "documents": len(pairs),
        "accuracy": round(sum(true == given for true, given in pairs) / len(pairs), 4),
        "scholarly_f1": round(2 * hits / sum(kind in SCHOLARLY for pair in pairs for kind in pair), 4),
        "turned_down": {kind: f"{refused[kind]}/{total}" for kind, total in sorted(totals.items())},
    }


def report(answers: Sequence[tuple[Row, Classification]]) -> None:
    parts = [(name, view) for name in ("kinds", "papers") for view in _VIEWS]
    for part in [*parts, ("cited", "cut"), ("cited", "opening"), ("web", "cut"), ("made", "whole")]:
        chosen = [(row, found) for row, found in answers if (row.example.collection, row.view) == part]
        print(json.dumps({"set": part[0], "view": part[1]} | figures(chosen)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    rows = describe_all([*read_examples(parser.parse_args().data_folder), *made_examples()])
    report(cross_validate(rows))
    _MODEL.write_text(json.dumps(fit(rows), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
