"""What the formats that can be corrected in place share."""

import re

from pase_crawler.citations.formats.common.entries import one_line
from pase_crawler.model.citation import Citation, with_plain_hyphens
from pase_crawler.model.identifiers import doi_url, parse_doi


def new_values(correction: Citation) -> dict[str, str]:
    """The fields to change, but for the authors."""
    names = ("title", "year", "venue", "volume", "issue", "pages", "doi")
    values = {name: one_line(str(value)) for name in names if (value := getattr(correction, name))}
    return values | ({"pages": with_plain_hyphens(values["pages"])} if "pages" in values else {})


def first_and_last(pages: str) -> tuple[str, str]:
    first, last = pages.split("-") if pages.count("-") == 1 else (pages, "")
    return first, last


def with_year(date: str, year: str) -> str:
    """A whole date keeps its month and day."""
    changed, count = re.subn(r"\d{4}", year, date, count=1)
    return changed if count else year


def corrected_link(link: str, correction: Citation) -> str | None:
    """The address to put for one that leads to a wrong DOI."""
    is_wrong = correction.doi and parse_doi(link) not in (None, correction.doi)
    return doi_url(correction.doi or "") if is_wrong else None
