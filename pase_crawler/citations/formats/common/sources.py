"""Split a database's source field, such as "Journal of Tests. 4(1):5-12, 2021 Jan.", into its parts."""

import re
from typing import NamedTuple

_YEAR = r"(?:1[6-9]|20)\d\d"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Spr|Sum|Fal|Aut|Win)[a-z]{0,6}\.?"
_MONTHS = rf"{_MONTH}(?:[-/]{_MONTH})?"
_DATE = (
    rf"(?:(?:\d\d? )?{_MONTHS}(?: \d\d?(?:-\d\d?)?,)? ?)?(?P<year>{_YEAR})(?: {_MONTHS})?(?: \d\d?(?:-\d\d?)?\b){{0,2}}"
)
_PAGES = r"[A-Za-z]{0,3}\d[\dA-Za-z]*(?: ?[-–] ?[A-Za-z]{0,3}\d+[A-Za-z]?)?"
_END_OF_NAME = re.compile(
    rf" ?(?=\({_YEAR}\))|[.,;] (?=Conference: |Date of Publication|[Vv]ol(?:ume|\.)? ?\d|\(?pp?\.? \w?\d|art\. no"
    rf"|\(no pagination|:?\d++(?![^\W\d]| (?!{_MONTH}\b|Suppl|Pt|LNCS)[^\W\d])|{_MONTHS}(?: \d\d?,)? ?{_YEAR})"
    rf"| (?={_YEAR}(?: {_MONTHS})?(?: \d\d?)?; ?\d|\d+ ?\([\w-]+\) ?[:,]|\d+:[a-z]?\d|v\d+ [np]\d)"
)
_REMARKS = re.compile(
    r"Conference: .*\. (?=\d+ ?\(|\(|\d+, )|Conference: .*|(?:doi:|Epub|eCollection|Cited|Article Number:) .*"
    r"|art\. no\. \w+|\(no pagination\)"
)
# A year stands first, last, in brackets or before the pages. Elsewhere four digits are a volume or a page.
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"^\({_DATE}\)",
        rf"^{_DATE}(?=[;.,:]|$)(?!.*, {_YEAR}\b(?!-))",
        rf"(?:^|, ?| \(| (?={_MONTH})){_DATE}(?:\)|(?=[.,]|$))",
    )
]
_VOLUME = re.compile(
    r"[\s,;.]*(?:[Vv]ol(?:ume|\.)? ?|v)?(?P<volume>\d+[A-Z]?(?:-\d+)?)(?: (?:Suppl\w*\.?|Pt|LNCS)(?: \w+)?)?"
    r"(?: ?\((?!pp? )(?P<issue>[^()]{1,30})\)|,? (?:no\.|[Ii]ssue|n(?=\d)) ?(?P<number>[\w-]+))?"
)
_EMBASE_NUMBERS = re.compile(
    rf" (?P<volume>\d+\w?)(?::(?P<issue>[\w-]+))?(?: [A-Z][\w .]*?)?(?: \((?P<pages>{_PAGES})\))?\.? *$"
)


class Source(NamedTuple):
    venue: str = ""
    year: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""


def split_source(text: str) -> Source:
    """A name that is followed by no numbers but a year stays whole, since "CVPR (2019)" may be how it is known."""
    year = re.match(rf"\(({_YEAR})\) ", text)
    text = text[year.end() if year else 0 :][:1000]
    if not (end := _END_OF_NAME.search(text, 1)):
        # "2000" ends the names of several journals.
        last = re.findall(rf" (?!2000)({_YEAR})$", text)
        return Source(text.rstrip(" ,."), year[1]) if year else Source(text, "".join(last))
    rest, label, published = text[end.end() :].partition("Date of Publication")
    source = _numbers(_REMARKS.sub("", rest).strip(), has_year=bool(year))
    found = year[1] if year else source.year or "".join(re.findall(_YEAR, published)[:1])
    is_split = year or label or source.pages or (source.volume and (found or source.issue)) or end[0] == ". "
    return source._replace(venue=text[: end.start()].rstrip(","), year=found) if is_split else Source(text, found)


def _numbers(text: str, *, has_year: bool) -> Source:
    date = None if has_year else next(filter(None, (pattern.search(text) for pattern in _DATES)), None)
    year, rest = (date["year"], text[: date.start()] + text[date.end() :]) if date else ("", text)
    # Embase writes "(2021) 4:1 (5-12)".
    if (
        text.startswith(f"({year})")
        and (found := _EMBASE_NUMBERS.match(rest))
        and "-" not in (found["issue"] or "")[2:]
    ):
        return Source("", year, found["volume"], found["issue"] or "", found["pages"] or "")
    volume = _VOLUME.match(rest)
    pages = re.search(rf"(?:\bpp?\.? ?|: ?|^, )({_PAGES})", rest[volume.end() if volume else 0 :])
    numbers = (volume["volume"], volume["issue"] or volume["number"] or "") if volume else ("", "")
    return Source("", year, *numbers, pages[1] if pages else "")
