"""Find where a paper appeared, as its own pages say: the venue, volume, issue, pages and year."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pase_crawler.extraction.front_matter import is_placeholder
from pase_crawler.extraction.header.imprint.locator import Locator
from pase_crawler.extraction.header.imprint.names import PERIODICAL, VenueNames, is_short_for, recased
from pase_crawler.extraction.header.imprint.notices import Notice, Place, find_notices
from pase_crawler.extraction.header.imprint.page_numbers import first_page_number, last_page_number
from pase_crawler.extraction.header.imprint.venues import Venue, bare_names, is_meeting, read_venues
from pase_crawler.extraction.header.title import Title
from pase_crawler.extraction.kind import Kind, kind_of
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.identifiers import find_dois
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash

_THESIS = re.compile(
    r"(?im)^(?:an? |this )?(?:(?:ph\.? ?d\.?|doctoral|master.?s?|bachelor.?s?|m\.?sc\.?|honou?rs|senior|diploma) )?"
    r"(?:thesis|dissertation)(?:$| (?:is )?(?:submitted|presented|for|in))|\bin partial fulfil|\bfor the degree of"
    r"|^(?:th[èe]se|tesis?|tese|disserta[çc][ãa]o)(?:$| d[eio]| pr[ée]s| pour| a?pres)|^zur erlangung|^на соискание"
    r"|^(?:master|bachelor|diplom|doktor)arbeit\b"
)
_REPORT = re.compile(
    r"(?im)^(?:[\w&.-]+ ){0,5}(?:tech(?:nical|\.) report|research report|(?:working|discussion) papers?"
    r"|rapport de recherche)(?: series)?(?:$|[ ,:]+(?:n[or°º]\b|#|\S*\d))"
)
_TEMPLATE_DOI = re.compile(r"(?i)10\.\d+/(?:\S*(?:xxx|nnn)|1122445|123.4\b|0{6})")
_BREAK_IN_DOI = re.compile(r"(\b10\.(?:\d{4,}/(?:\S*[./-])?)?)\n(?=[a-z\d]\S*\d|\d)")
_SHORT_WITH_NUMBERS = re.compile(r"(?si)(?!.{130}|.*(?:©|publish)).*\b(?:10\.\d{4}|vol\b)")
# Their margins are full of other works.
_NEVER_IN_VENUE = (Kind.SLIDES, Kind.POSTER, Kind.CV, Kind.COURSE)
# A manuscript may count its cover and its abstract.
_LEAST_FIRST_PAGE = 5


@dataclass(frozen=True, slots=True)
class Imprint:
    venue: str | None = None
    venue_type: str | None = None
    volume: str | None = None
    issue: str | None = None
    page_range: str | None = None
    year: int | None = None
    doi: str | None = None


def find_imprint(paper: Paper, title: Title, authors: Sequence[Name], doi: str | None) -> Imprint:
    """Without a `doi`, one is looked for in the same notices."""
    pages = paper.document.pages[title.page :]
    front = "\n".join(page.text for page in paper.document.pages[: title.page + 1] if len(page.text) < 1500)
    if _THESIS.search(front):
        return Imprint(venue_type="thesis", doi=doi)
    document = paper.once(kind_of)
    if document.kind in _NEVER_IN_VENUE and document.confidence > 0.7:
        return Imprint(doi=doi)
    first = first_page_number(pages)
    notices, names = list(find_notices(paper, title, first)), VenueNames(title.text, authors)
    read = {notice: [each for each in read_venues(notice, names) if _fits(each.locator, first)] for notice in notices}
    venues = [venue for found in read.values() for venue in found]
    doi = doi or _doi(read, paper)
    if not doi and (any(venue.locator.is_unassigned for venue in venues) or _TEMPLATE_DOI.search(pages[0].text)):
        venues = [venue for venue in venues if venue.type != "journal"]
        notices = []
    best = max(venues, key=_weight, default=Venue(None, "journal", Locator()))
    numbers = _merged(best, venues)
    name = best.name
    if best.type == "journal" and (name or doi or numbers.volume):
        name = _in_full(name, notices, names) if name else _lone_name(notices, names, paper, title.page)
    page_range = numbers.pages if numbers.volume or not str(numbers.pages).startswith("1-") else None
    if not page_range and first and first >= (2 if numbers.volume else _LEAST_FIRST_PAGE):
        page_range = f"{first}-{last_page_number(pages, first)}"
    if not name and not (numbers.volume and (numbers.issue or numbers.year)):
        is_report = _REPORT.search(front) or any(_REPORT.search(notice.text) for notice in notices)
        return Imprint(venue_type="report" if is_report else None, page_range=page_range, doi=doi)
    kind = "proceedings" if name and is_meeting(name) else best.type
    name = recased(name, pages[0].text) if name and kind == "journal" else name
    return Imprint(name, kind, numbers.volume, numbers.issue, page_range, numbers.year, doi)


def _doi(read: dict[Notice, list[Venue]], paper: Paper) -> str | None:
    """The DOI in the paper's own citation or running heads, or one that the file states and its first pages print."""
    stated = find_dois(paper.pdf.stated_subject)
    found = [doi for doi in stated if any(squash(doi) in squash(page.text) for page in paper.document.pages[:2])]
    heads = Counter[str]()
    for notice, venues in read.items():
        dois = find_dois(_BREAK_IN_DOI.sub(r"\1", notice.text))
        found += dois[:1] if any(venue.name for venue in venues) else []
        heads.update(set(dois) if notice.place is Place.MARGIN else ())
    found += [doi for doi, count in heads.items() if count > 1]
    return next((doi for doi in found if not is_placeholder(doi)), None)


