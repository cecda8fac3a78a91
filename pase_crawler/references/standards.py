"""Read the styles that the model has not learnt: GB/T 7714, GOST, and Chinese, Japanese and Korean references.

Their punctuation is prescribed, so it tells the fields apart.
"""

import re
from collections.abc import Iterator

from pase_crawler.references.links import doi_place, url_place
from pase_crawler.references.spans import FieldSpan
from pase_crawler.references.wording import CAPITAL, EAST_ASIAN

_MAX_LENGTH = 1500
# One character for one, so that offsets stay as they are.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("。\u3000\xa0〜", ".  -")
_TYPE_MARK = re.compile(r"\[ ?(?P<type>[JMCDRSPNAGZ]|DB|CP|EB|DS|CM)(?: ?/ ?(?:OL|CD|DK|MT))? ?\](?= ?(?:\.|//|,|$))")
_YEAR = r"(?<![\d-])((?:1[5-9]|20)\d\d)(?!\d|[-–]\d{3})"
_RANGE = r"[A-Za-z]?\d+ ?[-–—~] ?[A-Za-z]?\d+"

_SIGN = f"[{EAST_ASIAN}]"
_PERSON = rf"(?:{_SIGN}{{1,4}} {_SIGN}{{1,4}}|{_SIGN}{{2,5}})"
_AFTER_NAMES = r"(?= ?[.,:(「『《〈“\"]| \d{4})"
_EAST_ASIAN_NAMES = re.compile(
    rf"(?:{_PERSON}(?: ?[,、・·;] ?{_PERSON})*(?:[, ]{{0,2}}(?:等|ほか|他|외|主编|编著|[編编著]))?"
    rf"|[{EAST_ASIAN}・·]{{2,25}}){_AFTER_NAMES}"
)
_DATE_AFTER_NAMES = re.compile(rf"[ .,:]*(?:\({_YEAR}[a-z年]?\)|{_YEAR}[a-z年]?(?= ?[.,:「『《“]))")
_QUOTED = re.compile(r"「(.+?)」(?=[ ,.、『(]|$)|『(.+?)』|《(.+?)》|〈(.+?)〉|“(.+?)[,.]?”|\"(.+?)[,.]?\"")

_INITIALS = rf"(?:{CAPITAL}[a-z]?\.[ -]?){{1,3}}"
_SURNAME = rf"{CAPITAL}[\w'’-]+"
_GOST_NAMES = re.compile(
    rf"(?:{_SURNAME},? {_INITIALS}, ?)*{_SURNAME},? {_INITIALS}(?:\[?(?:и др|et al)\.\]? )?"
    rf"|(?:{_INITIALS}{_SURNAME}, )*{_INITIALS}{_SURNAME}\. "
)
_RESPONSIBLE = re.compile(rf" / ?(?:(?P<names>(?:{_INITIALS}{_SURNAME}(?:, )?)+)|(?=\[?[а-я]+\.? ))")
_HOST = re.compile(r"(?<![:/])(?<!: )//")
_AREA = re.compile(r"\. ?[-–—] ")
_CITY = re.compile(r"\. (?=(?:[МЛMК]\.|СПб\.|[А-ЯЁ][а-яё-]+)(?: ?[;:] ?[^:]{2,50})?, \d{4})")
_KIND_OF_BOOK = re.compile(r" ?\[(?:Текст|Электронный ресурс|Text)\]| ?: (?:учеб|дис|автореф|моногр|сб\.|пер\.|курс )")

