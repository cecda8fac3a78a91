"""Check a copy that the user found, and record it among a folder's results."""

import asyncio
import hashlib
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from rapidfuzz import process
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from pase_crawler.citations.reader import Bibliography, parse_bibliography
from pase_crawler.configuration import number, text
from pase_crawler.crawl.documents import read_opening, save_first_page, verdict_on_error
from pase_crawler.crawl.frontier import ATTACHED, Origin, Visit
from pase_crawler.crawl.outcome import Copy, Outcome, Reason, Status
from pase_crawler.crawl.resources import File
from pase_crawler.crawl.stores import Store, save_copies
from pase_crawler.errors import InputError
from pase_crawler.locating import locate
from pase_crawler.matching.verdict import Verdict, judge
from pase_crawler.model.causes import UNCHECKED, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import CERTAIN, Lead
from pase_crawler.model.urls import web_url
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder, Result
from pase_crawler.reporting.journal import Effort, Entry, Journal
from pase_crawler.reporting.publish import publish


class TurnedDownError(Exception):
    """The copy was not recorded. The message says why."""


def attach_copy(key: str, place: str, settings: Settings, *, force: bool) -> tuple[Result, list[str]]:
    """The citation's new result, and any problems in writing the reports."""
    folder = Folder(Path(text(settings, "PASE_DIR")).expanduser().absolute())
    source = folder.kept_input()
    with closing(Journal(folder.journal_path)) as journal:
        bibliography, results = parse_bibliography(source.data, source.name), folder.results()
        records = _records_of_work(key, bibliography, results)
        citation = replace(records[0], title=records[0].title or results[key]["title"] or "")
        file = _download(place, citation, settings) if "://" in place else _read(Path(place).expanduser())
        outcome = _checked(citation, file, folder, settings, force=force)
        if outcome.status is not Status.FOUND and results[key]["status"] == Status.FOUND:
            raise TurnedDownError(f"{key} already has a verified copy, and this one could not be verified.")
        try:
            asyncio.run(save_copies(outcome, Store(settings, folder.path)))
            for record in records:
                results[record.id] |= _with_copy(results[record.id], outcome.as_result())
                journal.put(record, Entry(time.time(), results[record.id], Effort(), {}))
            folder.replace_results(results.values())
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The copy could not be recorded: {error}.") from None
        return results[key], publish(folder, source, bibliography).problems


def _records_of_work(key: str, bibliography: Bibliography, results: dict[str, Result]) -> list[Citation]:
    """The record with this id, and then its repeats."""
    records = {record.id: record for record in bibliography.records}
    if key not in records:
        nearest = process.extractOne(key, list(records), score_cutoff=70)
        hint = (
            f"Is it {nearest[0]!r}?" if nearest else "If it is in an earlier run's file, run `pase find` on that again."
        )
        raise InputError(f"There is no citation {key!r}. {hint}")
    if len(results) < len(records):
        raise InputError("The last run in this folder did not end; run the same command again first.")
    if not isinstance(records[key], Citation):
        raise InputError(f"The record {key!r} is invalid; mend it, and run the search again.")
    first = results[key]["same_as"] or key
    repeats = (other for other, result in results.items() if other != key and first in (other, result["same_as"]))
    return [record for other in (key, *repeats) if isinstance(record := records.get(other), Citation)]


def _read(path: Path, url: str = "") -> File:
    try:
        body = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if not (file_format := detect_format(body)):
        raise TurnedDownError(f"{path} is not a PDF or PostScript file.")
    return File(url, body, file_format, hashlib.sha256(body).hexdigest(), datetime.now(UTC))


def _download(url: str, citation: Citation, settings: Settings) -> File:
    """The crawl fetches it, so that its rules hold and a landing page leads on to its file."""
    if not web_url(url):
        raise InputError(f"{url!r} is not an http or https address.")
    given = {name: settings[name] for name in settings if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]}
    narrow = {"PASE_SOURCES": "none", "PASE_PAGE_BUDGET": 1, "FILES_STORE": ""}
    record = f"NUM: 1\nTITLE: {' '.join(citation.title.split())}\nURL: {web_url(url)}\n"
    with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
        (result,) = locate(record, folder=scratch, settings=given | narrow)
        if not result["file"] and result["status"] == Status.NOT_FOUND:
            # The likeliest file is still wanted, to say what is wrong with it or to force it.
            (result,) = locate(record, folder=scratch, verify=False, retry="all", settings=given | narrow)
        if not result["file"]:
            raise TurnedDownError(f"{result['reason']['message']} Download the file yourself, and attach that.")
        return _read(Path(result["file"]), result["url"])


def _checked(citation: Citation, file: File, folder: Folder, settings: Settings, *, force: bool) -> Outcome:
    with closing(WorkerPool(1, number(settings, "PASE_PDF_TIMEOUT", least=0.1))) as workers:
        try:
            verdict = judge(citation, read_opening(workers, file, with_picture=False).result())
        except UnreadableError as error:
            verdict = verdict_on_error(error)
        if verdict.cause and verdict.cause not in UNCHECKED and not force:
            raise TurnedDownError(f"That is not the paper: {verdict.detail}. --force records it as unverified.")
        with suppress(UnreadableError, OSError):
            save_first_page(workers, file.body, file.sha256, folder).result()
    copy = Copy(
        file.url, Visit(Lead(file.url, CERTAIN, True, "given by the user"), Origin(ATTACHED)), file, verdict.evidence
    )
    named = replace(citation, title=citation.title or str(verdict.evidence.get("title", "")))
    return Outcome(named, Status.UNVERIFIED if verdict.cause else Status.FOUND, _reason(verdict), [copy])


def _reason(verdict: Verdict) -> Reason | None:
    if verdict.cause is None:
        return None
    code = verdict.cause if verdict.cause in UNCHECKED else Cause.NOT_CHECKED
    return Reason(code, f"The file was attached by hand, and is not verified: {verdict.detail}.")


def _with_copy(old: Result, new: Result) -> Result:
    """Earlier copies stay, behind the new one, unless they are less well proven."""
    earlier = old["copies"] if old["status"] == new["status"] else []
    copies = new["copies"] + [copy for copy in earlier if copy["sha256"] != new["copies"][0]["sha256"]]
    return {name: new[name] for name in ("status", "url", "file", "reason")} | {
        "title": old["title"] or new["title"],
        "copies": copies,
    }
