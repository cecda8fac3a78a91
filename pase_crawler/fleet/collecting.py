"""Bring a run's results from Redis into a folder's collection, as a local run would have left them."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import group_repeats
from pase_crawler.collection.folder import Folder, json_line, write_atomically
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt, standing_attempt
from pase_crawler.collection.store import Collection
from pase_crawler.crawl.tasks import checked_against_files
from pase_crawler.fleet.planning import ListedJobs
from pase_crawler.fleet.queue import JobQueue
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.result import Result, Status, code_of, for_record, reason
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.access import NO_ACCESS, Access
from pase_crawler.reporting.views import Views
from pase_crawler.search.documents import File, save_picture
from pase_crawler.search.findings import Outcome

_WAITING = reason(Cause.INTERRUPTED, "No worker has finished this search yet.")


@dataclass
class Collected:
    statuses: Counter[str] = field(default_factory=Counter)
    unanswered: int = 0
    new_papers: int | None = None
    views: Views | None = None


@dataclass(frozen=True)
class _Answered:
    record: Citation | BadRecord
    first: Citation | BadRecord
    """The first record of its work."""
    attempt: Attempt


def collect(queue: JobQueue, folder: Folder, access: Access = NO_ACCESS) -> Collected:
    collected, jobs = Collected(), sorted(queue.attempts(), key=lambda pair: pair[1].recorded)
    files = [(source, source.parse()) for source in queue.inputs()]
    listed_jobs = ListedJobs(jobs)
    answers = [answer for _, bibliography in files for answer in _answers(bibliography, listed_jobs)]
    pushed = [_Answered(task.citation, task.citation, attempt) for task, attempt in jobs if not task.is_listed]
    with closing(folder.lock()), closing(open_collection(folder)) as collection:
        if answers := answers + pushed:
            is_one_file = len(files) == 1 and not pushed
            source, bibliography = files[0] if is_one_file else _as_one_file(answers)
            views = collected.views = Views(
                collection, listed := CitationList(queue.key(source.name), (source,)), access
            )
            views.start(bibliography)
            results = asyncio.run(_take_in(collection, listed, bibliography, answers))
            views.rewrite()
            collected.statuses.update(result["status"] for result in results)
            collected.unanswered = sum(code_of(result) == Cause.INTERRUPTED for result in results)
            views.publish(bibliography, {result["id"]: result for result in results})
            stems, in_order = Counter(Path(source.name).stem for source, _ in files), iter(results)
            for source, own in () if is_one_file else files:
                name = source.name.replace(".", "-") if stems[Path(source.name).stem] > 1 else source.name
                named = CitationList(queue.key(source.name), (replace(source, name=name),))
                by_id = {record.id: next(in_order) for record in own.records}
                views.write_back(source.name, named, own, by_id)
        collected.new_papers = _collect_harvest(queue, collection)
    return collected


def _answers(bibliography: Bibliography, jobs: ListedJobs) -> Iterator[_Answered]:
    """In the file's order."""
    answers: dict[str, _Answered] = {}
    for work in group_repeats(bibliography.records):
        if isinstance(work, BadRecord):
            answers[work.id] = _Answered(work, work, Attempt(Outcome.invalid(work).as_result()))
            continue
        waiting = Attempt(Outcome(work.citation, Status.INCOMPLETE, _WAITING).as_result())
        attempt = jobs.match(work.citation)[1] or waiting
        answers |= {record.id: _Answered(record, work.records[0], attempt) for record in work.records}
    return (answers[record.id] for record in bibliography.records)


def _as_one_file(answers: list[_Answered]) -> tuple[Input, Bibliography]:
    """Several files and single jobs are reported together, as one list with ids of its own."""
    records = (
        asdict(record) if isinstance(record, Citation) else {"id": record.id, "title": record.title or "?"}
        for record in (answer.record for answer in answers)
    )
    source = Input("queue.jsonl", "".join(f"{json.dumps(record)}\n" for record in records).encode())
    return source, source.parse()


async def _take_in(
    collection: Collection, listed: CitationList, bibliography: Bibliography, answers: list[_Answered]
) -> list[Result]:
    """What the folder knows already, such as an attached copy, is weighed against what the workers found."""
    folder, results, new_ids = collection.folder, [], {}
    with closing(WorkerPool(1, 60)) as workers:
        for answer, renamed in zip(answers, bibliography.records, strict=True):
            new_ids[id(answer.record)], theirs, standing = renamed.id, answer.attempt, None
            result: Result = theirs.result | {"id": renamed.id}
            if isinstance(record := answer.record, Citation):
                ours = collection.standing(listed, renamed.id)
                adds_nothing = ours and ours.result["copies"] == result["copies"]
                ours = None if adds_nothing else await checked_against_files(ours, record, folder, workers)
                standing = standing_attempt(
                    *((theirs, ours) if ours and ours.recorded > theirs.recorded else (ours, theirs))
                )
                same_as = None if record is answer.first else new_ids[id(answer.first)]
                result = for_record(standing.result, replace(record, id=renamed.id), same_as)
            collection.answer(listed, result, theirs, standing)
            results.append(result)
            if (place := result["file"]) and not folder.picture_path(result["copies"][0]["sha256"] or "").exists():
                with suppress(OSError):
                    if file := File.read(Path(folder.location_of(place))):
                        await save_picture(file, workers, folder)
    return results


def _collect_harvest(queue: JobQueue, collection: Collection) -> int | None:
    """The papers that this folder has not been told of. None if nothing was ever harvested."""
    name, folder = f"collected {queue.key('harvested')}", collection.folder
    mark = collection.note(name) or {"count": 0, "last": None}
    documents = queue.harvested(max(mark["count"] - 1, 0))
    if mark["count"]:
        # If Redis was emptied since, its list starts anew.
        is_same_list = documents[:1] == [mark["last"]]
        documents, mark["count"] = (documents[1:], mark["count"]) if is_same_list else (queue.harvested(0), 0)
    if not documents and not mark["count"]:
        return None
    lines = b"".join(map(json_line, documents))
    # A run that was killed before its commit has written these already.
    if not (folder.harvest_path.is_file() and folder.harvest_path.read_bytes() == lines):
        folder.start_anew(folder.harvest_path)
        write_atomically(folder.harvest_path, lines)
    with collection.transaction():
        collection.put_harvested(documents)
        collection.put_note(name, {"count": mark["count"] + len(documents), "last": [mark["last"], *documents][-1]})
    return len(documents)
