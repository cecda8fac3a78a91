"""Compare a reference with an index's record, field by field.

Styles and indexes write one fact in many ways, so a field is `OTHER` only where no such way explains it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import product

from rapidfuzz.distance import OSA

from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import is_archive_doi
from pase_crawler.model.names import Name
from pase_crawler.model.numbering import numbers_in, page_ranges
from pase_crawler.model.questions import Work
from pase_crawler.model.same_work import AGREES, UNKNOWN, Comparison
from pase_crawler.model.similarity import (
    COMMON_WORDS,
    names_sequel,
    same_title,
    same_work_title,
    squash,
    surname_forms,
    words,
)
from pase_crawler.model.venues import compare_venues, read_venue, same_venue


class Fit(IntEnum):
    """How well a field fits a record. The value is its weight as evidence for that record."""

    SAME = 2
    NEAR = 1
    """Not the same, but a sound reference may differ so."""
    OTHER = -2


SAME, NEAR, OTHER = Fit.SAME, Fit.NEAR, Fit.OTHER
_BREAK = re.compile(r"[:;,.?!()\[\]<>—–…]|\s-+\s|--")
_NOTICE = re.compile(
    r"(?:(?:authors?|publishers?) )?(?:errat(?:um|a)(?! appears| in)|corrigend(?:um|a)|corrections?(?: to| for|$)"
    r"|retraction|(?:editorial )?expression of concern|re$|in reply|reply$|vol \d+$)"
)
_NUMBERS = "one two three four five six seven eight nine ten"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SPELLINGS = {"versus": "vs", "percent": "", "plus": ""} | {
    word: str(value)
    for names in (_NUMBERS, _ORDINALS, "i ii iii iv v vi vii viii ix x")
    for value, word in enumerate(names.split(), 1)
}
_SMALL_WORDS = COMMON_WORDS - {"not", "without"}
_SERIES = re.compile(
    r"(?i)\b(?:lect\w*\.? notes|series|adv\b|lncs|lnai|handbook|contributions to"
    r"|(?:advances|studies|communications|methods|progress|topics) in)"
)
# Indexes give such a journal's name in its own language, or in English.
_NATIONAL = re.compile(r"(?i)\b(?:chin|jap|jpn|korea|russ|soviet|turk|pol[is]|german|french|span|ital|brazil|hungar)")
_TELLING = re.compile(r"\d+|[ivx]+|no[nt]?|without")
_YEARS_IN_PRESS = 2
_LONG_AUTHOR_LIST = 5
_WORDS_OF_A_LONG_TITLE = 12
_PAGES_OF_AN_APPENDIX = 3


def compare(cited: Citation, work: Work) -> dict[str, Fit]:
    """A field that either lacks is left out."""
    record = work.citation
    fits = {
        "title": _title(cited.title, record.title),
        "authors": _authors(cited.authors, record.authors),
        "year": _year(cited, work),
        "venue": _venue(cited, work),
        "volume": _volume(cited, record),
        "issue": _issue(cited, record),
        "pages": _pages(cited, record),
    }
    return {field: fit for field, fit in fits.items() if fit}


def is_preprint(citation: Citation) -> bool:
    if citation.venue:
        return _kind(citation.venue) == "preprint"
    return not citation.volume and bool(citation.arxiv_id or is_archive_doi(citation.doi or ""))


def are_other_venues(cited: Citation, work: Work) -> bool:
    """Whether names that do not match are those of two venues. Meetings and books go by many names."""
    record = work.citation
    if record.volume:
        # A journal may print a meeting's papers.
        return _is_in_journal(cited) and _is_in_journal(record)
    pairs = [(cited.venue or "", name) for name in (record.venue, *work.other_venues) if name]
    return work.genre != "chapter" and all(_is_plainly_not(*pair) and _is_plainly_not(*pair[::-1]) for pair in pairs)


def _is_plainly_not(name: str, other: str) -> bool:
    """Whether it is spelled out, shares at most half its words with the other, and holds no acronym of that."""
    if not (venue := read_venue(name)) or venue.kind in ("report", "thesis") or _SERIES.search(name):
        return False
    telling, initials = [word for word in venue.words if len(word) > 2], "".join(word[0] for word in words(other))
    has_acronym = any(re.search(".?".join(word), initials) for word in telling)
    is_apart = compare_venues(venue, read_venue(other)).high <= 0.5
    return len(telling) > 1 and "workshop" not in telling and is_apart and not has_acronym


def lacks_one_word(one: str, other: str) -> bool:
    """Databases often disagree so about a title. A word in place of another, a number or a negation is more."""
    short, long = sorted((Counter(words(one)), Counter(words(other))), key=Counter.total)
    extra = [word for word in (long - short).elements() if word not in _SMALL_WORDS]
    return short <= long and len(extra) <= 1 and not any(_TELLING.fullmatch(word) for word in extra)


def _is_in_journal(citation: Citation) -> bool:
    """Meetings and books go by too many names, and are numbered in too many ways, to be held to one."""
    venue = citation.venue or ""
    return bool(venue) and _kind(venue) in ("journal", "") and not _SERIES.search(venue)


def is_notice(title: str) -> bool:
    """Whether the title is that of an erratum, a retraction or a reply, which repeats the title of another work."""
    return any(_NOTICE.match(" ".join(words(part))) for part in _BREAK.split(title))


def shares_author(cited: Citation, record: Citation) -> bool:
    return any(_is_person(*pair) for pair in product(cited.authors[:10], record.authors[:50]))


def _kind(venue: str) -> str:
    return found.kind if (found := read_venue(venue)) else ""


def _is_latin(text: str) -> bool:
    letters = squash(text)
    return 2 * sum(map(str.isascii, letters)) > len(letters)


def _title(cited: str, indexed: str) -> Fit | None:
    if not (cited and indexed) or _is_latin(cited) != _is_latin(indexed):
        return None
    if same_title(cited, indexed):
        return SAME
    if is_notice(cited) != is_notice(indexed):
        return OTHER
    if same_work_title(cited, indexed):
        return SAME
    pairs = ((cited, indexed), (indexed, cited))
    is_near = any(_is_respelled(short, part) for short, long in pairs for part in _shortened(long))
    return NEAR if is_near or any(_is_cut_off(*pair) for pair in pairs) else OTHER


def _is_cut_off(short: str, long: str) -> bool:
    is_telling = len(words(short)) >= _WORDS_OF_A_LONG_TITLE and not names_sequel(long)
    return (is_telling or short.endswith(("…", "..."))) and squash(long).startswith(squash(short))


def _shortened(title: str) -> Iterator[str]:
    """The title whole, and without what punctuation sets off: a heading, a subtitle, a note."""
    yield title
    yield re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", title)
    for mark in list(_BREAK.finditer(title))[:20]:
        head, tail = title[: mark.start()], title[mark.end() :]
        yield from [] if names_sequel(tail) else [head]
        yield from [] if names_sequel(head) else [tail]


def _is_respelled(one: str, other: str) -> bool:
    """Whether they differ only by small words, spelling, symbols and the way that numbers are written."""
    mine, theirs = (
        [_SPELLINGS.get(word, word) for word in words(title) if word not in _SMALL_WORDS] for title in (one, other)
    )
    if min(len(mine), len(theirs)) < 2:
        return False
    changes = [each for each in SequenceMatcher(None, mine, theirs, False).get_opcodes() if each[0] != "equal"]
    return len(changes) <= len(mine) // 2 and all(_is_spelling(mine[a:b], theirs[c:d]) for _, a, b, c, d in changes)


def _is_spelling(mine: list[str], theirs: list[str]) -> bool:
    if len(mine) == len(theirs) > 1 and "".join(mine) != "".join(theirs):
        return all(_is_spelling([one], [other]) for one, other in zip(mine, theirs, strict=True))
    short, long = sorted(("".join(mine), "".join(theirs)), key=len)
    if short.isdigit() and long.isdigit():
        return short == long
    # A formula or a symbol is often lost.
    if len(long) <= 2:
        return True
    slips = 2 if len(short) > 5 and short[:4] == long[:4] else 1 if len(short) > 4 or len(short) < len(long) else 0
    return OSA.distance(short, long) <= slips


def _authors(cited: Sequence[Name], indexed: Sequence[Name]) -> Fit | None:
    """Either list may stop early, and either may name a group where the other names its members."""
    mine, theirs = ([name for name in names[:100] if _is_comparable(name)] for names in (cited, indexed))
    if not (mine and theirs):
        return None
    places, unnamed = _paired(mine, theirs)
    last_known = max((at for at, place in enumerate(places) if place is not None), default=-1)
    strangers = [at for at, place in enumerate(places) if place is None and mine[at].given]
    if last_known < 0:
        return OTHER if strangers else None
    # After an ellipsis comes the last author of a list that may be longer than any that is compared.
    is_cut = not unnamed or len(indexed) >= 100
    # An index may lose one name of many.
    if is_cut and len(strangers) == 1 and len(mine) >= _LONG_AUTHOR_LIST and strangers[0]:
        return NEAR
    if any(at < last_known or not is_cut for at in strangers) or (0 in unnamed and mine[0] is cited[0]):
        return OTHER
    return NEAR if strangers or not _is_person(mine[0], theirs[0]) else SAME


def _paired(mine: list[Name], theirs: list[Name]) -> tuple[list[int | None], set[int]]:
    """For each of my names its place among theirs, and the places that are left. The surest pairs are made first."""
    places: list[int | None] = [None] * len(mine)
    left = dict(enumerate(theirs))
    for is_same in (_share_surname, _is_person):
        for at, name in enumerate(mine):
            if places[at] is None:
                place = places[at] = next((place for place in left if is_same(name, left[place])), None)
                left.pop(-1 if place is None else place, None)
    return places, set(left)


def _share_surname(one: Name, other: Name) -> bool:
    return bool(surname_forms(one.family) & surname_forms(other.family))


def _is_comparable(name: Name) -> bool:
    is_group = not Name.parse(str(name)).given or not name.given
    return _is_latin(name.family) and not (is_group and " " in str(name))


def _is_person(one: Name, other: Name) -> bool:
    """Compares loosely, because references often get wrong which part of a name is the surname."""
    if _share_surname(one, other):
        return True
    for name, against in ((one, other), (other, one)):
        surname, whole = squash(name.family), words(str(against))
        if surname in whole or (len(surname) > 4 and surname in squash(str(against))):
            return True
    initials, others = ([word[0] for word in words(str(name))] for name in (one, other))
    # "S. Choudhury" and "C. Sabyasachi"
    if sorted(initials) == sorted(others) and initials[-1:] != others[-1:]:
        return True
    mine, theirs = squash(one.family), squash(other.family)
    is_garbled = not (one.family + other.family).isascii() or "?" in one.family + other.family
    length = min(len(mine), len(theirs))
    return OSA.distance(mine, theirs) <= (length > 3) + (length > 6) + (is_garbled and length > 2)


def _year(cited: Citation, work: Work) -> Fit | None:
    record = work.citation
    if not (cited.year and record.year):
        return None
    if cited.year == record.year or cited.year in work.years:
        return SAME
    # Whichever has no volume may date from before the issue.
    earliest = record.year - (_YEARS_IN_PRESS if record.volume and not cited.volume else 1)
    latest = record.year + (_YEARS_IN_PRESS if cited.volume and not record.volume else 1)
    # Proceedings come out at the meeting or after it.
    latest = record.year if work.genre == "conference" else latest
    return NEAR if earliest <= cited.year <= latest and not work.years else OTHER


def _venue(cited: Citation, work: Work) -> Fit | None:
    mine, names = cited.venue, [name for name in (work.citation.venue, *work.other_venues) if name]
    if not (mine and names):
        return None
    # "Zhonghua zhong liu za zhi [Chinese journal of oncology]"
    names += [translation for name in names for translation in re.findall(r"\[([^][]{10,200})\]", name)]
    verdicts = {same_venue(mine, name) for name in names}
    pairs = [pair for name in names for pair in ((mine, name), (name, mine))]
    if True in verdicts or any(_abbreviates(*pair) or _is_interest_group(*pair) for pair in pairs):
        return SAME
    is_translated = any(
        _is_latin(mine) != _is_latin(name)
        or (bool(_NATIONAL.search(mine)) != bool(_NATIONAL.search(name)) and _kind(mine) != _kind(name))
        for name in names
    )
    return NEAR if None in verdicts or is_translated else OTHER


def _abbreviates(short: str, long: str) -> bool:
    """Also true where letters are left out inside the words, as in "Natl Acad Sci" and "Revargentcardiol"."""
    parts = [word for word in words(long) if word not in COMMON_WORDS][:12]
    rests = {"".join(word for word in words(short) if word not in COMMON_WORDS)[:100]}
    for word in parts:
        rests = {rest[length:] for rest in rests for length in _lengths_of_abbreviations(rest, word)}
    return "" in rests


def _is_interest_group(short: str, long: str) -> bool:
    """For example, SIGMOD is the special interest group on the management of data."""
    group = re.fullmatch("sig([a-z]{3,})", " ".join(venue.words if (venue := read_venue(short)) else ()))
    return bool(group and group[1] in "".join(word[0] for word in words(long)))


def _lengths_of_abbreviations(text: str, word: str) -> Iterator[int]:
    """Of the starts of `text` that have the word's first letter, and then some of the others in their order."""
    letters = iter(word)
    for length, letter in enumerate(text if text[:1] == word[0] else "", 1):
        if letter not in letters:
            return
        yield length


