"""The works that a document cites: find its lists, split them into entries, and parse each."""

import re
from dataclasses import replace
from typing import Any

from pase_crawler.citations.reference_parser import Reference, parse_reference
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.references.lists import find_entries
from pase_crawler.extraction.references.wording import SAME_AUTHORS

# The model knows nothing of a list that starts without authors, so it is shown a name in their place.
_STAND_IN = "Smith, J."


def extract(paper: Paper) -> dict[str, Any]:
    references, last = [], Reference("")
    for entry in find_entries(paper.layout):
        last = _parse(entry.text, last)
        fields = last.as_dict()
        del fields["spans"]
        references.append({"label": entry.label, **fields, "page": entry.page + 1})
    return {"references": references}


def _parse(text: str, last: Reference) -> Reference:
    dash = SAME_AUTHORS.match(text)
    if not dash:
        return parse_reference(text)
    reference = parse_reference(_STAND_IN + re.sub(r"^\s*\.", "", text[dash.end() :]))
    return replace(reference, text=text, authors=(*(last.authors or last.editors), *reference.authors[1:]))
