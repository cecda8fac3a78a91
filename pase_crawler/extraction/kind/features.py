"""Describe a document by numbers, each of about 0 to 1: its file, its text, its sections and what it contains.

Most come from the opening pages, so that they are the same for a whole file as for what the crawl reads of it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, takewhile
from math import log1p

from pase_crawler.extraction.kind.vocabulary import FREQUENT, HEADINGS, PHRASES, known_phrases, names_supplement
from pase_crawler.model.similarity import words
from pase_crawler.pdf.model import Document, Line, PdfPage

Features = dict[str, float]
_OPENING_PAGES = 3
_MAX_LINES = 150
_MAX_LINE_LENGTH = 1000
_HEAD_LINES = 8
_HEAD_WORDS = 60
_LEGAL_LONG_SIDE = 1008
_A2_AREA = 1190 * 1684
_HEADING_OF = {heading: name for name, headings in HEADINGS.items() for heading in headings}
_HEADING = re.compile(r"\W{0,3}(?:(?:\d{1,2}|[IVX]{1,4})\b\W{1,3})?([^\W\d][^:.—–&]{1,34})(?:[:.—–&]|$)")
_LINE_STARTS = {
    "bullet": r"[•▪■●◦➢►▶‣❖✓\uf0a7-\uf0ff\x7f]|[-–*] ",
    "item": r"\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[.)] ",
    "task": r"(?i:problem|exercise|question|solution|aufgabe|exercice|ejercicio|week|q) ?(?:\d|[.:])",
    "label": r"[A-Z][\w -]{1,20}:",
    "year": r"(?:\w{2,9}[./]? ?)?(?:19|20)\d\d\b",
    "appendix_section": r"(?:(?i:appendix) [A-Z\d]|S\.?\d|[A-F](?:\.\d{1,2})?\.? [A-Z][A-Za-z]{3})",
    "appendix_caption": r"(?i:(?:supp\w{0,9}\.? |e)(?:fig|tab)|(?:fig(?:ure|\.)?|table) ?[A-S][.-]?\d)",
    "caption": r"(?i:fig(?:ure|\.)|table) ?\d",
    "footnote": r"[*∗†‡⋆]",
}
_STARTS = {name: re.compile(rf"\n(?:{pattern})") for name, pattern in _LINE_STARTS.items()}
_MARKS = {
    name: re.compile(pattern)
    for name, pattern in {
        "hyphenation": r"-\n[a-z]",
        "question": r"\?",
        "blank": r"____+|[☐□]",
        "leader": r"\. ?\. ?\. ?\. ?\.[ .]*",
        "numbered_citation": r"\[\d{1,3}[\],–]",
        "dated_citation": r"[( ](?:19|20)\d\d[a-c]?[);]",
        "period": r"(?:19|20)\d\d ?[-–—] ?(?:\d\d|[A-Za-z]{3}|\n)",
        "marks": r"[(\[]\d{1,3} ?(?i:points?|pts?|marks?|%|punkte)",
        "time": r":[0-5][05]\b",
        "price": r"[$€£] ?\d",
        "formula": r"[=∈≤≥∑→]",
    }.items()
}
_HEAD_MARKS = {
    "course_code": re.compile(
        r"\b(?:[A-Z]{2,5}|Math|Stats?|Econ|Phil\w{0,6}|Physics)[ -]?(?!19|20\d\d)\d{3,4}[A-Z]?\b"
    ),
    "term": re.compile(r"\b(?i:spring|fall|autumn|winter|summer|semester|term),? (?:19|20)\d\d"),
    "numbered_task": re.compile(
        r"\b(?i:homework|hw|assignment|set|sheet|exam|midterm|quiz|lab|test|\w*blatt)\W{0,3}\d"
    ),
    "phone": re.compile(r"\b(?i:phone|tel|mobile|fax)\b|\+\d\d?[ (-]|\d{3}\)?[ .-]\d{3}[.-]\d{4}"),
    "email": re.compile("@"),
}


def describe(document: Document) -> Features:
    pages = [page for page in document.pages[:_OPENING_PAGES] if page.lines] or document.pages[:1]
    opening = Document(tuple(map(_bounded, pages)), document.page_count)
    page_words = [words(page.text) for page in opening.pages]
    return (
        _file(opening)
        | _text(opening, page_words)
        | _sections(opening)
        | _later_sections(document)
        | _containment(page_words)
        | _head(opening)
    )


def _bounded(page: PdfPage) -> PdfPage:
    """A page of dense tables must not cost more than a page of prose. The numbers of a draft's lines are dropped."""
    lines = [line for line in page.lines if not line.text.isdigit() and len(line.text) <= _MAX_LINE_LENGTH]
    return PdfPage(page.width, page.height, tuple(lines[:_MAX_LINES]))


def _scaled(value: float, most: float) -> float:
    """A count on a logarithmic scale from 0 to 1, which it reaches at `most`."""
    return min(log1p(value) / log1p(most), 1)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


def _file(opening: Document) -> Features:
    first, count = opening.pages[0], opening.page_count
    is_wide = all(page.width > 0.95 * page.height for page in opening.pages)
    is_large = max(first.width, first.height) > _LEGAL_LONG_SIDE
    relative_size = opening.body_size / max(min(first.width, first.height), 1)
    return {
        "file:one_page": count == 1,
        "file:over_two_pages": count > 2,
        "file:some_pages": _ramp(count, 3, 10),
        "file:many_pages": _ramp(count, 12, 40),
        "file:book_length": _ramp(count, 40, 90),
        "file:wide": is_wide,
        "file:wide_pages": is_wide and count > 1,
        # Scans of ordinary papers can have huge pages too, but they have more than one.
        "file:one_sheet": count == 1 and (is_wide or is_large),
        "file:huge_sheet": count == 1 and first.width * first.height > _A2_AREA,
        # A lone cover has large type as well.
        "file:large_type": _ramp(relative_size, 0.02, 0.03) * (len(opening.pages) > 1),
    }


