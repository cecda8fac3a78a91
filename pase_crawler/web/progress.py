"""How far a search has come, without any path of this machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.service.searches import Search, Searches


@dataclass(frozen=True)
class Progress(Search):
    """`results` are as in results.jsonl. Each has `work`, and as `file` a path on this server, once it is ingested."""

    results: tuple[dict[str, Any], ...] = ()


def progress(searches: Searches, search: Search, database: Database) -> Progress:
    results = (_served(result, database) for result in searches.results(search))
    return Progress(**vars(search), results=tuple(results))


def _served(result: Mapping[str, Any], database: Database) -> dict[str, Any]:
    copies = []
    for copy in result["copies"]:
        document, work = records.ids_of_file(database, copy["sha256"] or "") or (None, None)
        copies.append(copy | {"file": document and f"/documents/{document}", "work": work})
    best = copies[0] if copies else {}
    return {**result} | {"copies": copies, "file": best.get("file"), "work": best.get("work")}
