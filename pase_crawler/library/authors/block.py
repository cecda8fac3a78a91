"""The mentions of one surname and initial, as the arrays that features are computed from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pase_crawler.library.authors.bags import Bags, Numbers, Table
from pase_crawler.library.authors.clustering import numbered
from pase_crawler.library.authors.lexicon import AFFILIATION, FAMILY, GIVEN, TITLE, VENUE, Lexicon, terms
from pase_crawler.library.authors.mention import Mention
from pase_crawler.library.authors.names import Spelling, spelling
from pase_crawler.model.similarity import COMMON_WORDS, squash, words

FIELDS = ("coauthor", "coauthor_initial", "title", "venue", "venue_acronym", "affiliation", "name", "circle")
NAME_TRAITS = ("family", "given", "full_name", "given_length", "middle_names")
CROWD_TRAITS = ("namesakes", "circles", "largest_circle", "own_circle")
TRAITS = (*NAME_TRAITS, *CROWD_TRAITS)
_MOST_COAUTHORS = 50
# On the lexicon's scale, the logarithm of a count. An initial stands for more people than any name does.
_COMMONNESS_OF_INITIAL = 6.0
_HIGHEST_NAME_COMMONNESS = 16


@dataclass(frozen=True)
class NameBlock:
    bags: Bags
    """By `FIELDS`."""
    topics: Table
    years: Table
    """NaN where unknown."""
    traits: Table
    """By `TRAITS`: how common each mention's name seems, from the lexicon and from the block itself."""
    conflicts: NDArray[np.bool_]
    """The pairs that cannot be one person."""

    @classmethod
    def of(cls, mentions: Sequence[Mention], lexicon: Lexicon) -> "NameBlock":
        names, coauthors = [spelling(mention.name) for mention in mentions], list(map(_coauthors, mentions))
        compatible = _compatible(names)
        circles = _circles(coauthors)
        bags = [_bags(*row, lexicon) for row in zip(mentions, coauthors, circles.tolist(), strict=True)]
        topics = [lexicon.topic([*bag[FIELDS.index("title")], *bag[FIELDS.index("venue")]]) for bag in bags]
        crowds = _crowds(compatible, circles, np.array([bool(people) for people in coauthors]))
        conflicts = ~compatible
        for one, other in _on_one_paper(mentions):
            conflicts[one, other] = conflicts[other, one] = True
        return cls(
            Bags.of(bags),
            unit_rows(np.array(topics)),
            np.array([mention.year or np.nan for mention in mentions], dtype=np.float32),
            np.hstack([[_name_traits(name, lexicon) for name in names], crowds], dtype=np.float32),
            conflicts,
        )


def unit_rows(table: Table) -> Table:
    scaled: Table = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
    return scaled


def _coauthors(mention: Mention) -> list[Spelling]:
    """The co-authors without the author's own name, which all namesakes would have in common."""
    own = spelling(mention.name)
    return [name for name in map(spelling, mention.coauthors[:_MOST_COAUTHORS]) if name.family and not name.fits(own)]


def _compatible(spellings: Sequence[Spelling]) -> NDArray[np.bool_]:
    names = list(dict.fromkeys(spellings))
    table = np.eye(len(names), dtype=np.bool_)
    for one, other in combinations(range(len(names)), 2):
        table[one, other] = table[other, one] = names[one].fits(names[other])
    rows = numbered(spellings)
    return table[rows][:, rows]


def _on_one_paper(mentions: Sequence[Mention]) -> list[tuple[int, int]]:
    """Pairs with one title that name each other as co-authors. The title alone may be one paper listed twice."""
    papers = defaultdict(list)
    for row, mention in enumerate(mentions):
        papers[squash(mention.title)].append(row)
    papers.pop("", None)
    if len(papers) == len(mentions):
        return []
    names = [spelling(mention.name) for mention in mentions]
    listed = [Counter(map(spelling, mention.coauthors)) for mention in mentions]
    if len(papers) > 1 and all(others[name] for name, others in zip(names, listed, strict=True)):
        # These are whole author lists, with the author in them.
        for name, others in zip(names, listed, strict=True):
            others[name] -= 1
    pairs = (pair for rows in papers.values() for pair in combinations([r for r in rows if listed[r]], 2))
    return [(one, other) for one, other in pairs if listed[one][names[other]] and listed[other][names[one]]]


def _circles(coauthors: Sequence[Sequence[Spelling]]) -> Numbers:
    """The groups of mentions that are joined by chains of shared co-authors."""
    labels, first_seen = np.arange(len(coauthors)), dict[str, int]()
    for row, people in enumerate(coauthors):
        for person in people:
            other = first_seen.setdefault(person.whole, row)
            if labels[other] != labels[row]:
                labels[labels == labels[row]] = labels[other]
    return labels


def _crowds(compatible: NDArray[np.bool_], circles: Numbers, has_coauthors: NDArray[np.bool_]) -> Table:
    """How many people seem to bear each name. Many small circles of co-authors point to many people."""
    known: dict[bytes, tuple[Numbers, int, int, int]] = {}
    rows = []
    for peers, circle in zip(compatible, circles, strict=True):
        if (key := np.packbits(peers).tobytes()) not in known:
            sizes = np.bincount(circles[peers & has_coauthors], minlength=len(circles))
            known[key] = sizes, int(peers.sum()), int(np.count_nonzero(sizes)), int(sizes.max())
        sizes, namesakes, count, largest = known[key]
        rows.append((namesakes, count / namesakes, largest / namesakes, sizes[circle] / namesakes))
    return np.array(rows, dtype=np.float32)


def _name_traits(name: Spelling, lexicon: Lexicon) -> tuple[float, ...]:
    family, given = lexicon.commonness(FAMILY + name.family), _given_commonness(name, lexicon)
    middle_names = sum(not part.follows_hyphen for part in name.parts[1:])
    return family, given, family + given, len(name.given), middle_names


def _given_commonness(name: Spelling, lexicon: Lexicon) -> float:
    return lexicon.commonness(GIVEN + name.given) if name.given else _COMMONNESS_OF_INITIAL


def _acronym(venue: str) -> str:
    """A venue's acronym, the same for "ICWS 2007" and "International Conference on Web Services"."""
    parts = [word for word in words(venue) if word not in COMMON_WORDS and not word[0].isdigit()]
    return parts[0] if len(parts) == 1 else "".join(word[0] for word in parts)


def _bags(mention: Mention, coauthors: Sequence[Spelling], circle: int, lexicon: Lexicon) -> list[dict[str, float]]:
    """The weights of the terms of each of `FIELDS`."""

    def by_rarity(kind: str, text: str) -> dict[str, float]:
        return {term: lexicon.rarity(term) for term in terms(kind, text)}

    def rarity(name: Spelling) -> float:
        commonness = lexicon.commonness(FAMILY + name.family) + _given_commonness(name, lexicon)
        return 1 - commonness / _HIGHEST_NAME_COMMONNESS

    return [
        {name.whole: rarity(name) for name in coauthors},
        {name.key: lexicon.rarity(FAMILY + name.family) for name in coauthors},
        by_rarity(TITLE, mention.title),
        by_rarity(VENUE, mention.venue),
        dict.fromkeys(filter(None, [_acronym(mention.venue)]), 1),
        by_rarity(AFFILIATION, mention.affiliation),
        {spelling(mention.name).whole: 1},
        {str(circle): 1},
    ]
