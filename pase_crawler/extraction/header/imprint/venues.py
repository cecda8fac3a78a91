"""Read what a notice says: a journal with its numbers, a meeting, or an edited book."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pase_crawler.extraction.header import cues
from pase_crawler.extraction.header.imprint.locator import LOCATOR, MONTH, Locator, read_locator
from pase_crawler.extraction.header.imprint.names import VenueNames
from pase_crawler.extraction.header.imprint.notices import Notice, Place
from pase_crawler.extraction.text import join_lines
from pase_crawler.model.similarity import COMMON_WORDS

# What stands in an imprint beside the venue and its numbers.
_OTHER = re.compile(
    r"(?i)(?:doi\W{0,3})?(?:https?:|www\.|\b10\.\d{4,}/)\S+|\S+\.(?:com|org|edu|net|gov)\b\S*|\bdoi\b:?|\S+@\S+"
    r"|\b[ep]?-?is[sb]n\b[\w ()]{0,10}?:? ?[\dX-]{8,}|\b\d{4}-\d{3}[\dX]/\S+|\b97[89] ?-[\d-]{9,}\S*"
    r"|\b(?:page )?\d+ (?:of|/) \d+\b|\bpage \d+\b(?!-)|\b\d+(?:\.\d+){3}|\b\d{1,4}([/.-])\d\d?\1\d{2,4}\b"
    r"|\b\d\d:\d\d:\d\d|\b\d+ pages\b|\(\d+ ?pp\)|\(suppl[^)]*\)"
    r"|\b(?:received|revised|accepted|submitted|published(?: online| on web)?|available online|last updated"
    rf"|advance access publication(?: date)?|downloaded(?: on)?):? (?:[\d/ ,.-]|{MONTH})*\d"
    r"|(?:copyright )?(?:©|\(c\)|(?-i:\b(?:c|VC)|#)(?= \d{4} ))(?: ?\d{4})?|copyright \d{4}"
    r"|(?-i:(?:[A-Z]\.[ -]?)*[\w-]+(?: [A-Z]{1,2})?,? )?\bet al\b\.?,?| / | - (?=\D)|; (?-i:[a-z]{4}).*"
)
_NOT_PUBLISHED = re.compile(
    r"(?i)\b(?:submitted (?:to|for)|submission|under (?:review|consideration)|preprint|manuscript|draft|class files"
    r"|(?:earlier|preliminary|previous|short(?:er)?|extended|conference) version|presented (?:at|in)|woodstock"
    r"|conference (?:acronym|name|title)|conference ?[’']17|arxiv|biorxiv|medrxiv)\b"
)
_MEETING = re.compile(
    r"(?i)\b(?:conference|conf\.|workshops?|symposium|symp\.|congress|meeting|colloquium|convention"
    r"|conferencia|conférence|congresso?|congrès|simp[oó]sio|tagung)(?!\w)"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:to )?appear(?:s|ed|ing)? (?:in|at)|(?:published|accepted)(?: as an? \w+ paper)? (?:in|at|to)"
    r"|in)\b:? (?:the )?"
)
_PROCEEDINGS = re.compile(r"(?i)(?:proceedings|proc\.|actes|anais|actas|findings) ")
_DAYS = rf"(?i:{MONTH} ?\d\d?|\d\d?(?:\w\w)?(?: ?- ?\d\d?(?:\w\w)?)? {MONTH}|{MONTH},? \d{{4}})"
_END_OF_NAME = re.compile(
    rf"(?<=\d\d\))|[,.]? \(?(?:{_DAYS}|(?i:pages|pp\b|vol\b|volume \d+\b(?!:)|edit(?:ors?|ed)\b))| ?[|;]"
    rf"|(?<=[a-z)]{{2}})(?<!Proc)(?<!Conf)(?<!Int)(?<!Symp)\.(?: |$)"
    r"|, (?![^,]*\b(?:and|&)\b|\w+, (?:\w+ )?and\b)| \d+ ?[:(]"
)
_SHORT_NAME = re.compile(
    rf"((?:[A-Z][\w&/+@!-]* ){{0,2}}[A-Z][\w&/+@!-]{{0,30}} ?(?:[’'] ?\d\d|20\d\d|(?<=[A-Z])\d\d))(?:(?:,|:"
    rf"| \|) (?:[^,|]+, ){{0,3}}{_DAYS}"
    rf"| \d\d? ?- ?\d\d? (?i:{MONTH}))"
)
_UP_TO_SHORT_NAME = re.compile(r"[^.|()]{10,220}\([A-Z][^().]{2,40}\)")
_EDITED = re.compile(r"\((?i:eds?|hrsg|dir)\.?\)[:,.]? ?([^,|]{4,150}?)(?:[,|]|\. |$)")
_SERIES_VOLUME = re.compile(r"\b(?:PMLR|W&CP|[A-Z]{3,5}(?= \d+, pp)|(?i:vol(?:ume)?\.?))[ :]+(\d+)\b(?!: [A-Z])")
_PAGES = re.compile(r"(?i)(?:\b(?:pages|pp?\.?) ?|(?<=\d):)(\d[\d:]* ?- ?\d[\d:]*)")
_YEAR = re.compile(r"(?<![\d/.-])(?:19|20)\d\d(?![\d/-])")


@dataclass(frozen=True, slots=True)
class Venue:
    name: str | None
    type: str
    locator: Locator


def read_venues(notice: Notice, names: VenueNames) -> Iterator[Venue]:
    if _NOT_PUBLISHED.search(notice.text) and notice.place is not Place.SMALL_PRINT:
        return
    lines = [_OTHER.sub(" | ", line).strip() for line in notice.text.split("\n")]
    yield from _collections(lines, notice)
    text = join_lines(lines) if notice.place is Place.CITATION else _joined(lines)
    yield from _journals(text, notice, names)


def bare_names(notice: Notice, names: VenueNames) -> list[str]:
    """The phrases of a head or foot that could name a venue."""
    if notice.place is not Place.MARGIN or _NOT_PUBLISHED.search(notice.text):
        return []
    lines = _OTHER.sub(" | ", notice.text).split("\n")
    forms = dict.fromkeys([_joined(lines), " ".join(lines)])
    return [
        name for form in forms for part in re.split(r"[|\n]", LOCATOR.sub("|", form)) if (name := names.whole(part))
    ]


def _joined(lines: list[str]) -> str:
    """Join the lines that break inside a phrase, as after "of". Other line breaks stay."""
    text = lines[0]
    for line in lines[1:]:
        last, first = text.rpartition(" ")[2].lower(), line.partition(" ")[0].lower()
        goes_on = (
            last in COMMON_WORDS or last.endswith(("&", "-", ":")) or first in ("of", "and", "&", "for", "on", "in")
        )
        text = join_lines([text, line]) if goes_on else f"{text}\n{line}"
    return text


def _journals(text: str, notice: Notice, names: VenueNames) -> Iterator[Venue]:
    place, start, year = notice.place, 0, None
    for found in LOCATOR.finditer(text.replace("\n", "|") if place is Place.MARGIN else text):
        locator, before = read_locator(found[0]), text[start : found.start()]
        # In "2005 J. Phys. 17 223" the year comes before the name.
        if place is Place.CITATION and not locator.year:
            locator = replace(locator, year=year)
        if locator.volume or (place is Place.MARGIN and locator.pages and not cues.is_prose(text)):
            phrases = [part for part in re.split(r"[|\n]", before) if re.search(r"\w", part)]
            read = names.ending if place is Place.CITATION else names.whole
            name = read(phrases[-1]) if phrases else None
            # The publisher may stand between the journal and its volume.
            if not name and locator.is_labelled and len(phrases) > 1:
                name = read(phrases[-2])
            # In "Name, Town, v. 3" the town is where it is printed.
            if name and re.match(r"v\. ?\d", found[0]):
                name = name.partition(", ")[0]
            is_alone = len(phrases) == 1 and not start and not re.search(r"\w", text[found.end() :].partition("\n")[0])
            is_whole = name and is_alone and locator.year and (locator.pages or locator.issue or "doi:" in notice.text)
            if is_whole or (
                place is not Place.SMALL_PRINT and (name or locator.is_labelled or not (locator.volume or phrases))
            ):
                yield Venue(name, "proceedings" if name and is_meeting(name) else "journal", locator)
        year = locator.year or year
        # A number may start a name, as in "3 Biotech".
        start = start if found[0].isdigit() and len(found[0]) == 1 else found.end()


def is_meeting(name: str) -> bool:
    return bool(_MEETING.search(name)) and not re.search(r"(?i)journal|\bJ\. |conf\w*\.? ser", name)


def _collections(lines: list[str], notice: Notice) -> Iterator[Venue]:
    """Proceedings and edited books."""
    whole = join_lines(lines)
    if edited := _EDITED.search(whole):
        is_own = notice.place is not Place.SMALL_PRINT or "©" in notice.text
        if is_own and " " in edited[1] and not _PROCEEDINGS.match(edited[1]):
            is_short_name = re.search(r"[A-Z]\w* (?:19|20)\d\d\b", edited[1])
            kind = "proceedings" if is_short_name or is_meeting(edited[1]) else "book"
            yield Venue(edited[1].strip(), kind, _numbers(whole[edited.start(1) :]))
    starts = [join_lines(lines[at : at + 5]) for at in range(len(lines)) if not at or not _is_open(lines[at - 1])]
    if notice.place is not Place.SMALL_PRINT:
        starts += [whole[found.end() :] for found in re.finditer(r"\| |\. (?=In\b|Proc)", whole)]
    for text in starts:
        text = text.lstrip("|. ")
        if not _NOT_PUBLISHED.search(text[:150]) and (name := _meeting(text, notice.place)):
            yield Venue(name, "proceedings", _numbers(text))


def _is_open(line: str) -> bool:
    return len(line) > 40 and not re.search(r"[.|)\d]$", line)


def _meeting(text: str, place: Place) -> str | None:
    plain = _LEAD_IN.sub("", text)
    meeting = _MEETING.search(plain[:130])
    is_proceedings = _PROCEEDINGS.match(plain)
    has_cue = meeting and is_meeting(plain[:130]) and not _END_OF_NAME.search(plain[: meeting.start()])
    if not has_cue and not (
        is_proceedings
        and (_PAGES.search(plain) or re.search(_DAYS, plain))
        and not re.search(r"(?i)\bvol|\barticle \d|\d ?\(\d", plain)
    ):
        if short := _SHORT_NAME.match(plain):
            return None if re.match(rf"(?i){MONTH}", short[1]) else short[1]
        is_announced = plain != text and place is Place.MARGIN and re.fullmatch(r"[A-Z]\w*[A-Z] 20\d\d", plain)
        return plain if is_announced else None
    end = _END_OF_NAME.search(plain, meeting.end() if meeting and has_cue else 12)
    name = plain[: end.start() if end else None].strip(" ,.")
    if (closed := _UP_TO_SHORT_NAME.match(plain)) and not re.search(_DAYS, closed[0]) and len(closed[0]) > len(name):
        name = closed[0]
    lower = [word for word in name.split() if word.islower() and word not in COMMON_WORDS and word[0].isalpha()]
    is_dated = _YEAR.search(text) or re.search(r"\d(?:st|nd|rd|th)\b|[’']\d\d", name)
    is_name = 2 < len(name.split()) < 32 and not name[0].islower() and len(lower) < (9 if is_proceedings else 2)
    return name if is_name and (is_dated or (is_proceedings and place is not Place.SMALL_PRINT)) else None


def _numbers(text: str) -> Locator:
    volume, pages = _SERIES_VOLUME.search(text), _PAGES.search(text)
    year = _YEAR.search(_PAGES.sub("", _SERIES_VOLUME.sub("", text)))
    short_year = re.search(r"[A-Z] ?[’'-]([0-3]\d)\b", text)
    return Locator(
        volume=volume[1] if volume else None,
        pages=read_locator(pages[1]).pages if pages else None,
        year=read_locator(year[0] if year else f"20{short_year[1]}" if short_year else "").year,
    )
