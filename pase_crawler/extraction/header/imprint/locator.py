"""Read the numbers after a venue's name, such as "12 (2021) 1-9" or "2021;12(3):1-9", in whatever order they stand."""

import re
from dataclasses import dataclass
from datetime import date

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|spring|summer|autumn|fall|winter"
    r"|ene(?:ro)?|janeiro|febrero|fev(?:ereiro)?|mar[zç]o|abr(?:il)?|ma[iy]o|mai|ju[nl][ih]o|ago(?:sto)?|set(?=\.)"
    r"|se(?:pti|t)embr[eo]|o[cu]tubr[eo]|out(?=\.)|novi?embr[eo]|dic(?:iembre)?|dez(?:embro|ember)?|januar|februar|märz"
    r"|ju[nl]i|oktober|janvier|février|mars|avril|juin|juillet|août|octobre|décembre)\b\.?"
)
_VOLUME_WORD = r"(?:vol(?:um(?:en?)?)?|tome?|band|bd|jahrgang|jg|v(?=\. ?\d)|том|т(?=\.))"
_ISSUE_WORD = r"(?:n[or°º]|n\.?[°º]|n(?=\. ?\d)|n[uú]m(?:ber|[eé]ro)?|iss(?:ue)?|heft|№)"
_PAGES_WORD = r"(?:pp?|pages?|p[áa]gs?|(?<!\.)s(?=\.)|с(?=\.))"
_ARTICLE_WORD = r"(?:article(?: id| no| number)?|art\.? no|paper(?: no)?|e-?locator)"
_NUMBER = r"(?:[a-z]{0,4}\d+[a-z]?\d*|(?-i:[IVXL]{2,7}|[xX]+|yy|[VN](?=,)))"
_LABEL = rf"(?:{_VOLUME_WORD}|{_ISSUE_WORD}|{_PAGES_WORD}|{_ARTICLE_WORD}|suppl\w*|publication date)"
_PART = (
    rf"(?:(?:{_LABEL}[.:]* ?){{1,2}}{_NUMBER}\b|no\. (?-i:[A-Z]{{3,}})\d?|{MONTH}(?=\W*(?:\d|{MONTH}|p+\.))"
    rf"|publication date"
    rf"|(?-i:[AELRS]?\d+|e[a-z]{{0,3}}\d\w*|xx+)\b)"
)
LOCATOR = re.compile(rf"(?i)(?:\( ?|#)?(?<![\w’']){_PART}(?:[ ,;:.()#|/-]{{0,6}}{_PART}){{0,14}}\)?")

_VOLUME = re.compile(rf"(?i)\b{_VOLUME_WORD}[.:]* ?(?:no\.? ?)?({_NUMBER})\b")
_ISSUE = re.compile(rf"(?i)(?<!\w){_ISSUE_WORD}[.:]* ?(\d+(?:[-/]\d\d?\b)?|(?-i:[IVX]+\b|[A-Z]{{3,}}\d?\b))")
_ARTICLE = re.compile(rf"(?i)\b{_ARTICLE_WORD}[.:]* ?\w+|\bsuppl\w*\W*\d+")
_YEAR = r"(?:18|19|20)\d\d"
_DAYS = r"\d\d?(?: ?- ?\d\d?)?"
_DATE = re.compile(
    rf"(?i)(?:(?<![\d:(.-]){_DAYS} )?\b{MONTH}(?: ?[-/] ?{MONTH})?(?: {_DAYS}\b)?[, ]*({_YEAR})\b"
    rf"|\(({_YEAR})\)|\b({_YEAR}) {MONTH}(?: ?- ?{MONTH})?(?: \d\d?(?=;))?"
)
_BARE_YEAR = re.compile(rf"(?<![\w-])({_YEAR})(?![\w-])")
_BRACKETED_ISSUE = re.compile(r"(?<=\d) ?\((?!(?:18|19|20)\d\d\))(\d{1,4}(?:[-/]\d{1,4})?|S\d+)\)")
_RANGE = re.compile(r"(?i)(?<![\w.])(?!\d{5}-\d\b)([a-z]?)(\d{1,5}) ?- ?[a-z]?(\d{1,5})\b")
_ARTICLE_PAGES = re.compile(r"\b(\d+):1 ?- ?\1:\d+")
_BARE = re.compile(r"(?<![\w#])([a-zA-Z]{0,4}\d\w*|xx+)(?:\.(\d\d?)\b)?")


@dataclass(frozen=True, slots=True)
class Locator:
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    year: int | None = None
    is_labelled: bool = False
    """Whether the volume is called one."""

    @property
    def is_unassigned(self) -> bool:
        """A template, or a paper that is out before its issue, has zeros or letters for a volume."""
        return bool(self.volume and re.fullmatch(r"0+|[xX]+|V|N|yy", self.volume) and self.volume != "X")


class _Text:
    """Each field is taken out as it is read, so that no number is read twice."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.search(self.rest):
            self.rest = f"{self.rest[: found.start()]} | {self.rest[found.end() :]}"
        return found

    def value(self, pattern: re.Pattern[str]) -> str | None:
        found = self.take(pattern)
        return found[found.lastindex or 0] if found else None


def read_locator(printed: str) -> Locator:
    text = _Text(printed := printed.replace("( ", "("))
    article, issue = text.take(_ARTICLE), text.value(_BRACKETED_ISSUE)
    named, issue, year = text.value(_VOLUME), text.value(_ISSUE) or issue, text.value(_DATE)
    own_pages, pages = text.take(_ARTICLE_PAGES), text.take(_RANGE)
    year = year or text.value(_BARE_YEAR)
    bare = [each for each in _BARE.findall(text.rest) if each[0] != year or f"{year}:" in text.rest]
    volume = named
    if not named and bare and re.fullmatch(r"0+|x+|[1-9]\d{0,3}", bare[0][0]):
        volume, part = bare.pop(0)
        # In "44, 2 (2010) 267-309" the second number is an issue, and in "6:3" an article.
        second = re.search(rf"\b{volume}[,:/] ?(\d\d?)(?: \({year}|{'[,:]' if pages or article else '$^'})", printed)
        issue = issue or part or (second[1] if second else None)
        is_article = bare and (year or f"{volume}:" in printed or len(bare[0][0]) > 4)
        # A number alone, or beside a year, may be anything.
        if not (
            pages
            or article
            or is_article
            or (issue and (year or bare or "#" in printed))
            or f"{volume} ({year})" in printed
        ):
            volume = issue = None
    page_range = own_pages[0].replace(" ", "") if own_pages else _page_range(*pages.groups()) if pages else None
    return Locator(volume, issue, page_range, int(year) if year and is_past(int(year)) else None, bool(named))


def is_past(year: int) -> bool:
    """An issue may be dated a year ahead."""
    return year <= date.today().year + 1


def _page_range(letter: str, first: str, last: str) -> str | None:
    """The last page may be shortened, as in 2637-42."""
    last = first[: -len(last)] + last
    return f"{letter}{first}-{letter}{last}" if 0 <= int(last) - int(first) < 1000 and first[0] != "0" else None
