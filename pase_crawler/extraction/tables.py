"""The tables: number, caption, page, box and cells."""

from typing import Any

from pase_crawler.extraction.floats.continued import whole_table
from pase_crawler.extraction.floats.labels import FloatKind
from pase_crawler.extraction.floats.survey import survey
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    found = survey(paper)
    return {"tables": [whole_table(table, found) for table in found.of_kind(FloatKind.TABLE)]}
