"""Write the records of any format as BibTeX."""

import re
from collections.abc import Sequence

from pase_crawler.citations.formats.common.addresses import first_url
from pase_crawler.citations.formats.common.entries import Details, Entry
from pase_crawler.citations.formats.tag_lines.ris import type_of
from pase_crawler.citations.formats.tex.bibtex import as_tex, as_tex_name, attachment, escaped_url
from pase_crawler.model.citation import Citation, Links
from pase_crawler.model.names import Name

# For RIS's type: BibTeX's, and its field for the venue.
_TYPES = {
    "JOUR": ("article", "journal"),
    "CONF": ("inproceedings", "booktitle"),
    "CPAPER": ("inproceedings", "booktitle"),
    "CHAP": ("incollection", "booktitle"),
    "BOOK": ("book", "series"),
    "THES": ("phdthesis", "school"),
    "RPRT": ("techreport", "institution"),
}


def write_bibtex(entries: Sequence[Entry], links: Sequence[Links | None]) -> bytes:
    """An id becomes the key, as far as BibTeX allows. A record that could not be read is left out."""
    texts, keys = [], set[str]()
    for (record, details), found in zip(entries, links, strict=True):
        if isinstance(record, Citation):
            key = re.sub(r"[^A-Za-z0-9_:./+-]+", "", record.id) or "work"
            if key.lower() in keys:
                key += f"-{len(keys)}"
            keys.add(key.lower())
            texts.append(_entry(key, record, details, found or Links("", None, None)))
    return "".join(texts).encode(errors="surrogateescape")


def _entry(key: str, record: Citation, details: Details, links: Links) -> str:
    kind, venue_field = _TYPES.get(type_of(record, details), ("misc", "howpublished"))
    url = first_url(details.links) or links.url or next(iter(record.urls), None)
    fields = {
        "title": record.title and f"{{{as_tex(record.title)}}}",
        "author": record.authors != tuple(details.editors) and _names(record.authors),
        "editor": _names(details.editors),
        "year": record.year,
        venue_field: as_tex(record.venue),
        "volume": as_tex(record.volume),
        "number": as_tex(record.issue),
        "pages": as_tex(record.pages).replace("-", "--"),
        "publisher": as_tex(details.publisher),
        "doi": record.doi and escaped_url(record.doi),
        "eprint": record.arxiv_id and escaped_url(record.arxiv_id),
        "archiveprefix": record.arxiv_id and "arXiv",
        "pmid": record.pmid,
        "pmcid": record.pmcid,
        "abstract": as_tex(record.abstract),
        "keywords": as_tex(", ".join(filter(None, details.keywords))),
        "url": url and escaped_url(url),
        "file": links.file and attachment(links.file),
    }
    lines = "".join(f",\n  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@{kind}{{{key}{lines}\n}}\n\n"


def _names(names: Sequence[Name]) -> str:
    return " and ".join(map(as_tex_name, names))
