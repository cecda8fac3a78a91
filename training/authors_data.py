"""The labelled mentions, the poorer views of them that a library has, and the lexicon learnt from them."""

import gzip
import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from pase_crawler.library.authors import Mention, block_key
from pase_crawler.library.authors.lexicon import AFFILIATION, FAMILY, GIVEN, Lexicon, terms, topic_terms
from pase_crawler.library.authors.names import spelling
from pase_crawler.model.names import Name

FOLDS = 5
_DIMENSIONS = 64


class Example(NamedTuple):
    mention: Mention
    person: str
    full_name: str
    """The labelled block: persons are told apart only within one."""


class Sample(NamedTuple):
    """The mentions of one surname and initial in one source, as one view shows them."""

    source: str
    view: str
    fold: int
    examples: Sequence[Example]


def read_samples(folder: Path) -> list[Sample]:
    blocks = defaultdict(list)
    with gzip.open(folder / "records" / "authors" / "train.jsonl.gz") as file:
        for row in map(json.loads, file):
            name, coauthors = Name.parse(row["name"]), tuple(map(Name.parse, row["coauthors"]))
            mention = Mention(name, row["title"], coauthors, row["venue"], row["year"], row["affiliation"])
            blocks[row["block"].partition("/")[0], block_key(name)].append(
                Example(mention, row["author_id"], row["block"])
            )
    return [
        Sample(source, "whole", hashlib.sha256(key.encode()).digest()[0] % FOLDS, examples)
        for (source, key), examples in blocks.items()
    ]


def views(sample: Sample) -> Iterator[Sample]:
    """The sample itself, and what a smaller or poorer library would hold of it."""
    chance, examples, count = random.Random(sample.examples[0].person), sample.examples, len(sample.examples)
    persons = sorted({example.person for example in examples})

    def view(name: str, chosen: Sequence[Example], wear: float = 0) -> Sample:
        return sample._replace(view=name, examples=[e._replace(mention=_worn(e.mention, wear, chance)) for e in chosen])

    yield sample
    for _ in range(2 if count > 8 else 0):
        yield view("few", chance.sample(examples, chance.randint(2, min(count // 2, 20))))
    for _ in range(3 if count > 15 else 0):
        kept = chance.sample(persons, chance.randint(1, len(persons)))
        theirs = [example for example in examples if example.person in kept]
        yield view("part", chance.sample(theirs, chance.randint(len(theirs) // 3 + 1, len(theirs))))
    if count > 1:
        yield view("poor", chance.sample(examples, min(count, chance.randint(2, 60))), chance.choice((0.3, 0.6, 1)))
    # The labelled blocks are ruled by a few prolific authors, but a small library meets namesakes one paper each.
    for _ in range(min(len(persons) // 4, 12)):
        kept = chance.sample(persons, chance.randint(2, 4))
        single = [chance.choice([example for example in examples if example.person == person]) for person in kept]
        yield view("strangers", single, chance.choice((0, 0.5, 1)))


def _worn(mention: Mention, wear: float, chance: random.Random) -> Mention:
    """With initials and gaps, as a reference or a PDF's header has them."""
    if chance.random() < wear:
        coauthors = tuple(map(_abbreviated, mention.coauthors))
        mention = replace(mention, name=_abbreviated(mention.name), coauthors=coauthors)
    return replace(
        mention,
        venue="" if chance.random() < wear else mention.venue,
        year=None if chance.random() < wear / 2 else mention.year,
        affiliation="" if chance.random() < wear / 2 else mention.affiliation,
    )


def _abbreviated(name: Name) -> Name:
    return Name(" ".join(f"{word[0]}." for word in name.given.split()), name.family)


def learn_lexicon(samples: Sequence[Sample]) -> Lexicon:
    examples = [example for sample in samples for example in sample.examples]
    people = {name.whole: name for example in examples for name in map(spelling, example.mention.coauthors)}
    counts = Counter(term for name in people.values() for term in (FAMILY + name.family, GIVEN + name.given))
    topics, places = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for mention, person, _ in examples:
        topics[person] += topic_terms(mention)
        places[person] += terms(AFFILIATION, mention.affiliation)
    counts.update(term for used in (*topics.values(), *places.values()) for term in set(used))
    # Words that the same people use are about the same things.
    weigher = TfidfVectorizer(analyzer=list, min_df=3, sublinear_tf=True)
    vectors = TruncatedSVD(_DIMENSIONS, random_state=0).fit(weigher.fit_transform(topics.values())).components_[1:].T
    vectors *= weigher.idf_[:, None] / np.linalg.norm(vectors, axis=1, keepdims=True) ** 0.5
    return Lexicon(
        {term: count for term, count in sorted(counts.items()) if count > 1},
        {term: row for row, term in enumerate(weigher.get_feature_names_out())},
        np.round(vectors * 127 / np.abs(vectors).max()).astype(np.float32),
    )
