"""Rebuild the model of duplicate records: `python -m training.duplicates DATA_FOLDER`.

The folder holds `records/duplicates` and `records/references`. Only train splits are learnt from, and nothing of Cora.
The figures printed are those of the validation pairs, after all records of a set have been clustered.
"""

import argparse
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from sklearn.ensemble import RandomForestClassifier

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.library.duplicates.clustering import cluster_profiles
from pase_crawler.library.duplicates.features import describe, year_gap
from pase_crawler.library.duplicates.profiles import profile
from pase_crawler.library.duplicates.scoring import THRESHOLD, Scorer, needs_model
from pase_crawler.library.forest import Forest
from pase_crawler.model.citation import Citation, year_in
from pase_crawler.model.names import split_names
from pase_crawler.model.venues import OTHER_KIND, compare_venues
from training.duplicates_noise import lookalike, miscited
from training.forests import as_forest, save_forest

# For each set, the weight of a pair that does not match. Only DBLP-ACM tells the versions of a work apart.
SETS = {"dblp-scholar": 1, "dblp-acm": 3}
_WEIGHT_OF_MADE = 0.3


class Example(NamedTuple):
    one: Citation
    other: Citation
    is_match: bool
    weight: float


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def read_records(folder: Path) -> dict[str, Citation]:
    records = parse_bibliography(gzip.decompress((folder / "records.jsonl.gz").read_bytes()), folder.name).records
    return {record.id: record for record in records if isinstance(record, Citation)}


def read_references(path: Path) -> Iterator[Citation]:
    for row in read_lines(path):
        fields = {label: row["text"][start:end] for start, end, label in row["spans"]}
        if row["source"] != "cora" and {"title", "author"} <= fields.keys():
            yield Citation(
                title=fields["title"],
                authors=split_names(fields["author"]),
                year=year_in(fields.get("year", "")),
                venue=fields.get("venue") or fields.get("note"),
                pages=fields.get("pages"),
            )


def labelled_examples(folder: Path, random: Random) -> Iterator[Example]:
    """The train pairs, a noisy copy of each, and the pairs of records that match the same record."""
    records, matches = read_records(folder), defaultdict[str, list[Citation]](list)
    for pair in read_lines(folder / "train.jsonl.gz"):
        one, other = records[pair["a"]], records[pair["b"]]
        weight = 1 if pair["match"] else SETS[folder.name]
        yield Example(one, other, pair["match"], weight)
        yield Example(miscited(one, random), miscited(other, random), pair["match"], weight * _WEIGHT_OF_MADE)
        if pair["match"]:
            matches[one.id].append(other)
    for group in matches.values():
        yield from (Example(one, other, True, _WEIGHT_OF_MADE) for one, other in combinations(group[:4], 2))


def joins_versions(example: Example) -> bool:
    """DBLP-Scholar often labels a conference paper and the later journal article as one work."""
    one, other = profile(example.one), profile(example.other)
    gap, venues = year_gap(one, other), compare_venues(one.venue, other.venue)
    is_elsewhere = venues.high < 1 and (gap == 1 or venues.kinds == OTHER_KIND)
    return example.is_match and (gap > 1 or is_elsewhere)


def made_examples(records: Sequence[Citation], random: Random) -> Iterator[Example]:
    for record in records:
        yield Example(miscited(record, random), miscited(record, random), True, _WEIGHT_OF_MADE)
        other = lookalike(record, records, random)
        yield Example(miscited(record, random), miscited(other, random), False, _WEIGHT_OF_MADE)


def fit(examples: Sequence[Example]) -> Forest:
    pairs = [(example, profile(example.one), profile(example.other)) for example in examples]
    rows = [(describe(a, b), example.is_match, example.weight) for example, a, b in pairs if needs_model(a, b)]
    features, labels, weights = zip(*rows, strict=True)
    forest = RandomForestClassifier(60, min_samples_leaf=3, max_depth=16, max_leaf_nodes=600, random_state=0)
    return as_forest(forest.fit(features, labels, sample_weight=weights))


def validate(folder: Path, forest: Forest) -> dict[str, float]:
    records = read_records(folder)
    numbers = cluster_profiles([profile(record) for record in records.values()], Scorer(forest), THRESHOLD)
    work = dict(zip(records, numbers, strict=True))
    answers = [(work[pair["a"]] == work[pair["b"]], pair["match"]) for pair in read_lines(folder / "valid.jsonl.gz")]
    hits = sum(is_joined and is_match for is_joined, is_match in answers)
    given, expected = map(sum, zip(*answers, strict=True))
    figures = {"precision": hits / given, "recall": hits / expected, "f1": 2 * hits / (given + expected)}
    return {name: round(value, 4) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    folder, random = parser.parse_args().data_folder / "records", Random(0)
    examples = [example for name in SETS for example in labelled_examples(folder / "duplicates" / name, random)]
    examples = [example for example in examples if not joins_versions(example)]
    examples += made_examples(list(read_references(folder / "references" / "train.jsonl.gz")), random)
    forest = fit(examples)
    save_forest(forest, "duplicates")
    for name in SETS:
        print(json.dumps({"set": name} | validate(folder / "duplicates" / name, forest)))


if __name__ == "__main__":
    main()
