"""What a document says of its own publication, set against the citation: identifiers, venue, year and pages."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pase_crawler.extraction.front_matter import is_placeholder, own_dois
from pase_crawler.extraction.kind.vocabulary import PHRASES, known_phrases
from pase_crawler.matching.evidence import Sign
from pase_crawler.matching.heading import YEAR, Heading
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi, without_version
from pase_crawler.model.similarity import COMMON_WORDS, squash, words
from pase_crawler.pdf.model import Document, PdfPage

_OTHER_VERSION = re.compile(
    r"(?i)\b(?:earlier|preliminary|previous|shorter|short|conference|workshop) (?:version|paper)|\bextend(?:s|ed)\b"
)
_RANGE = re.compile(r"(?<![\w./–-])[A-Z]?(\d{1,5}) ?[-–—]{1,2} ?[A-Z]?\d{1,5}(?![\w/–-]|\.\d)")
_VOLUME_AND_ISSUE = re.compile(r"\b(\w+) ?(?:\(|, ?(?i:no|issue)\.? ?)(\d{1,3})\b(?![-–/])")
_RECURS = re.compile(r"\b(?:annual|yearly|quarterly|biennial) (?:\w+ )?(?:report|review|survey|update)|jahresbericht")
_SERIAL = re.compile(r"\b(?:j|journal|proc|proceedings|trans|transactions|lett|letters|rev|review|conference)\b")


def signs(citation: Citation, document: Document, heading: Heading) -> Iterator[Sign]:
    """What tells one publication from another of the same title and authors, above the title or at the foot."""
    page = document.pages[heading.page]
    top = min(heading.first.top, 0.2 * page.height)
    margins = [line.text for line in page.lines if line.top < top or line.bottom > 0.9 * page.height]
    first = int(re.findall(r"\d+", citation.pages)[0]) if citation.pages and citation.page_count else 0
    is_other_report = _RECURS.search(" ".join(words(citation.title))) and _is_other_year(citation, page.text, within=1)
    if own_identifier(citation, page) or own_identifier(citation, document.pages[0]):
        yield Sign.IDENTIFIER
    elif first > 1 and first in map(int, _RANGE.findall("\n".join(margins))):
        yield Sign.CITED_PAGES
    elif is_other_report or any(_is_other_issue(citation, first, line) for line in margins):
        yield Sign.OTHER_ISSUE
    if doi := other_doi(document, citation.doi):
        # A template's DOI, left in by mistake, is one of the same publisher's, beside the right year.
        is_publishers = (citation.doi or "").startswith(doi.partition("/")[0] + "/")
        is_slip = is_publishers and not _is_other_year(citation, " ".join(margins), within=0)
        yield Sign.PUBLISHERS_OTHER_DOI if is_slip else Sign.OTHER_DOI


def own_identifier(citation: Citation, page: PdfPage) -> dict[str, object]:
    """The cited DOI or arXiv id, where the page gives it as its own."""
    if citation.doi and own_dois(page)[:1] == [unquote(citation.doi)]:
        return {"doi": citation.doi}
    arxiv_id = re.escape(without_version(citation.arxiv_id or ""))
    is_stamped = arxiv_id and re.search(rf"arXiv:{arxiv_id}v\d+\s+(?:\[|\d+ \w+ \d{{4}})", page.text)
    return {"arxiv_id": citation.arxiv_id} if is_stamped else {}


def prints_doi(document: Document, doi: str) -> bool:
    """Whether the opening has the DOI, however it is broken over lines, and not as that of an earlier version."""
    pattern = re.compile(r"[\W_]*".join(squash(unquote(doi))) + r"(?!\d)", re.IGNORECASE)
    places = ((page.text, found.start()) for page in document.pages[:2] for found in pattern.finditer(page.text))
    return any(not _OTHER_VERSION.search(text, max(start - 160, 0), start) for text, start in places)


def other_doi(document: Document, cited: str | None) -> str | None:
    if not cited or is_archive_doi(cited):
        return None
    # A DOI that a line break cut short, or a template's placeholder, conflicts with nothing.
    others = (doi for doi in own_dois(document.pages[0]) if not is_archive_doi(doi) and not is_placeholder(doi))
    return next((doi for doi in others if not cited.startswith(doi) and not prints_doi(document, cited)), None)


def is_thesis_for_article(citation: Citation, document: Document, named: int) -> bool:
    """For a document that reads as a thesis, and names so many of the cited authors."""
    venue, theses = words(citation.venue or ""), PHRASES["thesis"] | PHRASES["degree"]
    if known_phrases(venue) & PHRASES["thesis"] or not known_phrases(words(document.pages[0].text)) & theses:
        return False
    if citation.page_count:
        return document.page_count > 2 * citation.page_count + 10
    has_publisher = citation.doi and venue and not known_phrases(venue) & PHRASES["institution"]
    return bool(has_publisher or _SERIAL.search(" ".join(venue)) or named == 1 < len(citation.authors))


def _is_other_issue(citation: Citation, first_page: int, line: str) -> bool:
    """Whether the line places the document elsewhere in the cited journal, whose words either may abbreviate."""
    venue, printed = ([one for one in words(text) if one not in COMMON_WORDS] for text in (citation.venue or "", line))
    runs = (zip(venue, printed[start:], strict=False) for start in range(len(printed) - len(venue) + 1))
    if not venue or not any(all(a.startswith(b) or b.startswith(a) for a, b in run) for run in runs):
        return False
    issue = dict(_VOLUME_AND_ISSUE.findall(line)).get(citation.volume)
    if issue and citation.issue and citation.issue.isdecimal() and int(issue) != int(citation.issue):
        return True
    starts = [int(start) for start in _RANGE.findall(line) if not YEAR.fullmatch(start)]
    # A paper that is online before its issue counts its pages from 1, and has an earlier year.
    has_pages = first_page > 1 and re.search(r"\d\)?[,:)] ?(?:pp?\.|pages)? ?\d+ ?[-–—]", line)
    is_elsewhere = has_pages and all(start > 1 and abs(start - first_page) > 2 for start in starts)
    return bool(starts and (is_elsewhere or _is_other_year(citation, line, within=2)))


def _is_other_year(citation: Citation, text: str, within: int) -> bool:
    distances = [abs(int(year) - citation.year) for year in YEAR.findall(text) if citation.year]
    return min(distances, default=0) > within
