"""Open a folder's collection, and first bring into it all that the folder holds from an earlier release."""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.identity import citation_key
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList, read_inputs
from pase_crawler.collection.retry import Attempt, Effort
from pase_crawler.collection.store import MIGRATIONS, Collection
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import is_attached

logger = logging.getLogger(__name__)
_FIRST_WITH_LISTS = 3
_RESULT_FIELDS = {"id", "status", "copies"}
_DOCUMENT_FIELDS = {"site", "sha256", "file", "page", "block"}
_JOURNAL_ROWS = "SELECT recorded, citation, result, effort, stamps FROM results"


def open_collection(folder: Folder) -> Collection:
    collection = Collection(folder)
    try:
        if _version(collection) < len(MIGRATIONS):
            _migrate(collection)
    except BaseException:
        collection.close()
        raise
    return collection


def saved_lines(folder: Folder) -> list[dict[str, Any]]:
    """The results and harvested documents that name files. A folder is never migrated just to be read."""
    if folder.journal_path.exists():
        # One that is damaged, or on a disk that cannot be written to, leaves the result files to go by.
        with suppress(InputError), closing(Collection(folder)) as collection:
            if _version(collection) >= _FIRST_WITH_LISTS:
                return collection.saved_lines()
    return [line for path in folder.result_files() for line in _lines(path)]


def _version(collection: Collection) -> int:
    version: int = collection.run("PRAGMA user_version")[0][0]
    if version > len(MIGRATIONS):
        path = collection.folder.journal_path
        raise InputError(f"The journal {path} was written by a newer PaSE; upgrade, or choose another folder.")
    return version


def _migrate(collection: Collection) -> None:
    """It is one transaction, so that a crash leaves the earlier version whole."""
    collection.run("PRAGMA journal_mode = WAL")
    with collection.transaction():
        version = _version(collection)
        for statement in ";".join(MIGRATIONS[version:]).split(";"):
            collection.run(statement)
        if version < _FIRST_WITH_LISTS:
            _import_results(collection)
            _import_lists(collection)
        collection.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _import_results(collection: Collection) -> None:
    """The result files come first. They have finds that no journal has, and are all that a lost one leaves."""
    folder, finds = collection.folder, dict[object, tuple[str, Attempt]]()
    for path in folder.result_files():
        for line in _lines(path):
            if "site" in line:
                collection.put_harvested([line])
            elif line.get("file") and line.keys() >= {"title", "reason", "rejected"}:
                key = citation_key(_record_of(line))
                recorded = path.stat().st_mtime + len(finds) / 1e6
                finds[key, line["file"], line["status"]] = key, Attempt(line, Effort.stored(None, line), recorded)
    rows = collection.run(_JOURNAL_ROWS)
    for path in folder.path.glob("searches/*/journal.sqlite"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=0.5)) as journal:
            rows += journal.execute(_JOURNAL_ROWS)
    journalled = [
        (key, Attempt(json.loads(result), Effort(**json.loads(effort)), recorded, json.loads(stamps)))
        for recorded, key, result, effort, stamps in rows
    ]
    # Of several journals' results for one citation, the last one stands.
    journalled.sort(key=lambda pair: (is_attached(pair[1].result), bool(pair[1].result["copies"]), pair[1].recorded))
    for key, attempt in [*finds.values(), *journalled]:
        collection.put_record(key, _record_of(attempt.result), key)
        collection.put_attempt(key, attempt)
    collection.run("DROP TABLE results")


def _import_lists(collection: Collection) -> None:
    folder, lists = collection.folder, []
    for path in folder.path.glob("searches/*/search.json"):
        with suppress(OSError, ValueError, KeyError):
            search = json.loads(path.read_bytes())
            if sources := read_inputs(Folder(path.parent)):
                collection.put_list(listed := CitationList(search["id"], sources, is_search=True), search)
                lists.append((listed, path.with_name("results.jsonl")))
    for path in folder.path.glob(".input/*"):
        with suppress(OSError, InputError):
            listed = CitationList(path.name, (Input(path.name, path.read_bytes()),))
            collection.begin(listed, listed.parse().records)
            lists.append((listed, folder.results_path))
    for listed, path in lists:
        for result in _lines(path) if path.exists() else ():
            collection.answer(listed, result, None, None)


def _record_of(result: Any) -> Citation:
    return Citation.from_fields(result.get("cited") or {"title": result["title"]})


def _lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        # A crash may have cut the last line short.
        for number, text in enumerate((text for text in file if text.endswith(b"\n") and text.strip()), 1):
            with suppress(ValueError, AttributeError):
                if (line := json.loads(text)).keys() >= (_DOCUMENT_FIELDS if "site" in line else _RESULT_FIELDS):
                    yield line
                    continue
            logger.warning("Line %d of %s is not as PaSE wrote it, and is passed over.", number, path)
