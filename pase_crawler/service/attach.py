"""Check a copy that the user found, and record it among a folder's results."""

import asyncio
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rapidfuzz import process
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from pase_crawler.citations.reader import Bibliography
from pase_crawler.collection.folder import Folder
from pase_crawler.collection.opening import open_collection
from pase_crawler.collection.retry import Attempt
from pase_crawler.configuration import number, text
from pase_crawler.crawl.stores import Store
from pase_crawler.errors import InputError
from pase_crawler.locating import locate
from pase_crawler.matching.evidence import Route
from pase_crawler.model.causes import UNCHECKED
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import CERTAIN, Lead
from pase_crawler.model.result import ATTACHED, Result, Status
from pase_crawler.model.urls import web_url
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.views import Views
from pase_crawler.search.documents import File, open_file, save_picture, verdict_on
from pase_crawler.search.findings import Find, Outcome, ending_by_hand
from pase_crawler.search.frontier import Origin, Visit


class TurnedDownError(Exception):
    """The copy was not recorded. The message says why."""


def attach_copy(key: str, place: str, settings: Settings, *, force: bool) -> tuple[Result, list[str]]:
    """The citation's new result, and any problems in writing the reports."""
    folder = Folder(Path(text(settings, "PASE_DIR")).expanduser().absolute())
    no_results = InputError(
        f"There are no results in {folder.path}; run `pase find` first, or name its folder with --dir."
    )
    if not folder.results_path.exists():
        raise no_results
    with closing(folder.lock()), closing(open_collection(folder)) as collection:
        if not (listed := collection.find_list()):
            raise no_results
        views, bibliography = Views(collection, listed), listed.source.parse()
        records = _records_of_work(key, bibliography, results := views.results())
        citation = replace(records[0], title=records[0].title or results[key]["title"] or "")
        file = _download(place, citation, settings) if "://" in place else _read(Path(place).expanduser())
        try:
            new = asyncio.run(_check_and_save(citation, file, results[key], settings, force=force))
            with collection.transaction():
                for record in records:
                    attempt = Attempt(_with_copy(results[record.id], new))
                    collection.answer(listed, attempt.result, attempt, attempt)
            views.rewrite()
        except OSError as error:
            raise InputError(f"The copy could not be recorded: {error}.") from None
        views.publish(bibliography, results := views.results())
        return results[key], views.problems


def _records_of_work(key: str, bibliography: Bibliography, results: dict[str, Result]) -> list[Citation]:
    """The record with this id, and then its repeats."""
    records = {record.id: record for record in bibliography.records}
    if key not in records:
        nearest = process.extractOne(key, list(records), score_cutoff=70)
        hint = (
            f"Is it {nearest[0]!r}?" if nearest else "If it is in an earlier run's file, run `pase find` on that again."
        )
        raise InputError(f"There is no citation {key!r}. {hint}")
    if not results.keys() >= records.keys():
        raise InputError("The last run in this folder did not end; run the same command again first.")
    if not isinstance(records[key], Citation):
        raise InputError(f"The record {key!r} is invalid; mend it, and run the search again.")
    first = results[key]["same_as"] or key
    repeats = (other for other, result in results.items() if other != key and first in (other, result["same_as"]))
    return [record for other in (key, *repeats) if isinstance(record := records.get(other), Citation)]


def _read(path: Path, url: str = "") -> File:
    try:
        if file := File.read(path, url):
            return file
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise TurnedDownError(f"{path} is not a PDF or PostScript file.")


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


async def _check_and_save(citation: Citation, file: File, old: Result, settings: Settings, *, force: bool) -> Result:
    store = Store(settings)
    with closing(WorkerPool(1, number(settings, "PASE_PDF_TIMEOUT", least=0.1))) as workers:
        verdict = await verdict_on(citation, await open_file(file, workers, with_picture=True), Route.LINKED)
        if verdict.cause and verdict.cause not in UNCHECKED and not force:
            raise TurnedDownError(f"That is not the paper: {verdict.detail}. --force records it as unverified.")
        if verdict.cause and old["status"] == Status.FOUND:
            raise TurnedDownError(f"{citation.id} already has a verified copy, and this one could not be verified.")
        await save_picture(file, workers, store.folder)
    visit = Visit(Lead(file.url, CERTAIN, True, "given by the user"), Origin(ATTACHED))
    named = replace(citation, title=citation.title or str(verdict.evidence.get("title", "")))
    outcome = Outcome(named, *ending_by_hand(verdict), [Find(file.url, visit, file, verdict.evidence)])
    await store.save_finds(outcome)
    return outcome.as_result()


def _with_copy(old: Result, new: Result) -> Result:
    """Earlier copies stay, behind the new one, unless they are less well proven."""
    earlier = old["copies"] if old["status"] == new["status"] else []
    copies = new["copies"] + [copy for copy in earlier if copy["sha256"] != new["copies"][0]["sha256"]]
    ending: Result = old | {"status": new["status"], "reason": new["reason"], "title": old["title"] or new["title"]}
    return ending | {"url": new["url"], "file": new["file"], "copies": copies}
