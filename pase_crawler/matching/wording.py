"""How the words of a document's heading compare with the cited title."""

import re
from difflib import SequenceMatcher
from enum import IntEnum

from rapidfuzz import fuzz

from pase_crawler.matching.heading import RETRACTED, Heading
from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import (
    COMMON_WORDS,
    DISTINCTIVE_TITLE_LETTERS,
    content_words,
    has_surname,
    main_title,
    names_sequel,
    same_but_garbled,
    same_title,
    squash,
    starts_subtitle,
    words,
)

_UNIQUE_TITLE_LETTERS = 90
_MOST_OF_TITLE = 0.7
_BYLINE = re.compile(
    r"(?i:by |anonymous|abstract)|.*@|(?:\w+ )?[A-Z]\. ?[A-Z]|[A-Z]\w+ [A-Z][\w-]+\W?(?:,| and) [A-Z]\w+ [A-Z]"
    r"|[A-Z]\w+ [A-Z][\w-]+\W?\n(?i:abstract|.*(?:@|universit|department|institut|laborator))"
)
_LABEL = re.compile(
    r"(?:\d+ ?)*(?:(?:chapter|capitulo|kapitel|chapitre|article|paper|essay|lecture) ?(?:\d+|[ivx]+|\w+)?|title|titel"
    r"|(?:original |research |review |short |position |invited |technical )*(?:article|paper|communication|note|report"
    r"|review|research|letter|perspective|opinion|editorial)s?|[a-z]{1,2} ?\d+)?"
)
_PART = re.compile(r"\W*(?:(?i:part|teil|version|second part)\b|[IVX]{2,}(?:[.:] |$)|v?\d\.\d\W*$)")
_EDITION = re.compile(
    r"(?:extended|full|long|short|preliminary|draft|preprint|working|revised|technical|version|invited)"
    r"(?:$| (?:version|abstract|paper|draft|report|talk|of|and|\d+)\b)"
)
# A footnote mark, a symbol that the font gives as a letter, a badge in brackets, or a typesetter's job number.
_MARKS = re.compile(r"(?:\d(?:,\d)*(?![\w.])| 1(?:,\d)*$| [a-hj-uw-z]$|\s*\[[^\]]*\]|\s*[a-z]*_\d+ [\d.]+$)*")
_BRACKETED = re.compile(r"[\s.;]*\[([^\[\]]+)\]\W*$")
_OTHER_KIND = re.compile(r"(?i)\b(?:poster|demo|slides|talk|abstract|proposal|protocol|review|tutorial|data|part)\b")
_GREEK = re.compile("[\u0370-\u03ff]")
_NUMBER = re.compile(r"\d+|[ivx]{1,4}")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|e?s|ed|ing|e|y)$")
# These small words can make another title, or even its opposite.
_TELLING = "not without over under from toward towards what when why how can"
_SMALL_WORDS = COMMON_WORDS - set(_TELLING.split()) | {"da", "dos", "di", "的"}


class Wording(IntEnum):
    OTHER = 0
    SEQUEL = 1
    """Another part, number or year."""
    CHANGED = 2
    """Most of the words."""
    NEARLY = 3
    """But for an inflection, a small word, an abbreviation or a stray sign."""
    SAME = 4


def title_forms(title: str) -> list[str]:
    """As cited, and then without a database's notes, in each of its languages."""
    rest, translations = RETRACTED.sub("", title), []
    while (note := _BRACKETED.search(rest)) and not names_sequel(note[1]) and not re.fullmatch(r"[\W\d]+", note[1]):
        rest = rest[: note.start()]
        translations += [note[1]] if len(words(note[1])) > 3 else []
    return [form for form in dict.fromkeys([title, rest, *translations]) if squash(form)]


def short_forms(citation: Citation) -> list[str]:
    """Without the subtitle, which a document may lack."""
    heads = ((main_title(form), form) for form in title_forms(citation.title) if citation.authors)
    return [
        head
        for head, form in heads
        if head and len(squash(head)) >= DISTINCTIVE_TITLE_LETTERS and not names_sequel(form[len(head) :])
    ]