def _fits(locator: Locator, first_page: int | None) -> bool:
    """Whether a notice's pages are those that the paper is printed on. Other pages belong to another work."""
    start = (locator.pages or "").partition("-")[0]
    return not (first_page and first_page >= _LEAST_FIRST_PAGE and start.isdigit() and abs(int(start) - first_page) > 2)


def _weight(venue: Venue) -> float:
    """The fullest notice wins, and of equals the first."""
    numbers = venue.locator
    if not venue.name:
        return bool(numbers.volume)
    is_spelled_out = venue.type != "journal" and len(venue.name.split()) > 3
    is_collection = venue.type != "journal"
    return (
        2 + 2 * bool(numbers.volume or is_collection) + bool(numbers.year) + bool(numbers.pages) + 1.5 * is_spelled_out
    )


def _merged(best: Venue, venues: list[Venue]) -> Locator:
    """The best notice's numbers, completed from the other notices of the same volume."""
    found = [best.locator, *(venue.locator for venue in venues)]
    volume = best.locator.volume or next((each.volume for each in found if each.is_labelled), None)
    found = [each for each in found if each.volume in (volume, None)]
    year = next((each.year for each in found if each.year), None)
    if any(each.is_unassigned for each in found):
        return Locator(year=year)
    issue = next((each.issue for each in found if each.issue), None)
    return Locator(volume, issue, next((each.pages for each in found if each.pages), None), year)


def _in_full(name: str, notices: list[Notice], names: VenueNames) -> str:
    """The longest form of the name, since the margins may have it both abbreviated and in full."""
    phrases = (phrase for notice in notices for phrase in bare_names(notice, names))
    forms = [name, *(phrase for phrase in phrases if is_short_for(name, phrase))]
    return max(forms, key=lambda form: (len(squash(form)), not form.isupper() and not form.islower()))


def _lone_name(notices: list[Notice], names: VenueNames, paper: Paper, page: int) -> str | None:
    """The journal's name where no volume follows it. At least two signs must point to it."""
    stated = squash(paper.pdf.stated_subject)
    found = [(name, notice) for notice in notices if notice.page >= page for name in bare_names(notice, names)]

    def signs(name: str) -> int:
        places = [notice for other, notice in found if squash(other) == squash(name)]
        pages = {notice.page for notice in places}
        is_by_numbers = any(notice.page == page and _SHORT_WITH_NUMBERS.match(notice.text) for notice in places)
        by_words = 2 * bool(PERIODICAL.search(name)) + 3 * stated.startswith(squash(name))
        return by_words + (page in pages) + (len(pages) > 1) + is_by_numbers

    best = max((name for name, _ in found), key=signs, default=None)
    return best if best and signs(best) > 1 else None
