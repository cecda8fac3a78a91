import random
from itertools import combinations

import numpy as np
import pytest

from pase_crawler.library.authors import Mention, are_compatible, block_key, disambiguate, features, persons
from pase_crawler.library.authors.bags import Bags
from pase_crawler.library.authors.clustering import average_linkage, dbscan
from pase_crawler.model.names import Name

TEAM = ("Ilse Brandvold", "Tomas Okonedo")
CRAWLING = "Focused crawling of academic web sites"


def mention(name, title="", coauthors=(), **rest):
    return Mention(Name.parse(name), title, tuple(map(Name.parse, coauthors)), **rest)


def random_mentions(seed, count):
    chance = random.Random(seed)
    names = ["J. Smith", "John Smith", "Jane Smith", "John A. Smith", "J. B. Smith", "Wei Wang", "Smith", "王伟", ""]
    words = ["web", "crawling", "protein", "folding", "query", "graph", "ü", "7"]
    return [
        mention(
            chance.choice(names),
            " ".join(chance.sample(words, chance.randint(0, 4))),
            chance.sample([*TEAM, "Li Li", "A. Roe", "J. Smith", ""], chance.randint(0, 2)),
            year=chance.choice([None, 1990, 2024]),
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("J. Smith", "John Smith"),
        ("Smith, John A.", "John Smith"),
        ("Smith JA", "John Adam Smith"),
        ("Jim Smith", "James Smith"),
        ("José García", "JOSE GARCIA"),
        ("Jürgen Müller", "Juergen Mueller"),
        ("Jürgen Müller", "Jurgen Muller"),
        ("Xiao-Ming Li", "Xiaoming Li"),
        ("Xiao Ming Li", "Xiaoming Li"),
        ("X.-M. Li", "Xiaoming Li"),
        ("X.-M. Li", "Xiao-Ming Li"),
        ("X. Li", "Xiao-Ming Li"),
        ("JUN YU", "Jun Yu"),
        ("García Lorca, Inés", "Inés García Lorca"),
        ("Berg, Jan van den", "Jan van den Berg"),
        ("Ana De Luca", "Ana DeLuca"),
    ],
)
def test_spellings_of_one_name(one, other):
    one, other = Name.parse(one), Name.parse(other)
    assert are_compatible(one, other) and are_compatible(other, one) and block_key(one) == block_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("John Smith", "Jane Smith"),
        ("John Smith", "John Smyth"),
        ("John A. Smith", "John B. Smith"),
        ("Smith JA", "J. B. Smith"),
        ("Jian Li", "Jianwei Li"),
        ("Daniel Roe", "Daniela Roe"),
        ("Jae Kim", "Jae-Ho Kim"),
        ("X.-M. Li", "Xiaoli Li"),
        ("Xiao-Ming Li", "Xiao-Hong Li"),
        ("Wei Xu", "Wei Xue"),
        ("王伟", "王芳"),
    ],
)
def test_different_names(one, other):
    one, other = Name.parse(one), Name.parse(other)
    assert not are_compatible(one, other) and not are_compatible(other, one)


def test_an_initial_joins_one_full_name_and_does_not_bridge_two():
    john, initial, jane = disambiguate(
        [mention(name, CRAWLING, TEAM) for name in ("John Smith", "J. Smith", "Jane Smith")]
    )
    assert john != jane and initial in (john, jane)


def test_an_initial_goes_to_the_person_with_its_coauthors():
    mentions = [
        mention("John Smith", "Protein folding in yeast", ["Ann Roe"]),
        mention("Jane Smith", CRAWLING, TEAM),
        mention("Smith, J.", "Finding papers on the web", ["Brandvold, I.", "Okonedo, T."]),
    ]
    assert disambiguate(mentions) == [0, 1, 1]


@pytest.mark.parametrize(
    ("name", "expected"), [("Ottoline Vasquezberg", [0, 0]), ("Wei Wang", [0, 1]), ("W. Wang", [0, 1])]
)
def test_a_related_subject_is_enough_only_for_a_rare_name(name, expected):
    mentions = [
        mention(name, CRAWLING, ["Ann Roe"]),
        mention(name, "Finding research papers with a web crawler", ["Bo Dahl"]),
    ]
    assert disambiguate(mentions) == expected


def test_namesakes_on_one_paper_are_two_people_but_a_paper_listed_twice_is_one():
    assert disambiguate([mention("Wei Wang", CRAWLING, [*TEAM, "Wei Wang"])] * 2) == [0, 1]
    assert disambiguate([mention("Wei Wang", CRAWLING, TEAM)] * 2) == [0, 0]


def test_whole_author_lists_may_stand_for_the_coauthors():
    titles = (CRAWLING, CRAWLING, "Finding papers on the web")
    assert disambiguate([mention("Wei Wang", title, [*TEAM, "Wei Wang"]) for title in titles]) == [0, 0, 0]


@pytest.mark.parametrize("seed", range(12))
def test_every_mention_is_numbered_and_no_person_has_conflicting_names(seed):
    mentions = random_mentions(seed, seed * 5)
    numbers = disambiguate(mentions)
    assert list(dict.fromkeys(numbers)) == list(range(len(set(numbers))))
    for (one, mine), (other, theirs) in combinations(zip(mentions, numbers, strict=True), 2):
        assert mine != theirs or are_compatible(one.name, other.name)


def test_the_size_of_batches_does_not_change_the_answer(monkeypatch):
    expected = disambiguate(mentions := random_mentions(0, 60))
    monkeypatch.setattr(features, "_PAIRS_AT_ONCE", 90)
    assert disambiguate(mentions) == expected


def test_a_huge_block_is_cut_in_order_of_name(monkeypatch):
    monkeypatch.setattr(persons, "_LARGEST_BLOCK", 2)
    assert disambiguate([mention(name, CRAWLING, TEAM) for name in ("John Smith", "Jane Smith") * 2]) == [0, 1, 0, 1]


def test_bags_multiply_field_by_field():
    bags = Bags.of([[{"a": 2}, {"b": 1}], [{"b": 5}, {"b": 3}], [{"a": 4}, {}]])
    assert bags.products(0, 1).tolist() == [[[0, 0], [0, 3], [8, 0]]]


def test_dbscan_follows_chains_and_average_linkage_does_not():
    points = np.array([0, 1, 2.1, 3.3, 9], dtype=np.float32)
    distances = np.abs(points[:, None] - points)
    assert dbscan(distances, 1.3).tolist() == [0, 0, 0, 0, 1]
    assert average_linkage(distances, np.ones(5, dtype=int), 1.3).tolist() == [0, 0, 1, 1, 2]
    distances[0, 3] = distances[3, 0] = np.inf
    assert dbscan(distances, 1.3).tolist() == [0, 0, 0, 1, 2]
