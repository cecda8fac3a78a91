"""Read a reference string, in any citation style, with a conditional random field."""

import gzip
import json
import re
import threading
import unicodedata
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import pycrfsuite

from pase_crawler.model.citation import with_plain_hyphens
from pase_crawler.model.names import Name
from pase_crawler.references.bylines import read_names
from pase_crawler.references.features import TOKEN, features
from pase_crawler.references.links import find_arxiv_id, find_doi, find_url
from pase_crawler.references.spans import FieldSpan, repaired
from pase_crawler.references.standards import spans_by_standard

# A longer string is no reference, and would only cost memory.
_MAX_LENGTH = 10_000
_MARKER = re.compile(
    r"\s*(?:\[(?:\d{1,4}|[^\W\d][^\[\]\s]{0,10} ?\d\d[a-z]?|[^\[\]]{2,60}, \d{4}[a-z]?)\]\.?"
    r"|［\d{1,4}］|\(\d{1,3}\)|\d{1,3}[.)](?!\d)|[•*·▪●]|\d{1,3}(?=\s+(?:[A-Z]\.|[^\W\d]+,? [A-Z]{1,3}\b)))"
)
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")


@dataclass(frozen=True, slots=True)
class ParsedReference:
    text: str
    spans: tuple[FieldSpan, ...] = ()
    authors: tuple[Name, ...] = ()
    editors: tuple[Name, ...] = ()
    title: str | None = None
    venue: str | None = None
    year: int | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    publisher: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    url: str | None = None

    def as_dict(self) -> dict[str, Any]:
        names = {
            role: [name.as_dict() for name in people]
            for role, people in (("authors", self.authors), ("editors", self.editors))
        }
        return {field.name: getattr(self, field.name) for field in fields(self)} | names


def parse_reference(text: str) -> ParsedReference:
    """The spans point into `text` as it was given. A list marker at its start, such as "[3]", is passed over."""
    marker = _MARKER.match(text)
    offset = marker.end() if marker else 0
    body = text[offset:_MAX_LENGTH]
    spans = spans_by_standard(body) or repaired(body, _model().spans(body))
    values: dict[str, list[str]] = {}
    for start, end, label in spans:
        values.setdefault(label, []).append(" ".join(unicodedata.normalize("NFC", body[start:end]).split()))
    first = {label: found[0] for label, found in values.items()}
    # What has a name but no place in a journal or a book is a work of its own, such as a program.
    if "venue" in first and first.keys().isdisjoint({"title", "volume", "issue", "pages"}):
        first["title"] = first.pop("venue")
    plain = " ".join(body.split())
    return ParsedReference(
        text,
        tuple(FieldSpan(start + offset, end + offset, label) for start, end, label in spans),
        authors=tuple(name for value in values.get("author", ()) for name in read_names(value)),
        editors=read_names(first["editor"]) if "editor" in first else (),
        title=first.get("title"),
        venue=re.sub(r"^(?:en|dans|em) (?=[A-ZÀ-Þ])", "", first.get("venue", "")) or None,
        year=_year(values),
        volume=first.get("volume"),
        issue=first.get("issue"),
        pages=with_plain_hyphens(first["pages"]) if "pages" in first else None,
        publisher=first.get("publisher") or first.get("institution"),
        doi=find_doi(plain),
        arxiv_id=find_arxiv_id(plain),
        url=find_url(plain),
    )


def usual_field(word: str) -> str | None:
    """Where references mostly have this squashed word: `nam`, `tit`, `ven`, `pub`, `loc`, `ins` or `not` (a note)."""
    kind: str | None = _model().lexicon.get(word)
    return kind and kind[:3]


def _year(values: dict[str, list[str]]) -> int | None:
    """A meeting's name may hold the only year, as in "Proc. ICML 2003"."""
    dated = (value for label in ("year", "venue", "publisher", "location") for value in values.get(label, ()))
    return next((int(year) for value in dated for year in _YEAR.findall(value)), None)


class _Model:
    def __init__(self, weights: bytes, lexicon: bytes) -> None:
        # The tagger reads these bytes in place, so they must live as long as it does.
        self._weights, self.lexicon = weights, json.loads(gzip.decompress(lexicon))
        self._tagger, self._lock = pycrfsuite.Tagger(), threading.Lock()
        self._tagger.open_inmemory(weights)

    def spans(self, text: str) -> list[FieldSpan]:
        tokens = list(TOKEN.finditer(text))
        if not tokens:
            return []
        rows = features(text, tokens, self.lexicon)
        with self._lock:
            tags = self._tagger.tag(rows)
        # A tag is "O", or a place (Begin, Inside, End) and a label, as in "B-title".
        starts = [at for at, tag in enumerate(tags) if not (at and tag[0] in "IE" and tag[2:] == tags[at - 1][2:])]
        return [
            FieldSpan(tokens[start].start(), tokens[end - 1].end(), tags[start][2:])
            for start, end in pairwise([*starts, len(tags)])
            if tags[start] != "O"
        ]


@cache
def _model() -> _Model:
    folder = files("pase_crawler") / "trained"
    return _Model((folder / "references.crfsuite").read_bytes(), (folder / "references.lexicon.json.gz").read_bytes())
