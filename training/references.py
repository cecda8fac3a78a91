"""Rebuild the reference parser's model: python -m training.references DATA_FOLDER

DATA_FOLDER holds train.jsonl.gz, or has it under references/ or records/references/. Each line is
{"text", "spans"}. The same data gives the same files.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pycrfsuite

from pase_crawler.references.features import PHRASE, TOKEN, Lexicon, features, lexicon_keys
from training.reference_examples import Example, Restyler

MODELS = Path(__file__).parent.parent / "pase_crawler" / "trained"
SETTINGS = {"c1": 0.1, "c2": 0.6, "max_iterations": 100, "feature.possible_transitions": True}
RESTYLED_SHARE = 0.4
_FOLDS = 5
# Neighbours come from one bibliography and share its names, so they stay in one fold.
_RUN = 50
_KINDS = {"author": "name", "editor": "name"} | {
    label: label for label in ("title", "venue", "publisher", "location", "institution", "note")
}
_LONG_FIELDS = ("author", "title", "venue")
_PHRASES = ("venue", "publisher", "location")


def read_examples(path: Path) -> list[Example]:
    with gzip.open(path) as file:
        return [Example(row["text"], tuple(map(tuple, row["spans"]))) for row in map(json.loads, file)]


def _corrected(example: Example) -> Example:
    """Some sources label the "2013;2" of a medical journal as volume and issue."""
    has_year = any(label == "year" for _, _, label in example.spans)
    is_shifted = not has_year and any(
        label == "volume" and re.fullmatch(r"(?:19|20)\d\d;", example.text[start : end + 1])
        for start, end, label in example.spans
    )
    labels = {"volume": "year", "issue": "volume"} if is_shifted else {}
    return Example(example.text, tuple((start, end, labels.get(label, label)) for start, end, label in example.spans))


def build_lexicon(examples: list[Example]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for start, end, label in example.spans:
            keys = lexicon_keys(example.text[start:end]) if label in _KINDS else []
            for key in keys:
                if len(key) > 1 and key.isalpha():
                    counts[key][_KINDS[label]] += 1
            if label in _PHRASES and len(phrase := "".join(keys)) > 1:
                counts[PHRASE + phrase][label] += 1
    return {key: _summary(counts[key]) for key in sorted(counts)}


def _summary(counts: Counter[str]) -> str:
    """The commonest kind, then whether it is the only one, and whether the word is frequent."""
    kind, count = counts.most_common(1)[0]
    return f"{kind[:3]}{count > 0.85 * counts.total():d}{counts.total() > 2:d}"


def _sequences(examples: list[Example]) -> Iterator[tuple[Example, Lexicon]]:
    """Each example gets a lexicon made without it, or the model would trust the lexicon to know every word."""
    for fold in range(_FOLDS):
        own = [example for at, example in enumerate(examples) if at // _RUN % _FOLDS == fold]
        lexicon = build_lexicon([example for at, example in enumerate(examples) if at // _RUN % _FOLDS != fold])
        restyler = Restyler(own, Random(fold))
        restyled = [restyler.example() for _ in range(int(RESTYLED_SHARE * len(own)))]
        yield from ((example, lexicon) for example in own + restyled)


def _tags(example: Example, starts: list[int]) -> Iterator[str]:
    """Begin, Inside or Outside a field, and End for the long fields, whose ends are the hard part."""
    spans = [next((span for span in example.spans if span[0] <= start < span[1]), None) for start in starts]
    for last, span, following in zip([None, *spans], spans, [*spans[1:], None], strict=False):
        if span is None:
            yield "O"
        else:
            place = "B" if span != last else "E" if span != following and span[2] in _LONG_FIELDS else "I"
            yield f"{place}-{span[2]}"


def train(examples: list[Example], folder: Path) -> None:
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for example, lexicon in _sequences(list(map(_corrected, examples))):
        if tokens := list(TOKEN.finditer(example.text)):
            tags = _tags(example, [token.start() for token in tokens])
            trainer.append(features(example.text, tokens, lexicon), list(tags))
    trainer.train(str(folder / "references.crfsuite"))
    lexicon_text = json.dumps(build_lexicon(examples), ensure_ascii=False, separators=(",", ":"))
    (folder / "references.lexicon.json.gz").write_bytes(gzip.compress(lexicon_text.encode(), mtime=0))


def main(arguments: list[str]) -> None:
    places = ("", "references", "records/references")
    paths = [Path(folder, place, "train.jsonl.gz") for folder in arguments[:1] for place in places]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        sys.exit(__doc__)
    train(read_examples(path), MODELS)


if __name__ == "__main__":
    main(sys.argv[1:])
