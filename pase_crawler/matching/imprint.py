"""What a document says of its own publication, set against the citation: identifiers, venue, year and pages."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pase_crawler.extraction.front_matter import is_placeholder, own_dois
from pase_crawler.extraction.kind.vocabulary import PHRASES, known_phrases
from pase_crawler.matching.heading import YEAR, Heading
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi, without_version
from pase_crawler.model.similarity import COMMON_WORDS, squash, words
from pase_crawler.pdf.model import Document, PdfPage

_OTHER_VERSION = re.compile(
    r"(?i)\b(?:earlier|preliminary|previous|shorter|short|conference|workshop) (?:version|paper)|\bextend(?:s|ed)\b"
)
_RANGE = re.compile(r"(?<![\w./–-])[A-Z]?(\d{1,5}) ?[-–—]{1,2} ?[A-Z]?(\d{1,5})(?![\w/–-]|\.\d)")
_RECURS = re.compile(r"\b(?:annual|yearly|quarterly|biennial) (?:\w+ )?(?:report|review|survey|update)|jahresbericht")
_SERIAL = re.compile(r"\b(?:j|journal|proc|proceedings|trans|transactions|lett|letters|rev|review|conference)\b")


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
    if not cited or is_archive_doi(cited) or prints_doi(document, cited):
        return None
    # A DOI that a line break cut short, or a template's placeholder, conflicts with nothing.
    others = (doi for doi in own_dois(document.pages[0]) if not is_archive_doi(doi) and not is_placeholder(doi))
    return next((doi for doi in others if not cited.startswith(doi)), None)


def margin_lines(page: PdfPage, heading: Heading) -> Iterator[str]:
    """Above the title and at the foot, where a publisher says where the work appeared."""
    top = min(page.lines[heading.first_line].top, 0.2 * page.height)
    return (line.text for line in page.lines if line.top < top or line.bottom > 0.9 * page.height)


def has_cited_pages(citation: Citation, line: str) -> bool:
    first = _first_page(citation)
    return first > 1 and any(int(found[1]) == first for found in _RANGE.finditer(line))


def is_other_issue(citation: Citation, line: str) -> bool:
    """Whether the line places the document elsewhere in the cited journal or series."""
    if not _names_venue(citation.venue or "", line) or has_cited_pages(citation, line):
        return False
    volume = re.escape(citation.volume or "")
    numbers = re.search(rf"\b{volume} ?(?:\(|, ?(?i:no|issue)\.? ?)(\d{{1,3}})\b(?![-–/])", line) if volume else None
    if numbers and (citation.issue or "").isdecimal() and int(numbers[1]) != int(citation.issue or 0):
        return True
    starts = [int(found[1]) for found in _RANGE.finditer(line) if not YEAR.fullmatch(found[1])]
    # A paper that is online before its issue counts its pages from 1, and has an earlier year.
    first, has_pages = _first_page(citation), re.search(r"\d\)?[,:)] ?(?:pp?\.|pages)? ?\d+ ?[-–—]", line)
    has_other_pages = bool(has_pages) and first > 1 and bool(starts) and min(starts) > 1
    is_elsewhere = has_other_pages and all(abs(start - first) > 2 for start in starts)
    return is_elsewhere or (bool(starts) and is_other_year(citation, line, within=2))


def is_other_year(citation: Citation, text: str, within: int) -> bool:
    years = [int(year) for year in YEAR.findall(text)]
    return bool(citation.year and years) and all(abs(year - (citation.year or 0)) > within for year in years)


def is_other_years_report(citation: Citation, page: PdfPage) -> bool:
    return bool(_RECURS.search(" ".join(words(citation.title)))) and is_other_year(citation, page.text, within=1)


def is_thesis_for_article(citation: Citation, document: Document, named: int) -> bool:
    """For a document that reads as a thesis, and names so many of the cited authors."""
    venue, theses = words(citation.venue or ""), PHRASES["thesis"] | PHRASES["degree"]
    if known_phrases(venue) & PHRASES["thesis"] or not known_phrases(words(document.pages[0].text)) & theses:
        return False
    if citation.page_count:
        return document.page_count > 2 * citation.page_count + 10
    has_publisher = citation.doi and venue and not known_phrases(venue) & PHRASES["institution"]
    return bool(has_publisher or _SERIAL.search(" ".join(venue)) or named == 1 < len(citation.authors))


def _first_page(citation: Citation) -> int:
    found = re.search(r"\d{1,6}", citation.pages or "")
    return int(found[0]) if found and citation.page_count else 0


def _names_venue(venue: str, line: str) -> bool:
    """Either may abbreviate its words."""
    wanted, printed = ([word for word in words(text) if word not in COMMON_WORDS] for text in (venue, line))
    runs = (zip(wanted, printed[start:], strict=False) for start in range(len(printed) - len(wanted) + 1))
    return bool(wanted) and any(all(a.startswith(b) or b.startswith(a) for a, b in run) for run in runs)
