"""How far a search has come, without any path of this machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.service.searches import Search
from pase_crawler.service.served_list import ServedList

_Result = TypeVar("_Result", bound=Mapping[str, Any])


@dataclass(frozen=True)
class Progress(Search):
    """`results` are as in results.jsonl. Each has `work`, and as `file` a path on this server, once it is ingested."""

    results: tuple[dict[str, Any], ...] = ()


def progress(served: ServedList, database: Database) -> Progress:
    search = served.search
    results = (with_addresses(search.id, result) for result in served.results)
    return Progress(**vars(search), results=tuple(_served(result, database) for result in results))


def with_addresses(key: str, result: _Result, base: str = "/") -> _Result:
    """Each file is named by its address in that list, which it has whether or not the library holds it."""
    files = f"{base}api/locate/{key}/files/"
    copies = [copy | {"file": copy["file"] and files + copy["sha256"]} for copy in result["copies"]]
    kept = (one | {"path": files + one["sha256"]} if one.get("path") else one for one in result.get("companions") or ())
    addresses = {"copies": copies, "file": copies[0]["file"] if copies else None, "companions": list(kept)}
    return cast(_Result, {**result, **addresses})


def _served(result: Mapping[str, Any], database: Database) -> dict[str, Any]:
    copies = []
    for copy in result["copies"]:
        document, work = records.ids_of_file(database, copy["sha256"] or "") or (None, None)
        copies.append(copy | {"file": document and f"/documents/{document}", "work": work})
    best = copies[0] if copies else {}
    return {**result, "copies": copies, "file": best.get("file"), "work": best.get("work")}