def _text(opening: Document, page_words: list[list[str]]) -> Features:
    lines = [line for page in opening.pages for line in page.lines]
    text = "".join(f"\n{line.text}" for line in lines)
    counts = Counter(chain.from_iterable(page_words))
    line_count, word_count = max(len(lines), 10), max(counts.total(), 100)
    fullest, first = max(map(len, page_words)), opening.pages[0]
    features = {
        "text:sparse_first_page": 1 - _ramp(len(page_words[0]), 40, 200),
        "text:sparse": 1 - _ramp(fullest, 40, 200),
        "text:dense": _ramp(fullest, 200, 800),
        "text:long_lines": sum(len(line.text) > 45 for line in lines) / line_count,
        "text:running_on": sum(line.text[:1].islower() for line in lines) / line_count,
        "text:bold": sum(line.bold for line in lines) / line_count,
        "text:columns": _ramp(sum(line.left > 0.48 * first.width and len(line.text) > 35 for line in lines), 3, 40),
    }
    for name, pattern in (_STARTS | _MARKS).items():
        features[f"text:{name}"] = _scaled(len(pattern.findall(text)), 15)
    for name, terms in FREQUENT.items():
        features[f"text:{name}_words"] = _scaled(
            200 * sum(counts[term] for term in terms & counts.keys()) / word_count, 30
        )
    # Neither says much alone: title pages are sparse too, and papers printed two to a sheet are wide.
    features["text:sparse_bullets"] = features["text:sparse"] * features["text:bullet"]
    features["text:sparse_wide"] = (1 - _ramp(len(page_words[0]), 100, 300)) * (first.width > 0.95 * first.height)
    return features


def _headings(lines: Iterable[Line]) -> set[str]:
    opening = (line.text for line in lines if not line.text[:1].islower())
    starts = (found[1] for found in map(_HEADING.match, opening) if found and not found[1][0].islower())
    return {" ".join(words(start)) for start in starts} & _HEADING_OF.keys()


def _sections(opening: Document) -> Features:
    first, *later = (_headings(page.lines) for page in opening.pages)
    found, on_first_page = Counter(map(_HEADING_OF.get, first.union(*later))), set(map(_HEADING_OF.get, first))
    features = {f"section:{name}": _scaled(found[name], 5 if name in ("cv", "course") else 1) for name in HEADINGS}
    return features | {f"section:{name}_first": name in on_first_page for name in ("abstract", "introduction", "cv")}


def _later_sections(document: Document) -> Features:
    """Which sections the document has or lacks. Only one that was read whole can lack any."""
    is_whole = len(document.pages) == document.page_count > _OPENING_PAGES
    lines = [line for page in document.pages for line in page.lines if len(line.text) < 36] if is_whole else []
    found = set(map(_HEADING_OF.get, _headings(lines)))
    features: Features = {"section:chapters": _scaled(sum(line.text[:8].lower() == "chapter " for line in lines), 8)}
    for name in ("introduction", "conclusion", "references"):
        features |= {f"section:has_{name}": name in found, f"section:lacks_{name}": is_whole and name not in found}
    return features


def _containment(page_words: list[list[str]]) -> Features:
    first = known_phrases(page_words[0])
    anywhere = first.union(*map(known_phrases, page_words[1:]))
    features = {f"contains:{name}": _scaled(len(terms & anywhere), 12) for name, terms in PHRASES.items()}
    # A CV or a paper may speak of a thesis, but not on a page that holds little else.
    title_page = 1 - _ramp(len(page_words[0]), 150, 300)
    for name, most in (("thesis", 1), ("degree", 5), ("supplement", 1), ("publisher", 4)):
        features[f"contains:{name}_on_title_page"] = title_page * _scaled(len(PHRASES[name] & first), most)
    return features


def _head(opening: Document) -> Features:
    """What the document says of itself at the top of its first page, and in its largest type."""
    page, body = opening.pages[0], opening.body_size
    lines = sorted((line for line in page.lines if not line.turned), key=lambda line: line.top)[: 2 * _HEAD_LINES]
    text = "\n".join(line.text for line in lines[:_HEAD_LINES])
    size = max((line.size for line in lines if len(line.text) > 3), default=0)
    title = words(" ".join(line.text for line in lines if line.size >= 0.95 * size))
    head = known_phrases(words(text)[:_HEAD_WORDS])
    features: Features = {
        "head:large_title": _ramp(size / max(body, 1), 1, 1.8),
        "head:short_title": 0 < len(title) < 5,
        "head:supplement_label": _is_labelled_supplement(lines, body),
        "head:appendix_section": bool(_STARTS["appendix_section"].search(f"\n{text}")),
    }
    features |= {f"head:{name}": _scaled(len(terms & head), 2) for name, terms in PHRASES.items()}
    features |= {f"head:{name}": bool(pattern.search(text)) for name, pattern in _HEAD_MARKS.items()}
    in_title = known_phrases(title[:30])
    return features | {f"head:{name}_title": bool(PHRASES[name] & in_title) for name in ("cv", "course", "supplement")}


def _is_labelled_supplement(lines: list[Line], body: float) -> bool:
    """Small print under a byline only points to a supplement, as does anything after the text has begun."""
    front = takewhile(lambda line: _headings([line]).isdisjoint(HEADINGS["abstract"] | HEADINGS["introduction"]), lines)
    return any(names_supplement(line.text) for place, line in enumerate(front) if place < 2 or line.size >= body)
