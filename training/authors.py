"""Train the author disambiguator on DATA_FOLDER/records/authors/train.jsonl.gz, and print cross-validated figures."""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from pase_crawler.library.authors.bags import Numbers, Table
from pase_crawler.library.authors.block import CROWD_TRAITS, FIELDS, NAME_TRAITS, NameBlock
from pase_crawler.library.authors.clustering import average_linkage, dbscan, numbered
from pase_crawler.library.authors.features import CLUSTER_FEATURES, PAIR_FEATURES, Pairs, cluster_pairs, mention_pairs
from pase_crawler.library.authors.persons import (
    CLUSTER_FOREST,
    DBSCAN_RADIUS,
    PAIR_FOREST,
    mention_distances,
    merge_clusters,
)
from pase_crawler.library.forest import Forest
from training.authors_data import FOLDS, Sample, learn_lexicon, read_samples, views
from training.forests import as_forest, save_forest

_TREES = 48
_PAIRS_PER_MENTION = 5
# The second forest learns from clusters of several degrees of ripeness.
_TRAINING_RADII = (0.05, DBSCAN_RADIUS, 0.3)
_RISING = {"topic", "title_cosine", "circle_cosine", *(f"{field}_shared" for field in FIELDS if field != "name")}
_FALLING = {f"{trait}_{end}" for trait in ("family", "given", "full_name") for end in ("low", "high")}
_CROWD = (*CROWD_TRAITS, "circle")
# Each step of the report, with the features that it still lacks.
_STEPS = {
    "plain": (*NAME_TRAITS, *_CROWD, "topic"),
    "+ name frequency": (*_CROWD, "topic"),
    "+ co-author circles": ("topic",),
    "+ topics": (),
}


class Case(NamedTuple):
    sample: Sample
    block: NameBlock
    """Described with a lexicon that has not seen its fold, as a user's mentions will be."""
    persons: Numbers


class Rows(NamedTuple):
    features: Table
    is_same: NDArray[np.bool_]
    weights: NDArray[np.float64]


def make_cases(samples: Sequence[Sample]) -> list[Case]:
    lexicons = [learn_lexicon([sample for sample in samples if sample.fold != fold]) for fold in range(FOLDS)]
    return [
        Case(
            view,
            NameBlock.of([e.mention for e in view.examples], lexicons[view.fold]),
            numbered(e.person for e in view.examples),
        )
        for sample in samples
        for view in views(sample)
    ]


def labelled(batches: Iterable[Pairs], labels: Numbers, persons: Numbers, total_weight: float) -> Rows:
    """A sample of the pairs of clusters, each weighted by how much a mistake on it would cost."""
    one, other, features = map(np.concatenate, zip(*batches, strict=True))
    chosen = np.random.default_rng(0).permutation(len(one))[: _PAIRS_PER_MENTION * len(persons)]
    one, other, sizes = one[chosen], other[chosen], np.bincount(labels)
    shares = np.zeros((len(sizes), persons.max() + 1))
    np.add.at(shares, (labels, persons), 1 / sizes[labels])
    weights = 2 / (1 / sizes[one] + 1 / sizes[other])
    is_same = (shares[one] * shares[other]).sum(axis=1) > 0.5
    return Rows(features[chosen], is_same, weights * total_weight / max(weights.sum(), 1))


def mention_rows(case: Case) -> Rows:
    count = len(case.persons)
    return labelled(mention_pairs(case.block), np.arange(count), case.persons, count**0.5)


def cluster_rows(case: Case, distances: Table) -> Rows:
    stages = (dbscan(distances, radius) for radius in _TRAINING_RADII)
    return joined(
        labelled(cluster_pairs(case.block, distances, labels), labels, case.persons, len(labels)) for labels in stages
    )


