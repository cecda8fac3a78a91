"""Rebuild the tagger of chemicals: python -m training.chemicals TRAIN.jsonl.gz

Each line is {"text", "spans"}, and an abstract's sentences follow each other. The same data gives the same files.

The shipped model learned from PubMed abstracts that Martin Krallinger and colleagues labelled for BioCreative's
ChemProt and DrugProt tasks.
"""

import gzip
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from math import ceil
from pathlib import Path
from random import Random

import pycrfsuite

from pase_crawler.chemistry.features import Features
from pase_crawler.chemistry.vocabulary import LONGEST_NAME, PLAIN, TOKEN, Vocabulary, grams_of, key_of
from training.chemicals_words import LOOKALIKES, WORDS, some_name
from training.reference_examples import Example
from training.references import MODELS, read_examples

SETTINGS = {"c1": 0.15, "c2": 0.5, "max_iterations": 80, "feature.possible_transitions": True}
SPELLING_SETTINGS = {"c1": 0.02, "c2": 0.3, "max_iterations": 80}
SWAPPED_SHARE = 0.12
_FOLDS = 8
# Neighbours come from one abstract and share its names, so they stay in one fold.
_RUN = 100


def _tagged(example: Example) -> tuple[str, list[tuple[int, int]], list[str]]:
    """The text, its tokens' places, and their tags: Outside, or a name's Beginning, Inside, End or Single token."""
    text = example.text.translate(PLAIN)
    places = [token.span() for token in TOKEN.finditer(text)]
    tags = ["O"] * len(places)
    for start, end, _ in example.spans:
        if inside := [at for at, place in enumerate(places) if start <= place[0] and place[1] <= end]:
            tags[inside[0] : inside[-1] + 1] = "S" if len(inside) == 1 else f"B{'I' * (len(inside) - 2)}E"
    return text, places, tags


def build_vocabulary(examples: list[Example]) -> Vocabulary:
    seen, inside, names = Counter[str](), Counter[str](), dict[str, bool]()
    for example in examples:
        text, places, tags = _tagged(example)
        keys = [key_of(text[start:end]) for start, end in places]
        seen.update(filter(str.isalpha, keys))
        inside.update(key for key, tag in zip(keys, tags, strict=True) if tag != "O")
        for start, end, _ in example.spans:
            if 1 < len(parts := list(map(key_of, TOKEN.findall(text[start:end])))) <= LONGEST_NAME:
                for size in range(1, len(parts)):
                    names.setdefault(" ".join(parts[:size]), False)
                names[" ".join(parts)] = True
    words = {key: _label(inside[key], count) for key, count in sorted(seen.items())}
    words |= {word: "cc" for word in sorted(WORDS) if words.get(word, "o")[0] != "m"}
    words |= dict.fromkeys(LOOKALIKES, "oo")
    return Vocabulary(words, names, _spelling_weights(words))


def _label(inside: int, seen: int) -> str:
    letter = "c" if inside > 0.7 * seen else "m" if inside > 0.1 * seen else "o"
    return letter * (1 + (seen > 3))


def _spelling_weights(words: dict[str, str]) -> dict[str, float]:
    """A random field over one token is a logistic regression."""
    trainer = pycrfsuite.Trainer(params=SPELLING_SETTINGS, verbose=False)
    for word, label in words.items():
        if len(word) > 3 and word.islower() and label[0] != "m":
            trainer.append([["intercept", *grams_of(word)]], [label[0]])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "spelling")))
        with pycrfsuite.Tagger().open(path) as tagger:
            learned = tagger.info().state_features
    weights: dict[str, float] = {"": 0.0}
    for (gram, label), weight in learned.items():
        gram = "" if gram == "intercept" else gram
        weights[gram] = weights.get(gram, 0.0) + (weight if label == "c" else -weight)
    return {gram: round(weight, 2) for gram, weight in sorted(weights.items()) if abs(weight) >= 0.01 or not gram}


def _swapped(example: Example, chance: Random) -> Example:
    """The sentence with other chemicals in it, mostly inorganic ones."""
    text, spans, done = "", [], 0
    for start, end, label in sorted(example.spans):
        text += example.text[done:start]
        stands_free = not (text[-1:].isalnum() or example.text[end : end + 1].isalnum() or text.endswith(("-", "(")))
        name = some_name(chance) if stands_free else example.text[start:end]
        spans.append((len(text), len(text) + len(name), label))
        text, done = text + (name if text else name[0].upper() + name[1:]), end
    return Example(text + example.text[done:], tuple(spans))


def _sequences(examples: list[Example]) -> Iterator[tuple[list[list[str]], list[str]]]:
    """Each example gets a vocabulary made without it, or the model would trust the vocabulary to know every word."""
    for fold in range(min(_FOLDS, ceil(len(examples) / _RUN))):
        own = [example for at, example in enumerate(examples) if at // _RUN % _FOLDS == fold]
        features = Features(build_vocabulary([e for at, e in enumerate(examples) if at // _RUN % _FOLDS != fold]))
        chance = Random(fold)
        swapped = [_swapped(example, chance) for example in own if example.spans and chance.random() < SWAPPED_SHARE]
        for text, places, tags in map(_tagged, own + swapped):
            if places:
                yield features.of(text, places), tags


def train(examples: list[Example], folder: Path) -> None:
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for rows, tags in _sequences(examples):
        trainer.append(rows, tags)
    trainer.train(str(folder / "chemicals.crfsuite"))
    vocabulary = json.dumps(asdict(build_vocabulary(examples)), ensure_ascii=False, separators=(",", ":"))
    (folder / "chemicals.vocabulary.json.gz").write_bytes(gzip.compress(vocabulary.encode(), mtime=0))


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
        sys.exit(__doc__)
    train(read_examples(Path(sys.argv[1])), MODELS)
