"""Tell a reference from a title. In doubt it is a title, since a title that is cut up cannot be found."""

import re

from pase_crawler.references.parser import ParsedReference, parse_reference
from pase_crawler.references.standards import spans_by_standard
from pase_crawler.references.wording import CAPITAL, SAME_AUTHORS

_YEAR = r"(?:1[5-9]|20)\d\d"
_DATE = rf"(?:{_YEAR}[a-z]?|n\. ?d\.|in press|forthcoming)"
_HINT = re.compile(
    rf"(?i)(?<!\d){_DATE}(?!\d)|\d[-–]\d|https?:|\b10\.\d{{4}}|arxiv|[a-z]/\d{{7}}|\w\. .*\w[.,] |, [“\"]"
)
_INITIALS = re.compile(rf"\b{CAPITAL} ?\.|\w,? {CAPITAL}{{1,3}}(?:[,;]|$)|\bet\.? al\b")
_DATE_AFTER_NAMES = re.compile(
    rf"(?i)\W{{0,3}}(?:\(?eds?\W{{1,4}})?(?:\({_DATE}[^()]{{0,20}}\)[.:,]|[.,] {_DATE}[.:]) "
)
_LOOSE_DATE_AFTER_NAMES = re.compile(rf"\W{{1,4}}{_DATE}\W")
_DATE_AT_END = re.compile(rf"(?:[,.;] |\()(?:\w{{3,9}}\.? )?{_YEAR}[a-z]?\)?\.?$")
_VOLUME_OR_PAGES = re.compile(
    rf"(?i)\b(?:vol|pp?|no)\. ?\d|\bpages \d|\d ?\(\d[\d–-]*\)|\d ?[:;] ?e?\d|\d, \d|\d\) ?,? ?\d"
    rf"|(?<!\d)(?!{_YEAR})\d+ ?[-–—]+ ?\d"
)
_INVERTED_NAME = re.compile(
    rf"(?:[a-z]{{2,3}} )?{CAPITAL}[\w'’-]+(?: \w+)?, {CAPITAL}[\w-]+(?: {CAPITAL}\w*)?(?:$|,? and |[,;] )"
)
_IMPRINT = re.compile(rf"[.,(] ?{CAPITAL}[\w ,.-]{{2,30}}: {CAPITAL}[^:]{{2,60}}[,;] {_YEAR}(?![-–])")
# Points of evidence.
_ENOUGH, _ENOUGH_AMONG_REFERENCES = 5, 3


def may_need_parsing(text: str) -> bool:
    """Most titles have nothing of a reference, and are spared the parser."""
    return bool(_HINT.search(text[:2000]))


def reads_as_reference(text: str) -> bool:
    return may_need_parsing(text) and is_reference(parse_reference(text))


def is_reference(reference: ParsedReference, among_references: bool = False) -> bool:
    """Names at the start are not enough, nor is a year: it takes several signs of a citation style together."""
    return _evidence(reference) >= (_ENOUGH_AMONG_REFERENCES if among_references else _ENOUGH)


def _evidence(reference: ParsedReference) -> int:
    text, spans = reference.text, reference.spans
    if SAME_AUTHORS.match(text) and re.match(r"\W{1,12}[.,(]|\W{1,12} \d{4}\W|[\W_]{3}", text):
        return _ENOUGH if reference.year else _ENOUGH - 1
    if spans_by_standard(text) or (SAME_AUTHORS.match(text) and text[0].isalpha() and reference.year):
        return _ENOUGH
    if not spans:
        return 0
    head, rest = text[: spans[0].end], text[spans[0].end :]
    if spans[0].label in ("author", "editor") and spans[0].start <= 2:
        return _evidence_after_names(reference, head, rest)
    # "Erratum: … [J. Ex. 1, 2 (2001)]" is a title, so without names the parts must be sentences.
    if spans[0].label != "title" or not re.match(r" ?[”\"»]?[.?,][”\"]? ", rest):
        return 0
    return min(_signs_of_source(reference), _ENOUGH if "." in rest[:2] else _ENOUGH - 1)


def _evidence_after_names(reference: ParsedReference, head: str, rest: str) -> int:
    """`head` holds the names, and `rest` all that follows them."""
    signs = _signs_of_source(reference)
    has_initials = bool(_INITIALS.search(head))
    if not re.match(r"(?:,? et\.? al)? ?[.,:;(“\"]| \d", rest):
        return signs + 2 if has_initials and signs > 2 else 0
    if has_initials and not reference.title and (reference.doi or reference.arxiv_id):
        return _ENOUGH
    is_inverted = re.fullmatch(r"(?:[a-z]+ )?\S+, [A-Z](?:\W.*)?", head)
    if is_inverted and reference.title and re.match(rf"\.? \({_DATE}\) {CAPITAL}", rest):
        return _ENOUGH
    is_quoted = bool(re.match(r"\W{1,3}[“\"‘«]", rest))
    is_in_sentences = bool(re.search(r"\w{2}[.?!][”\"]? \S", rest[2:]))
    # "Erratum: …" and "R. A. Example (1890-1962): a life" start as references do.
    if (rest[0] == ":" and " " not in head) or not (reference.title or reference.venue or signs > 1):
        return 0
    if _DATE_AFTER_NAMES.match(rest) and (
        signs > 1 or (has_initials and "." in rest[:14]) or re.match(r"\W*\(\w+\)\.", rest)
    ):
        signs += 3
    elif not (reference.venue or reference.publisher or is_in_sentences or is_quoted or signs > 2):
        return min(signs, 1) + (2 if has_initials and rest[0] == "." else 0)
    elif _LOOSE_DATE_AFTER_NAMES.match(rest) and signs > 1:
        signs += 1
    names = 2 if has_initials else len(reference.authors) > 1 or bool(_INVERTED_NAME.match(head))
    return signs + names + (is_quoted or is_in_sentences)


def _signs_of_source(reference: ParsedReference) -> int:
    """How much there is of where and when a work appeared."""
    text = reference.text[:2000]
    has_numbers = bool((reference.volume or reference.pages) and _VOLUME_OR_PAGES.search(text))
    has_link = bool(reference.doi or reference.arxiv_id or reference.url)
    signs = (reference.venue or reference.publisher, reference.year, _DATE_AT_END.search(text), _IMPRINT.search(text))
    is_undated_page = has_link and not reference.year and bool(reference.authors)
    return sum(map(bool, (*signs, has_link, is_undated_page))) + (2 if has_numbers else 0)