def _volume(cited: Citation, record: Citation) -> Fit | None:
    agreement = Comparison(cited, record).volume()
    if agreement in (AGREES, UNKNOWN):
        return SAME if agreement is AGREES else None
    is_swapped = numbers_in(cited.volume) & numbers_in(
        record.issue if record.page_count else f"{record.issue} {record.pages}"
    )
    is_numbered = record.venue and _kind(record.venue) in ("journal", "")
    return NEAR if (is_swapped and cited.issue != record.issue) or not is_numbered else OTHER


def _issue(cited: Citation, record: Citation) -> Fit | None:
    agreement = Comparison(cited, record).issue()
    if agreement in (AGREES, UNKNOWN):
        return SAME if agreement is AGREES else None
    # Without pages, the number may be the article's.
    are_plain = f"{cited.issue}{record.issue}".isdigit() and (cited.page_count or 0) > 1
    return OTHER if are_plain and _is_in_journal(record) else NEAR


def _pages(cited: Citation, record: Citation) -> Fit | None:
    if not (page_ranges(cited.pages) and page_ranges(record.pages)):
        return None
    pairs = list(product(page_ranges(cited.pages), page_ranges(record.pages)))
    for mine, theirs in pairs:
        if mine.first == theirs.first:
            is_whole = min(mine.length, theirs.length) > 1 and len(pairs) == 1
            gap = abs(mine.last - theirs.last) if is_whole else 0
            return SAME if not gap else NEAR if gap <= _PAGES_OF_AN_APPENDIX else OTHER
    mine, theirs = pairs[0]
    # An article with a number, or one that is not yet in an issue, counts its pages from 1.
    is_unpaged = 1 in (mine.first, theirs.first) or ":" in f"{cited.pages}{record.pages}"
    is_number = (mine.length == 1) != (theirs.length == 1) and not re.fullmatch(
        r"[\d-]{1,13}", f"{cited.pages}{record.pages}"
    )
    is_pin = mine.length <= 2 and theirs.first <= mine.first <= mine.last <= theirs.last
    return NEAR if is_unpaged or is_number or is_pin else OTHER