# In the order in which they claim their digits.
_NUMBERS = [
    (label, re.compile(pattern))
    for label, pattern in (
        ("volume", r"(?:\b(?i:vol\.?|том|т\.|T\.|Bd\.) ?|[第제] ?(?=\d+ ?[巻卷권]))(\d+)"),
        ("volume", r"(?<!\d)(\d{1,4})(?= ?[巻卷권집]|(?<!\d{4}) ?\(\d{1,3}(?:[-/]\d+)?\))"),
        ("issue", r"(?:\b(?i:no\.|вып\.|iss\.|issue)|№) ?(\d+(?:[-–/]\d+)?)"),
        ("issue", r"[第제]? ?(\d+) ?[号號期호]"),
        ("issue", r"\((\d{1,3}(?:[-/]\d+)?|[SZ]\d)\)"),
        ("pages", rf"\b(?:[Pp]p?|[СсCSРр])\. ?({_RANGE}|\d+)"),
        ("pages", rf"第?({_RANGE}|\d+) ?[页頁쪽면]"),
        ("year", rf"(?:[,.(–—》』] ?|- ){_YEAR}(?= ?(?:[,.:;()年-]|$))"),
        ("year", _YEAR),
        ("pages", rf"(?<=[\d)]) ?: ?({_RANGE}|e?\d+)"),
        ("pages", rf"[, ]({_RANGE})(?![\d-])"),
        ("volume", r", ?(\d{1,3})(?= ?[,:])"),
    )
]
_IMPRINT = re.compile(r"(?:^|[.,–—] ?)(?P<location>[^.,:–—]{1,30}\.?) ?: ?(?P<publisher>[^:]{2,80})$")
_PUBLISHER = re.compile(r"出版|書[店房院]|书[局馆店]|[社閣堂사]$")
_EDGE = " .,:;、/–—-(「『《〈」』》〉"


def spans_by_standard(reference: str) -> list[FieldSpan]:
    """Empty if the reference is in none of these styles."""
    text = reference[:_MAX_LENGTH].translate(_NARROW)
    links = [FieldSpan(*place, label) for label, place in (("url", url_place(text)), ("doi", doi_place(text))) if place]
    if len(links) == 2 and links[0].start <= links[1].start < links[0].end:
        del links[0 if "doi.org" in text else 1]
    text = text[: min((link.start for link in links), default=len(text))]
    spans = [span for span in _gbt(text) or _east_asian(text) or _gost(text) if span.start < span.end]
    # A bare title may have the same marks, but no date after them.
    is_whole = any(span.label == "year" for span in spans) or _TYPE_MARK.search(text)
    return sorted(spans + links) if is_whole and any(span.label == "title" for span in spans) else []


def _gbt(text: str) -> list[FieldSpan]:
    """As in `Names. Title[J]. Journal, 2020, 40(3): 1-9`, where the letter is the kind of work."""
    mark = _TYPE_MARK.search(text)
    if not mark:
        return []
    # The names end at a full stop that no further initial or name follows.
    names = re.match(r".+?(?:\.(?! ?(?:[A-Z]\.|[,-]|and |& |et al))|(?<=[a-z]):(?=[^.]*$))", text[: mark.start()])
    start = names.end() if names else 0
    head = [_span(text, 0, start, "author")]
    if dated := _DATE_AFTER_NAMES.match(text, start):
        head.append(FieldSpan(*dated.span(dated.lastindex or 0), "year"))
        start = dated.end()
    is_part = mark["type"] in "JNCA" or "//" in text[mark.end() :]
    source = _source(text, mark.end(), is_part=is_part, is_dated=bool(dated))
    return [*head, _span(text, start, mark.start(), "title"), *source]


def _east_asian(text: str) -> list[FieldSpan]:
    names = _EAST_ASIAN_NAMES.match(text, len(text) - len(text.lstrip()))
    if not names:
        return []
    spans, start = [FieldSpan(*names.span(), "author")], names.end()
    if dated := _DATE_AFTER_NAMES.match(text, start):
        spans.append(FieldSpan(*dated.span(dated.lastindex or 0), "year"))
        start = dated.end()
    start = len(text) - len(text[start:].lstrip(" .,:、"))
    if quoted := _QUOTED.match(text, start):
        title, end = FieldSpan(*quoted.span(quoted.lastindex or 0), "title"), quoted.end()
    else:
        # Where sentences end the parts, a comma may stand inside the title.
        stop = re.compile(r"(?<!\d)(?<![A-Za-z]{2})\.(?!\d|$)|\. (?=\D)").search(text, start)
        comma = re.compile(",").search(text, start)
        if not stop or (comma and re.search(r"\d\W|(?i:vol|no|p)$", text[comma.start() : stop.start()])):
            stop = comma or re.compile(r"\.").search(text, start)
        if not stop:
            return []
        title, end = _span(text, start, stop.start(), "title"), stop.end()
    return [*spans, title, *_source(text, end, is_part=None, is_dated=bool(dated))]