def joined(parts: Iterable[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def fit(rows: Rows, without: tuple[str, ...] = ()) -> Forest:
    """The first forest may not count agreement against a pair. The same rule makes the second forest worse."""
    is_first = rows.features.shape[1] == len(PAIR_FEATURES)
    names = PAIR_FEATURES if is_first else CLUSTER_FEATURES
    features = rows.features * np.array([not name.startswith(without) for name in names])
    directions = [(name in _RISING) - (name in _FALLING) for name in names] if is_first else None
    classifier = RandomForestClassifier(
        _TREES, max_depth=12, min_samples_leaf=5, max_samples=0.1, monotonic_cst=directions, random_state=0
    )
    # The size of a tree's sample follows the sum of the weights.
    forest = as_forest(classifier.fit(features, rows.is_same, rows.weights / rows.weights.mean()))
    if not np.allclose(forest.predict(features[::20]), classifier.predict_proba(features[::20])[:, 1], atol=1e-5):
        raise RuntimeError("The exported forest disagrees with scikit-learn.")
    return forest


def fit_held_out(cases: Sequence[Case], rows: Sequence[Rows], without: tuple[str, ...]) -> list[Forest]:
    """For each case, a forest that has not seen its fold."""
    folds = [case.sample.fold for case in cases]
    forests = [
        fit(joined(part for part, own in zip(rows, folds, strict=True) if own != fold), without)
        for fold in range(FOLDS)
    ]
    return [forests[fold] for fold in folds]


def b_cubed(pairs: Sequence[tuple[int, str]]) -> float:
    """F1, given the cluster and the true person of each mention."""
    both = Counter(pairs)
    clusters, persons = Counter(cluster for cluster, _ in pairs), Counter(person for _, person in pairs)
    precision = sum(n * n / clusters[cluster] for (cluster, _), n in both.items()) / len(pairs)
    recall = sum(n * n / persons[person] for (_, person), n in both.items()) / len(pairs)
    return harmonic_mean([precision, recall])


def figures(cases: Sequence[Case], answers: Iterable[Numbers]) -> dict[str, float]:
    """B-cubed F1: for each source the mean over its full names, and for each other view the mean over its blocks."""
    groups = defaultdict(list)
    for number, ((sample, _, _), labels) in enumerate(zip(cases, answers, strict=True)):
        for example, label in zip(sample.examples, labels.tolist(), strict=True):
            group = (sample.source, example.full_name) if sample.view == "whole" else (sample.view, str(number))
            groups[group].append((label, example.person))
    kinds = sorted({kind for kind, _ in groups})
    return {kind: round(mean(b_cubed(pairs) for (own, _), pairs in groups.items() if own == kind), 4) for kind in kinds}


def _average_linkage(distances: Table, radius: float) -> Numbers:
    return average_linkage(distances, np.ones(len(distances), np.intp), radius)


def report_one_forest(step: str, cases: Sequence[Case], distances: Sequence[Table]) -> None:
    """The simpler methods each get their best radius, so that the gain over them is not overstated."""
    for name, method in (("DBSCAN", dbscan), ("average linkage", _average_linkage)):
        tried = {n / 20: figures(cases, (method(table, n / 20) for table in distances)) for n in range(2, 15)}
        radius = max(tried, key=lambda radius: tried[radius]["aminer"] + tried[radius]["dblp"])
        print(json.dumps({"features": step, "method": name, "radius": radius} | tried[radius]), flush=True)


def cross_validate(step: str, cases: Sequence[Case], pairs: Sequence[Rows]) -> list[Rows]:
    """Print the figures of a step, and return the second forest's rows, made from held-out distances."""
    distances = list(map(mention_distances, (case.block for case in cases), fit_held_out(cases, pairs, _STEPS[step])))
    report_one_forest(step, cases, distances)
    clusters = list(map(cluster_rows, cases, distances))
    answers = (
        merge_clusters(case.block, table, dbscan(table, DBSCAN_RADIUS), forest)
        for case, table, forest in zip(cases, distances, fit_held_out(cases, clusters, _STEPS[step]), strict=True)
    )
    print(json.dumps({"features": step, "method": "DBSCAN, second forest"} | figures(cases, answers)), flush=True)
    return clusters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    samples = read_samples(parser.parse_args().data_folder)
    cases = make_cases(samples)
    pairs = list(map(mention_rows, cases))
    # The last step has every feature, so its rows train the shipped forest.
    for step in _STEPS:
        clusters = cross_validate(step, cases, pairs)
    save_forest(fit(joined(pairs)), PAIR_FOREST)
    path = save_forest(fit(joined(clusters)), CLUSTER_FOREST)
    learn_lexicon(samples).save(path.with_name("authors.lexicon.npz"))


if __name__ == "__main__":
    main()
