"""How the words of a document's heading compare with the cited title."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from pase_crawler.extraction.header.languages import is_translation
from pase_crawler.matching.byline import names_author
from pase_crawler.matching.evidence import Sign
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import (
    COMMON_WORDS,
    DISTINCTIVE_TITLE_LETTERS,
    content_words,
    main_title,
    names_sequel,
    same_but_garbled,
    same_title,
    squash,
    starts_subtitle,
    words,
)

RETRACTED = re.compile(r"(?i)^\W*(?:retracted|withdrawn)(?: article)?\s*(?:[:—–]|$)\s*")
_BYLINE = re.compile(
    r"(?i:by |anonymous|abstract)|.*@|(?:\w+ )?[A-Z]\. ?[A-Z]|[A-Z]\w+ [A-Z][\w-]+\W?(?:,| and) [A-Z]\w+ [A-Z]"
    r"|[A-Z]\w+ [A-Z][\w-]+\W?\n(?i:abstract|.*(?:@|universit|department|institut|laborator))"
)
_LABEL = re.compile(
    r"(?:\d+ ?)*(?:(?:chapter|capitulo|kapitel|chapitre|article|paper|essay|lecture) ?\w*|title|titel|[a-z]{1,2} ?\d+"
    r"|(?:original |research |review |short |position |invited |technical )*(?:article|paper|communication|note|report"
    r"|review|research|letter|perspective|opinion|editorial)s?)?"
)
_PART = re.compile(r"\W*(?:(?i:part|teil|version|second part)\b|[IVX]{2,}(?:[.:] |$)|v?\d\.\d\W*$)")
_EDITION = re.compile(
    r"(?:extended|full|long|short|preliminary|draft|preprint|working|revised|technical|version|invited)"
    r"(?:$| (?:version|abstract|paper|draft|report|talk|of|and|\d+)\b)"
)
# A footnote mark, a symbol that the font gives as a letter, a badge in brackets, or a typesetter's job number.
_MARKS = re.compile(r"(?m)\A(?:\d(?:,\d)*(?![\w.])| 1(?:,\d)*$| [a-hj-uw-z]$| *\[[^\]\n]*\]| *[a-z]*_\d+ [\d.]+$)*")
# Without the lookbehind, a long run of spaces would be scanned again from each of them.
_BRACKETED = re.compile(r"(?<![\s.;])[\s.;]*\[([^\[\]]+)\]\W*$")
_OTHER_KIND = re.compile(r"(?i)\b(?:poster|demo|slides|talk|abstract|proposal|protocol|review|tutorial|data|part)\b")
_GREEK = re.compile("[\u0370-\u03ff]")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|e?s|ed|ing|e|y)$")
_NUMBER = re.compile(r"\d+|[ivx]{1,4}")
# These small words can make another title, or even its opposite.
_TELLING = "not without over under from toward towards what when why how can"
_SMALL_WORDS = COMMON_WORDS - set(_TELLING.split()) | {"da", "dos", "di", "的"}


class Span(NamedTuple):
    """The `text` that reads like the `cited` form of the title, in its block of lines that are set alike."""

    cited: str
    before: str
    text: str
    after: str
    next_line: str


def title_forms(title: str) -> list[str]:
    """As cited, and then without a database's notes, in each of its languages."""
    rest, translations = RETRACTED.sub("", title), []
    while (note := _BRACKETED.search(rest)) and not names_sequel(note[1]) and not re.fullmatch(r"[\W\d]+", note[1]):
        rest = rest[: note.start()]
        translations += [note[1]] if len(words(note[1])) > 3 else []
    return [form for form in dict.fromkeys([title, rest, *translations]) if squash(form)]


def short_forms(citation: Citation) -> list[str]:
    """Without the subtitle, which a document may lack."""
    heads = ((main_title(form) or "", form) for form in title_forms(citation.title) if citation.authors)
    return [head for head, form in heads if _is_distinctive(head) and not names_sequel(form[len(head) :])]


