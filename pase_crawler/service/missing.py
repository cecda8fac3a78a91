"""Search for the works that the library only knows from references, and tell how the last search for each ended."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pase_crawler.collection.inputs import Input
from pase_crawler.errors import InputError
from pase_crawler.library.model import Work
from pase_crawler.library.offers import FROM_REFERENCES
from pase_crawler.model.causes import Cause
from pase_crawler.model.result import code_of
from pase_crawler.model.similarity import squash
from pase_crawler.service.list_rows import RowStatus, plainly
from pase_crawler.service.lists import parsed
from pase_crawler.service.queue import unavailable
from pase_crawler.service.searches import Search, Searches

_FILE_NAME = "missing-works.jsonl"


@dataclass(frozen=True)
class LastTry:
    search: str | None
    date: str
    status: RowStatus
    explanation: str | None


def find_missing(searches: Searches, works: Sequence[Work]) -> Search:
    if not (wanted := [work for work in works if work.can_be_sought]):
        raise InputError("Tick the works to look for.")
    text = "".join(json.dumps({"id": _citation_id(work)} | work.citation.description()) + "\n" for work in wanted)
    name = "Missing works" if wanted[1:] else wanted[0].title or ""
    return searches.start([Input(_FILE_NAME, text.encode())], name=name)


def last_tries(searches: Searches, works: Sequence[Work], *, names_searches: bool) -> dict[int, LastTry]:
    """By the work's id. A search that was stopped before it came to the work is no try."""
    ids, tries = {_citation_id(work): work.id for work in works}, dict[str, LastTry]()
    known = {search.id: search for search in searches.all()}
    with unavailable():
        entries = searches.collection.entries_named(list(ids))
    for origin, citation_id, result, answered in entries:
        if origin in known and result and code_of(result) != Cause.INTERRUPTED:
            date = datetime.fromtimestamp(answered, UTC).isoformat(timespec="seconds")
            explanation = result["reason"] and plainly(result["reason"]["message"])
            tries[citation_id] = LastTry(origin, date, RowStatus(result["status"]), explanation)
    for search in (search for search in known.values() if not search.state.is_over):
        if (listed := searches.list_of(search.id)) and listed.sources[0].name == _FILE_NAME:
            for record in parsed(listed).records:
                if record.id not in tries or tries[record.id].search != search.id:
                    tries[record.id] = LastTry(search.id, search.created, RowStatus.WAITING, None)
    return {ids[key]: one if names_searches else replace(one, search=None) for key, one in tries.items() if key in ids}


def _citation_id(work: Work) -> str:
    """An id that stays the same when a rebuild changes the work's own."""
    parts = (squash(work.title or "") or work.doi or work.arxiv_id, [squash(name.family) for name in work.authors[:1]])
    return FROM_REFERENCES + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:10]
