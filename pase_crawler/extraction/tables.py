"""The tables: number, caption, page, box and cells."""

from typing import Any

from pase_crawler.extraction.floats.continued import whole_table
from pase_crawler.extraction.floats.finding import find_floats
from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    found = find_floats(paper)
    return {"tables": [whole_table(table, found) for table in found.of_kind(FloatKind.TABLE)]}