def _gost(text: str) -> list[FieldSpan]:
    """As in `Name I. Title / all the authors // Journal. – 2001. – Т. 4, № 1. – С. 21–30`, or a book."""
    host, responsible = _HOST.search(text), _RESPONSIBLE.search(text)
    is_cyrillic = len(re.findall("[а-я]", text)) > len(text) / 4
    if not (is_cyrillic or (responsible and (host or _AREA.search(text)))):
        return []
    names = _GOST_NAMES.match(text, len(text) - len(text.lstrip()))
    start = names.end() if names else 0
    if re.match(r"\W*\d{4}[a-zа-я]?[).]", text[start:]) or not (names or host or responsible):
        return []
    area = host or _AREA.search(text, start) or _CITY.search(text, start)
    if not area:
        return []
    ends = (responsible, area, _KIND_OF_BOOK.search(text, start))
    spans = [_span(text, start, min(end.start() for end in ends if end), "title")]
    # The heading names only the first author.
    if responsible and responsible["names"] and responsible.start() < area.start():
        spans.append(_span(text, *responsible.span("names"), "author"))
    elif names:
        spans.append(_span(text, 0, start, "author"))
    return spans + _source(text, area.end(), is_part=bool(host), is_dated=False)


def _source(text: str, start: int, *, is_part: bool | None, is_dated: bool) -> list[FieldSpan]:
    """Where the work appeared. `is_part` says whether that is in a journal or a book, where the style tells."""
    # The day on which a page was read, and the number of an edition.
    text = re.sub(r"\[\d{4}-[\d-]+\]|\(дата обращ.*|\d+ ?(?:版|-е изд)", lambda found: " " * len(found[0]), text)
    numbers = list(_numbers(text, start, is_dated))
    end = min((cue for cue, _ in numbers), default=len(text))
    spans, words = [span for _, span in numbers], _span(text, start, end, "venue")
    is_numbered = any(span.label in ("volume", "issue") for span in spans)
    imprint = None if is_numbered else _IMPRINT.search(text[words.start : words.end])
    if imprint:
        for label in ("location", "publisher"):
            spans.append(_span(text, words.start + imprint.start(label), words.start + imprint.end(label), label))
        words = _span(text, words.start, words.start + imprint.start(), "venue")
    if responsible := _RESPONSIBLE.search(text, words.start, words.end):
        words = _span(text, words.start, responsible.start(), "venue")
    if is_part is None and not is_numbered and _PUBLISHER.search(text[words.start : words.end]):
        return [*spans, words._replace(label="publisher")]
    return spans if is_part is False else [*spans, words]


def _numbers(text: str, start: int, is_dated: bool) -> Iterator[tuple[int, FieldSpan]]:
    """Each with the place where its cue, such as "Vol.", starts."""
    taken: dict[str, range] = {"year": range(0)} if is_dated else {}
    for label, pattern in _NUMBERS:
        free = (one for one in pattern.finditer(text, start) if not any(one.start(1) in at for at in taken.values()))
        if label not in taken and (found := next(free, None)):
            taken[label] = range(*found.span(1))
            yield found.start(), FieldSpan(*found.span(1), label)


def _span(text: str, start: int, end: int, label: str) -> FieldSpan:
    """The span without the punctuation at its edges."""
    inside, edge = text[start:end], " .,:;" if label == "title" else _EDGE
    start += len(inside) - len(inside.lstrip(edge))
    return FieldSpan(start, start + len(inside.strip(edge)), label)