def compare(citation: Citation, span: Span) -> Sign | None:
    """None for another title, or another part, number or year of this one."""
    title, before, text, after, next_line = span
    signs = "".join(re.findall(r"\A(?:\++|#)", after))
    text, after = re.sub(r"[a-z]*_\d*$", "", text), _MARKS.sub("", after)
    if names_sequel(after) or signs not in title or (_PART.match(next_line) and names_sequel(next_line + after)):
        return None
    if _is_label(before) or (re.search(r"\n\W*$", before) and _is_apart(citation, text, before)):
        before = ""
    rest = "" if _ends_title(citation, text, after) else after
    if not rest and (same_title(text + signs, title) or same_but_garbled(text, title)):
        is_subtitle = before.rstrip().endswith((":", ".")) and _is_distinctive(title)
        if not before or (is_subtitle and not names_sequel(before) and not _OTHER_KIND.search(before)):
            return Sign.NEARLY_THE_TITLE if before else Sign.SAME_TITLE
    if _is_nearly(whole := before + text + rest, title):
        return Sign.NEARLY_THE_TITLE
    mine, theirs = (set(filter(_NUMBER.fullmatch, words(each))) for each in (whole, title))
    is_sequel = (mine - theirs and theirs - mine) or _names_part(whole) != _names_part(title)
    return Sign.CHANGED_TITLE if _shares_most_words(whole, title) and not is_sequel else None


def _shares_most_words(one: str, other: str) -> bool:
    mine, theirs = (set(map(_stem, content_words(each))) for each in (one, other))
    shared = sum(bool(extractOne(word, theirs, scorer=OSA.distance, score_cutoff=len(word) // 8)) for word in mine)
    return 2 * shared >= 0.7 * max(len(mine) + len(theirs), 1)


def _is_distinctive(title: str) -> bool:
    return len(squash(title)) >= DISTINCTIVE_TITLE_LETTERS


def _names_part(title: str) -> bool:
    return any(map(names_sequel, re.split(r"[:.,(—–]", title)[1:]))


def _ends_title(citation: Citation, text: str, rest: str) -> bool:
    """Whether what follows in the same type is nothing, the authors or a subtitle, and not more title."""
    if not squash(rest) or starts_subtitle(rest) or _EDITION.match(" ".join(words(rest))):
        return not squash(rest) or bool(citation.authors) or _is_distinctive(citation.title)
    # Exports cut long titles short, and no author uses so long a title twice.
    if citation.authors and len(squash(citation.title)) >= 90 and len(words(rest)) <= 3:
        return not any(character.isdigit() for character in rest)
    same_line, _, lines = rest.partition("\n")
    is_open = squash(same_line) or COMMON_WORDS.intersection(words(text)[-1:])
    return not is_open and bool(_is_apart(citation, text, lines) or _BYLINE.match(lines))


def _is_apart(citation: Citation, text: str, lines: str) -> bool:
    """Whether lines in the title's own type are a label, the authors or its translation."""
    return _is_label(lines) or names_author(citation, lines) or is_translation(text, lines)


def _is_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(" ".join(words(text))))


def _is_nearly(printed: str, title: str) -> bool:
    """But for an inflection, a small word, an abbreviation or a stray sign. Symbol fonts often lose Greek letters."""
    left, right = words(printed), words(title if _GREEK.search(printed) else _GREEK.sub("", title))
    changes = [
        (left[start:end], right[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, left, right, False).get_opcodes()
        if kind != "equal" and not same_title(" ".join(left[start:end]), " ".join(right[first:last]))
    ]
    return len(changes) <= min(len(right) // 4, 2) and all(_is_slight(*change, len(right) > 7) for change in changes)


def _is_slight(mine: list[str], theirs: list[str], is_long: bool) -> bool:
    # "Type A" is not "Type E", though both letters are small words.
    if mine and theirs and len("".join(mine + theirs)) == 2:
        return False
    short, long = sorted(([word for word in each if word not in _SMALL_WORDS] for each in (mine, theirs)), key=len)
    is_stray = is_long and not theirs and len("".join(mine)) == 1 and not _NUMBER.fullmatch(mine[0])
    is_abbreviated = len(long) > 2 and short == ["".join(word[0] for word in long)]
    return is_stray or is_abbreviated or list(map(_stem, short)) == list(map(_stem, long))


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return stem.removesuffix(stem[-2:-1])
