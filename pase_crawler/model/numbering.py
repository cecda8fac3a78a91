"""Read volumes, issues and pages, however a database or a spreadsheet has written them."""

import re
from functools import lru_cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = "|".join(_MONTHS)
_AS_DATE = re.compile(rf"(\d\d?)[-. ]+({_MONTH})|({_MONTH})[-. ]+(\d\d?)")
_RANGE = re.compile(r"(\d{1,12})[a-z]?(?:\s*[-‐‑‒–—−]+\s*[a-z]{0,4}(\d{1,12}))?")
_NO_PAGES = re.compile(r"\d+ ?(?:pp?\.?|pages)|.*\b10\.\d{4,9}/.*")
_ROMAN = re.compile(r"(?:\w+\.? )?(c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3}))\.?")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


class PageRange(NamedTuple):
    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1


@lru_cache(maxsize=20_000)
def page_ranges(pages: str | None) -> tuple[PageRange, ...]:
    """Letters are left out, as in "S12-4". A spreadsheet's "23-Jul" was 7-23, and "12 p." is only a length."""
    text = (pages or "").lower().strip()[:100]
    if date := _AS_DATE.fullmatch(text):
        return (PageRange(*sorted((int(date[1] or date[4]), _MONTHS.index(date[2] or date[3]) + 1))),)
    if _NO_PAGES.fullmatch(text):
        return ()
    ranges = []
    for first, last in _RANGE.findall(re.sub(r"\.e\d+|(?<=\d)[\[(].*| [\[(].*", "", text)):
        whole_last = first[: max(len(first) - len(last), 0)] + last
        ranges.append(PageRange(int(first), max(int(first), int(whole_last))))
    return tuple(each for each in ranges if each.first)


@lru_cache(maxsize=20_000)
def numbers_in(label: str | None) -> frozenset[int]:
    """The numbers of a volume or an issue: "3-4" has both, and "12 Suppl 1" has only 12."""
    text = (label or "").lower().strip()
    if found := re.search(r"(\d{1,9})(?: ?[-–/] ?(\d{1,9}))?", text):
        # A spreadsheet has made a date of a double issue.
        if _AS_DATE.fullmatch(text):
            return frozenset(page_ranges(text)[0])
        return frozenset(int(number) for number in found.groups() if number) - {0}
    roman = _ROMAN.fullmatch(text)
    values = [_ROMAN_VALUES[letter] for letter in roman[1]] if roman else []
    total = sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=False))
    return frozenset({total} - {0})