def compare(citation: Citation, title: str, heading: Heading, below: str) -> Wording:
    """`title` is the form of the cited title that led to the heading, and `below` the line under the heading."""
    marks, signs = _MARKS.match(heading.after.partition("\n")[0]), re.match(r"\+*|#?", heading.after)
    assert marks and signs
    after, text = heading.after[marks.end() :], re.sub(r"[a-z]*_\d*$", "", heading.text)
    if names_sequel(after) or signs[0] not in title or (_PART.match(below) and names_sequel(below + after)):
        return Wording.SEQUEL
    has_label, ends = _is_label(citation, heading.before), _ends_title(citation, text, after)
    is_same = same_title(text + signs[0], title) or same_but_garbled(text, title)
    if is_same and has_label and ends:
        return Wording.SAME
    whole = ("" if has_label else heading.before) + text + ("" if ends else after)
    is_other_kind = names_sequel(heading.before) or _OTHER_KIND.search(heading.before)
    is_set_off = heading.before.rstrip().endswith((":", ".")) and not is_other_kind
    is_subtitle = is_same and ends and is_set_off and len(squash(title)) >= DISTINCTIVE_TITLE_LETTERS
    if is_subtitle or _is_nearly(whole, title) or (has_label and _is_nearly(text + after, title)):
        return Wording.NEARLY
    mine, theirs = (set(filter(_NUMBER.fullmatch, words(each))) for each in (whole, title))
    if (mine - theirs and theirs - mine) or _names_part(whole) != _names_part(title):
        return Wording.SEQUEL
    return Wording.CHANGED if _shared_words(whole, title) >= _MOST_OF_TITLE else Wording.OTHER


def _shared_words(one: str, other: str) -> float:
    mine, theirs = ({_stem(word) for word in content_words(each)} for each in (one, other))
    shared = sum(any(word == match or fuzz.ratio(word, match) > 90 for match in theirs) for word in mine)
    return 2 * shared / max(len(mine) + len(theirs), 1)


def names_author(citation: Citation, text: str) -> bool:
    return any(has_surname(text.strip().partition("\n")[0], name.family) for name in citation.authors)


def _names_part(title: str) -> bool:
    return any(map(names_sequel, re.split(r"[:.,(—–]", title)[1:]))


def _is_label(citation: Citation, before: str) -> bool:
    on_own_line = before.rstrip(" \"“‘'").endswith("\n")
    return bool(_LABEL.fullmatch(" ".join(words(before))) or (on_own_line and names_author(citation, before)))


def _ends_title(citation: Citation, text: str, rest: str) -> bool:
    """Whether what follows in the same type is the authors or a subtitle, and not more title."""
    if not squash(rest):
        return True
    if starts_subtitle(rest) or _EDITION.match(" ".join(words(rest))):
        return bool(citation.authors) or len(squash(citation.title)) >= DISTINCTIVE_TITLE_LETTERS
    # Exports cut long titles short, and no author uses so long a title twice.
    if citation.authors and len(squash(citation.title)) >= _UNIQUE_TITLE_LETTERS and len(words(rest)) <= 3:
        return not any(character.isdigit() for character in rest)
    same_line, _, lines = rest.partition("\n")
    if squash(same_line) or COMMON_WORDS.intersection(words(text)[-1:]):
        return False
    return names_author(citation, lines) or bool(_BYLINE.match(lines) or _LABEL.fullmatch(" ".join(words(lines))))


def _is_nearly(printed: str, title: str) -> bool:
    # Symbol fonts often give no text for Greek letters.
    left, right = words(printed), words(title if _GREEK.search(printed) else _GREEK.sub("", title))
    changes = [
        (left[start:end], right[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, left, right, False).get_opcodes()
        if kind != "equal" and not same_title(" ".join(left[start:end]), " ".join(right[first:last]))
    ]
    is_long = len(right) > 7
    return len(changes) <= min(len(right) // 4, 2) and all(_is_slight(*change, is_long) for change in changes)


def _is_slight(mine: list[str], theirs: list[str], is_long: bool) -> bool:
    if is_long and not theirs and len(mine) == 1 and len(mine[0]) == 1 and not _NUMBER.fullmatch(mine[0]):
        return True
    # "Type A" is not "Type E", though both letters are small words.
    if mine and theirs and len("".join(mine + theirs)) == 2:
        return False
    short, long = sorted(([word for word in each if word not in _SMALL_WORDS] for each in (mine, theirs)), key=len)
    is_abbreviated = len(long) > 2 and short == ["".join(word[0] for word in long)]
    return is_abbreviated or list(map(_stem, short)) == list(map(_stem, long))


def _stem(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word))
