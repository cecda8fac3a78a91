"""The results of long work, with the fields that an assistant needs."""

import json
from collections.abc import Mapping
from typing import Any

from pase_crawler.assistant.replies import Reply
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.model.citation import Citation
from pase_crawler.service.jobs import Job, Jobs
from pase_crawler.service.list_rows import ListRow
from pase_crawler.service.served_list import ServedList


def of_list(served: ServedList, database: Database) -> list[Reply]:
    return [_row(served.rows.row(record), served, database) for record in served.rows.bibliography.records]


def _row(row: ListRow, served: ServedList, database: Database) -> Reply:
    own = _picked(vars(row), "number id status title duplicate_of explanation link_to_open library_link")
    if not row.result:
        return own
    own |= {"reason": (row.result["reason"] or {}).get("code"), "retracted": row.result.get("retracted") or None}
    for copy in row.result["copies"][:1]:
        _, work = records.ids_of_file(database, copy["sha256"] or "") or (None, None)
        file = copy["file"] and served.library.location_of(copy["file"])
        own |= {"work": work, "file": file} | _picked(copy, "url version licence")
    return own


def of_job(jobs: Jobs, job: Job) -> list[Reply]:
    shown = _checked if job.command == "check" else _candidate
    return [{"number": number} | shown(json.loads(line)) for number, line in enumerate(jobs.printed(job), 1)]


def _checked(result: Mapping[str, Any]) -> Reply:
    works = {name: result[name] and _described(result[name]) for name in ("cited", "record", "corrections")}
    return _picked(result, "id status message differences") | works


def _candidate(candidate: Mapping[str, Any]) -> Reply:
    return _described(candidate) | _picked(candidate, "seeds cited_by cites times_cited")


def _described(fields: Mapping[str, Any]) -> Reply:
    work = Citation.from_fields(fields)
    own = _picked(fields, "title year venue volume issue pages doi arxiv_id")
    return own | {"authors": list(map(str, work.authors)), "retracted": work.is_retracted or None}


def _picked(fields: Mapping[str, Any], names: str) -> Reply:
    return {name: fields.get(name) for name in names.split()}
