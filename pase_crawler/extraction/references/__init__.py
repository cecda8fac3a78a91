"""The works that a document cites: find its lists, split them into entries, and parse each."""

from typing import Any

from pase_crawler.extraction.header.title import end_of_previous_article
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.references.lists import find_entries
from pase_crawler.references.lists import parse_after
from pase_crawler.references.parser import ParsedReference


def extract(paper: Paper) -> dict[str, Any]:
    references, last = [], ParsedReference("")
    for entry in find_entries(paper.layout, end_of_previous_article(paper)):
        last = parse_after(entry.text, last)
        fields = last.as_dict()
        del fields["spans"]
        references.append({"label": entry.label, **fields, "page": entry.page + 1})
    return {"references": references}
