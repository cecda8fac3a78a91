"""Bring a run's results from Redis into a folder, as a local run would have left them."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pase_crawler.citations.reader import Bibliography, parse_bibliography
from pase_crawler.citations.repeats import group_repeats
from pase_crawler.crawl.documents import save_first_page
from pase_crawler.crawl.memory import is_attached
from pase_crawler.crawl.outcome import Outcome, Reason, Status
from pase_crawler.fleet.queue import JobQueue
from pase_crawler.fleet.tasks import CitationTask, parse_task
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder, Result, replacing, result_line
from pase_crawler.reporting.inputs import Input
from pase_crawler.reporting.journal import Journal, citation_key
from pase_crawler.reporting.publish import Published, publish, write_back

_WAITING = Reason(Cause.INTERRUPTED, "No worker has finished this search yet.")
_Answered = list[tuple[Citation | BadRecord, Result]]


@dataclass
class Collected:
    statuses: Counter[str] = field(default_factory=Counter)
    new_papers: int | None = None
    published: Published = field(default_factory=Published)


def collect(queue: JobQueue, folder: Folder, workers: WorkerPool) -> Collected:
    collected, entries = Collected(), dict(queue.entries())
    with closing(Journal(folder.journal_path)) as journal:
        files = [(source, parse_bibliography(source.data, source.name)) for source in queue.inputs()]
        claimed: set[str] = set()
        answers = [list(_answers(bibliography, entries, claimed, journal)) for _, bibliography in files]
        pushed = list(_pushed(entries, claimed, journal))
        if files or pushed:
            everything = [answer for each in (*answers, pushed) for answer in each]
            is_one_file = len(files) == 1 and not pushed
            source, bibliography = files[0] if is_one_file else _as_one_file(everything)
            results = _renamed(everything, bibliography)
            _write(folder, source, results, workers)
            collected.statuses.update(result["status"] for result in results)
            collected.published = publish(folder, source, bibliography)
            if not is_one_file:
                collected.published.paths |= _write_each_back(folder, files, answers)
        collected.new_papers = _collect_harvest(queue, folder, journal)
    return collected


def _write_each_back(
    folder: Folder, files: list[tuple[Input, Bibliography]], answers: list[_Answered]
) -> dict[str, Path]:
    stems, written = Counter(Path(source.name).stem for source, _ in files), {}
    for (source, bibliography), answered in zip(files, answers, strict=True):
        named = Input(source.name.replace(".", "-"), source.data) if stems[Path(source.name).stem] > 1 else source
        written[source.name] = write_back(
            folder, named, bibliography, {record.id: result for record, result in answered}
        )
    return written


def _answers(
    bibliography: Bibliography, entries: dict[str, Any], claimed: set[str], journal: Journal
) -> Iterator[tuple[Citation | BadRecord, Result]]:
    """In the file's order. A copy that was attached in this folder stands."""
    results: dict[str, Result] = {}
    for work in group_repeats(bibliography.records):
        if isinstance(work, BadRecord):
            results[work.id] = Outcome.invalid(work).as_result()
            continue
        claimed.add(key := citation_key(work.citation))
        found = (
            entries[key]["result"]
            if key in entries
            else Outcome(work.citation, Status.INCOMPLETE, _WAITING).as_result()
        )
        for record in work.records:
            own: Result = {"id": record.id, "same_as": None if record is work.records[0] else work.citation.id}
            own["cited"] = record.description()
            results[record.id] = (_attached(record, journal) or found | {"title": record.title or found["title"]}) | own
    return ((record, results[record.id]) for record in bibliography.records)


def _pushed(
    entries: dict[str, Any], claimed: set[str], journal: Journal
) -> Iterator[tuple[Citation | BadRecord, Result]]:
    """The results of jobs that came from no file."""
    for key, entry in sorted(entries.items(), key=lambda pair: pair[1]["recorded"]):
        if (
            key not in claimed
            and isinstance(task := parse_task(entry["job"].encode()), CitationTask)
            and not task.is_listed
        ):
            yield task.record, _attached(task.record, journal) or entry["result"]


def _attached(record: Citation | BadRecord, journal: Journal) -> Result | None:
    known = journal.get(record) if isinstance(record, Citation) else None
    return known.result if known and is_attached(known.result) else None


def _as_one_file(answers: _Answered) -> tuple[Input, Bibliography]:
    """Several files and single jobs are reported together, as one list with ids of its own."""
    records = (
        asdict(record) if isinstance(record, Citation) else {"id": record.id, "title": record.title or "?"}
        for record, _ in answers
    )
    source = Input("queue.jsonl", "".join(f"{json.dumps(record)}\n" for record in records).encode())
    return source, parse_bibliography(source.data, source.name)


def _renamed(answers: _Answered, bibliography: Bibliography) -> list[Result]:
    results, new_ids = [], {}
    for (old, result), record in zip(answers, bibliography.records, strict=True):
        new_ids[old.id] = record.id
        results.append(result | {"id": record.id, "same_as": new_ids.get(result["same_as"])})
    return results


def _write(folder: Folder, source: Input, results: list[Result], workers: WorkerPool) -> None:
    folder.begin_run(source)
    folder.replace_results(results)
    for copy in (result["copies"][0] for result in results if result["file"] and "://" not in result["file"]):
        if not folder.picture_path(copy["sha256"]).exists():
            with suppress(UnreadableError, OSError):
                save_first_page(
                    workers, Path(folder.location_of(copy["file"])).read_bytes(), copy["sha256"], folder
                ).result()


def _collect_harvest(queue: JobQueue, folder: Folder, journal: Journal) -> int | None:
    """The papers that this folder has not been told of. None if nothing was ever harvested."""
    name = f"collected {queue.key('harvested')}"
    mark = json.loads(journal.note(name) or '{"count": 0, "last": null}')
    documents = queue.harvested(max(mark["count"] - 1, 0))
    if mark["count"]:
        # If Redis was emptied since, its list starts anew.
        is_same_list = documents[:1] == [mark["last"]]
        documents, mark["count"] = (documents[1:], mark["count"]) if is_same_list else (queue.harvested(0), 0)
    if not documents and not mark["count"]:
        return None
    folder.set_aside(folder.harvest_path)
    with replacing(folder.harvest_path) as file:
        file.writelines(map(result_line, documents))
    journal.put_note(
        name, json.dumps({"count": mark["count"] + len(documents), "last": [mark["last"], *documents][-1]})
    )
    return len(documents)
