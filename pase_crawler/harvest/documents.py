"""Look at a harvested document. `glance` runs in a worker process."""

from pathlib import Path
from typing import Any

from pase_crawler.extraction import header
from pase_crawler.extraction.front_matter import is_scan
from pase_crawler.extraction.kind import SCHOLARLY, classify
from pase_crawler.extraction.paper import Paper
from pase_crawler.matching.not_the_paper import has_supplement_label
from pase_crawler.matching.verdict import OPENING_PAGES
from pase_crawler.model.statements import stated_licence, stated_version
from pase_crawler.pdf.reader import open_pdf


def glance(data: bytes, after_ocr: bool) -> dict[str, Any] | list[int] | None:
    """The kind, title, authors, year, DOI, version and licence of a paper or thesis, and None for anything else.

    For a scan it returns the pages that need OCR, and is called again once they have a text layer.
    """
    with open_pdf(data) as pdf:
        document = pdf.read(OPENING_PAGES)
        if not after_ocr and is_scan(document):
            return document.pages_without_text
        if not any(page.has_text for page in document.pages) or (kind := classify(document).kind) not in SCHOLARLY:
            return None
        first = document.pages[0]
        if has_supplement_label(first):
            return None
        try:
            fields = header.extract(Paper(Path(), document, pdf))
        except Exception:
            # A header that cannot be read must not cost the paper.
            fields = {}
    return {
        "kind": str(kind),
        "title": fields.get("title"),
        "authors": fields.get("authors", []),
        "year": fields.get("year"),
        "doi": fields.get("doi"),
        # In running text the words may be about another work.
        "version": stated_version("\n".join(line.text for line in first.lines[:6] + first.lines[-6:])),
        "licence": stated_licence(first.text),
    }
