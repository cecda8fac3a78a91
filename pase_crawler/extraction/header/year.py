"""Find the year of a paper whose imprint gives none: that of its copyright, its stamp or its dateline."""

import re

from pase_crawler.extraction.front_matter import is_in_margin
from pase_crawler.extraction.header.imprint.locator import is_past
from pase_crawler.pdf.model import Document, Line, PdfPage

_YEAR = r"(?<![\d./–-])((?:19|20)\d\d)(?![\d–-]|\.\d)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DOWNLOAD_STAMP = re.compile(r"(?i)download|subscriber|accessed|retrieved|^on \d")
_CUE = re.compile(r"(?i)©|^# ?[a-z]|^c\W+\d{4}|copyright|received|accepted|published|proceedings of|appears in")
# The surest first.
_DATES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:journal|proceedings|transactions|conference|workshop|symposium|\bvol(?:ume)?\b).{{0,120}}?{_YEAR}",
        rf"\d+ ?\({_YEAR}\),? ?\d|\({_YEAR}\),? ?\d+[:,]|{_YEAR}[;,] ?\d+ ?[:(]",
        rf"(?:©|ⓒ|^# ?(?=[a-z])|copyright|\bc(?=\W+\d{{4}})|\(c\)).{{0,100}}?{_YEAR}",
        rf"(?:published|available online|publication date|date of publication).{{0,30}}?{_YEAR}",
        rf"arXiv:\S+ .{{0,30}}?{_YEAR}",
        rf"accepted.{{0,25}}?{_YEAR}",
        rf"^(?:[\w ]{{0,20}}: ?)?(?:\d\d?\w? )?{_MONTH} (?:\d\d?\w*,? )?{_YEAR}\W*$|^{_YEAR}$",
        rf"^(?:\d+ )?{_MONTH} {_YEAR}\b|(?-i:[A-Z]\w+),? {_MONTH} {_YEAR}(?: \d+)?$",
        rf"(?:received|submitted|revised).{{0,25}}?{_YEAR}",
    )
)


def find_year(document: Document, page: int) -> int | None:
    first = document.pages[page]
    dated = (line for line in first.lines if "19" in line.text or "20" in line.text)
    lines = [line.text for line in dated if _is_imprint(line, first, document.body_size)]
    years = (
        int(found[found.lastindex or 0]) for pattern in _DATES for line in lines if (found := pattern.search(line))
    )
    return next((year for year in years if is_past(year)), None)


def _is_imprint(line: Line, page: PdfPage, body_size: float) -> bool:
    """Whether the line may date the paper. Running text and footnotes give the years of other works."""
    is_dateline = len(line.text) < 45 and not line.text[0].islower() and not line.text.endswith(").")
    has_cue = line.size <= body_size and _CUE.search(line.text)
    return bool(is_in_margin(line, page) or is_dateline or has_cue) and not _DOWNLOAD_STAMP.search(line.text)
