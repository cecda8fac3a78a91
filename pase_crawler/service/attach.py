"""What a person decides about one work of a list: a copy that they found, or whether an unverified one is right."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, Settings

from pase_crawler.citations.repeats import CitedWork
from pase_crawler.collection.retry import Attempt, Effort
from pase_crawler.configuration import number
from pase_crawler.crawl.stores import Store
from pase_crawler.errors import InputError
from pase_crawler.locating import locate
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.verdict import Verdict
from pase_crawler.model.causes import UNCHECKED, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import CERTAIN, Lead
from pase_crawler.model.result import ATTACHED, Copy, Result, Status, is_attached, reason
from pase_crawler.model.urls import web_url
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.search.documents import File, open_file, save_picture, verdict_on
from pase_crawler.search.findings import Find, Outcome, ending_by_hand
from pase_crawler.search.frontier import Origin, Visit
from pase_crawler.service.lists import OpenList


class TurnedDownError(Exception):
    """The copy was not recorded. The message says why."""


class OtherPaperError(TurnedDownError):
    """The file is another paper. The user may still force it."""


def attach(
    opened: OpenList, wanted: str, copy: Path | str | File, settings: Settings, *, force: bool = False
) -> Result:
    """Check a file, or what an address leads to, and record it. `wanted` is an id, a DOI or a title."""
    work, old = opened.work(wanted)
    citation = to_check_against(work, old)

    async def check_and_record(file: File) -> Result:
        with closing(pdf_workers(settings, 1)) as workers:
            verdict = await verdict_on(citation, await open_file(file, workers, with_picture=True), Route.LINKED)
            if verdict.cause and verdict.cause not in UNCHECKED and not force:
                raise OtherPaperError(f"That is not the paper: {verdict.detail}.")
            if verdict.cause and old["status"] == Status.FOUND:
                raise TurnedDownError(f"{citation.id} already has a verified copy, and this one could not be verified.")
            return await record_copy(opened, work, citation, file, verdict, Store(settings), workers)

    if isinstance(copy, str):
        copy = _download(copy, citation, settings)
    return asyncio.run(check_and_record(read_file(copy) if isinstance(copy, Path) else copy))


def accept(opened: OpenList, wanted: str, settings: Settings) -> Result:
    """The user has looked at the unverified file, and it is the paper."""
    work, old = opened.work(wanted)
    if opened.resume_change() == (action := f"accept {work.citation.id}") and old["status"] == Status.FOUND:
        return old
    copy = _unverified_copy(old)
    if not copy["file"] or "://" in copy["file"]:
        raise InputError(f"The folder has no file for {old['id']}; download it, and attach it.")
    file = read_file(Path(opened.collection.folder.location_of(copy["file"])))
    outcome = Outcome(to_check_against(work, old), Status.FOUND, None, [Find("", _by_hand(file), file)])
    asyncio.run(_save(Store(settings), outcome))
    copy = copy | {"file": outcome.finds[0].saved_as, "sha256": file.sha256}
    copy |= {"trail": copy["trail"] | {"source": ATTACHED}, "evidence": copy["evidence"] | {"accepted": True}}
    return _record(opened, work, action, lambda result: _ending_with(result, [copy], Status.FOUND))


def reject(opened: OpenList, wanted: str) -> Result:
    """The unverified copy is not the paper, and later searches pass it over. Its file stays where it is."""
    work, old = opened.work(wanted)
    if opened.resume_change() == (action := f"reject {work.citation.id}") and _has_just_rejected(old):
        # The command is being run again, and must not reject the next copy too.
        return old
    copy = _unverified_copy(old)
    rejection = {"url": copy["url"] or "", "cause": Cause.REJECTED.value, "detail": "you rejected it"}
    rejection |= {"sha256": copy["sha256"] or ""}

    def without_copy(result: Result) -> Result:
        result = result | {"rejected": [*result["rejected"], rejection]}
        if others := old["copies"][1:]:
            why = reason(Cause.NOT_CHECKED, "Another file may be the paper, but is not verified.", others[0]["url"])
            return _ending_with(result, others, Status.UNVERIFIED) | {"reason": why}
        why = reason(Cause.REJECTED, "You rejected the only copy that was found.")
        return _ending_with(result, [], Status.NOT_FOUND) | {"reason": why}

    return _record(opened, work, action, without_copy)


def _has_just_rejected(result: Result) -> bool:
    return any(one["cause"] == Cause.REJECTED for one in result["rejected"][-1:])


def to_check_against(work: CitedWork, result: Result | None) -> Citation:
    """A record that is only an identifier gets the title that the search learnt."""
    return replace(work.citation, title=work.citation.title or (result and result["title"]) or "")


def pdf_workers(settings: Settings, count: int) -> WorkerPool:
    return WorkerPool(count, number(settings, "PASE_PDF_TIMEOUT", least=0.1))


def read_file(path: Path, url: str = "") -> File:
    try:
        if file := File.read(path, url):
            return file
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise TurnedDownError(f"{path.name} is not a PDF or PostScript file.")


async def record_copy(
    opened: OpenList, work: CitedWork, cited: Citation, file: File, verdict: Verdict, store: Store, workers: WorkerPool
) -> Result:
    """Earlier copies stay, behind the new one, unless they are less well proven."""
    await save_picture(file, workers, store.folder)
    named = replace(cited, title=cited.title or str(verdict.evidence.get("title", "")))
    outcome = Outcome(named, *ending_by_hand(verdict), [Find(file.url, _by_hand(file), file, verdict.evidence)])
    await _save(store, outcome)
    new = outcome.as_result()

    def with_copy(old: Result) -> Result:
        if is_attached(old) and all(old[name] == new[name] for name in ("status", "url", "file")):
            return old
        earlier = [copy for copy in old["copies"] if old["status"] == new["status"] and copy["sha256"] != file.sha256]
        ending = _ending_with(old, new["copies"] + earlier, outcome.status)
        return ending | {"reason": new["reason"], "title": old["title"] or new["title"]}

    return _record(opened, work, f"attach {work.citation.id}", with_copy)


def _by_hand(file: File) -> Visit:
    return Visit(Lead(file.url, CERTAIN, True, "given by the user"), Origin(ATTACHED))


async def _save(store: Store, outcome: Outcome) -> None:
    try:
        await store.save_finds(outcome)
    except OSError as error:
        raise InputError(f"The copy could not be recorded: {error.strerror or error}.") from None


def _unverified_copy(result: Result) -> Copy:
    if result["status"] != Status.UNVERIFIED:
        raise InputError(f"{result['id']} has no unverified copy; it is {result['status'].replace('_', ' ')}.")
    return result["copies"][0]


def _ending_with(result: Result, copies: list[Copy], status: Status) -> Result:
    url, file = (copies[0]["url"], copies[0]["file"]) if copies else (None, None)
    return result | {"status": status.value, "reason": None, "url": url, "file": file, "copies": copies}


def _record(opened: OpenList, work: CitedWork, action: str, change: Callable[[Result], Result]) -> Result:
    """Change the result of every record of the work, and return the first."""
    changed, collection, listed = [], opened.collection, opened.listed
    with collection.transaction():
        for old in filter(None, (collection.result(listed, record.id) for record in work.records)):
            earlier = collection.standing(listed, old["id"])
            collection.decide(listed, attempt := Attempt(change(old), earlier.effort if earlier else Effort()))
            changed.append(attempt.result)
        if not changed:
            raise InputError("A new run has just begun on this list; try again when it has searched for this citation.")
        opened.mark_changed(action)
    return changed[0]


def _download(url: str, citation: Citation, settings: Settings) -> File:
    """The crawl fetches it, so that its rules hold and a landing page leads on to its file."""
    if not web_url(url):
        raise InputError(f"{url!r} is not an http or https address.")
    given = {name: settings[name] for name in settings if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]}
    narrow = {"PASE_SOURCES": "none", "PASE_PAGE_BUDGET": 1, "FILES_STORE": "", "PASE_COMPANIONS": 0}
    record = f"NUM: 1\nTITLE: {' '.join(citation.title.split())}\nURL: {web_url(url)}\n"
    with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
        (result,) = locate(record, folder=scratch, settings=given | narrow)
        if not result["file"] and result["status"] == Status.NOT_FOUND:
            # The likeliest file is still wanted, to say what is wrong with it or to force it.
            (result,) = locate(record, folder=scratch, verify=False, retry="all", settings=given | narrow)
        if not result["file"]:
            raise TurnedDownError(f"{result['reason']['message']} Download the file yourself, and attach that.")
        return read_file(Path(result["file"]), result["url"])
