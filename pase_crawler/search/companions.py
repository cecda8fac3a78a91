"""Fetch and check the slides, posters and supplements that a search met. Nothing here changes the paper's result."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from pase_crawler.concurrency import in_background
from pase_crawler.matching.companion_verdict import THE_PAPER, as_document, judge_companion
from pase_crawler.matching.companions import KINDS, MOST_LISTED
from pase_crawler.matching.landing import landing_links
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import apply_rule
from pase_crawler.matching.verdict import OPENING_PAGES, Verdict
from pase_crawler.matching.walls import hints_at_paywall
from pase_crawler.model.causes import BARS_PROGRAMS, UNCHECKED, WORTH_ANOTHER_TRY, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, PLAUSIBLE
from pase_crawler.model.result import Companion, Result, Status, companions_of, reason, unfetched
from pase_crawler.model.tokens import without_tokens
from pase_crawler.model.urls import file_name, web_url
from pase_crawler.pdf.model import Document, OversizedError, UncheckableError, UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.search.documents import Body, File, open_file
from pase_crawler.search.findings import CompanionLink
from pase_crawler.search.interfaces import CLOCK, Clock, Problem, Web, Zip

logger = logging.getLogger(__name__)
_NEVER_KEPT = re.compile(r"(?i)\.(?:mp[34g]|mpeg|m4v|mov|avi|wmv|webm|mkv|wav|ppt|doc|xls|tar|tgz|tar\.gz|rar|7z)$")
_OTHER_TYPE = Problem(Cause.NOT_A_DOCUMENT, "it is not a PDF, PostScript, PPTX, DOCX, XLSX, OpenDocument or zip file")
_STOPPED = Problem(Cause.INTERRUPTED, "the crawl was stopped")
_LATE = Problem(Cause.TIMEOUT, "the paper's other files took too long (see PASE_CITATION_TIMEOUT)")


@dataclass(frozen=True)
class Download:
    body: Body
    format: str
    """The file name's extension."""
    sha256: str


class Companions:
    """One work's companions, by address: `entries` as results list them, and in `to_save` the files that passed."""

    def __init__(self, earlier: Sequence[Result], latest: Result | None, met: dict[str, CompanionLink]) -> None:
        """What is kept stays. Any other link that a new search has met is tried anew."""
        results = [*filter(None, [latest]), *earlier]
        copies = [copy for result in results for copy in result["copies"]]
        self._papers = {copy["sha256"] for copy in copies}
        rejections = (one for result in results for one in result["rejected"])
        self._strays = {one["url"] for one in rejections if one["cause"] in KINDS}
        self._met = {without_tokens(url): (url, link) for url, link in met.items()}
        known = [one for result in results for one in companions_of(result)]
        self.entries: dict[str, Companion] = {}
        for one in sorted(known, key=lambda one: not one["path"]):
            if len(self.entries) < MOST_LISTED and all(one["url"] != copy["url"] for copy in copies):
                self.entries.setdefault(one["url"], one)
        self.to_save: dict[str, Download] = {}
        self.saving = asyncio.Lock()
        """Each record of the work comes to the pipelines with these, and the first saves them."""

    @property
    def due(self) -> list[Companion]:
        return [one for one in self.entries.values() if _is_due(one) and web_url(one["url"])]

    async def fetch(self, citation: Citation, web: Web, workers: WorkerPool, seconds: float) -> None:
        """Fetch the due companions one at a time, within a time limit as long as the search's."""
        CLOCK.set(clock := Clock())
        for entry in self.due:
            url, link = self._met.get(entry["url"]) or (
                entry["url"],
                CompanionLink(Cause(entry["kind"]), entry["page"]),
            )
            check = _Check(citation, link, bool(link.page) or entry["url"] not in self._strays, self._papers, workers)
            try:
                verdict, file = await check.run(url, web) if clock.seconds <= seconds else (_verdict(_LATE), None)
            except Exception as error:
                logger.exception("The check of %s failed", entry["url"])
                verdict, file = Verdict(Cause.INTERNAL_ERROR, f"PaSE failed on it ({type(error).__name__})"), None
            self._settle(entry["url"], verdict, file)

    def stop(self, unfinished: Sequence[Companion]) -> None:
        """Say why those that were due, and have not changed since, have no file."""
        for entry in unfinished:
            if self.entries[entry["url"]] is entry:
                self._settle(entry["url"], _verdict(_STOPPED), None)

    def path_of(self, file: Download) -> str | None:
        """Two links may lead to one file."""
        return next((one["path"] for one in self.entries.values() if one["sha256"] == file.sha256), None)

    def note_saved(self, url: str, path: str) -> None:
        self.entries[url] = self.entries[url] | {"path": path, "sha256": self.to_save.pop(url).sha256}

    def note_unsaved(self, url: str, why: str) -> None:
        del self.to_save[url]
        self._settle(url, Verdict(Cause.SAVE_FAILED, f"it could not be saved ({why})"), None)

    def _settle(self, url: str, verdict: Verdict, file: Download | None) -> None:
        cause, old = verdict.cause, self.entries[url]
        entry = unfetched(old["kind"], url, old["page"]) | {"status": Status.FOUND.value, "reason": None}
        if cause and file:
            message = f"It is kept because the paper's page links it, but {verdict.detail}."
            entry |= {"status": Status.UNVERIFIED.value, "reason": reason(cause, message, url)}
        elif cause:
            status = Status.INCOMPLETE if cause in WORTH_ANOTHER_TRY else Status.NOT_FOUND
            entry |= {"status": status.value, "reason": reason(cause, f"It is not kept: {verdict.detail}.", url)}
        if file:
            self.to_save[url], entry["evidence"] = file, verdict.evidence
        self.entries[url] = without_tokens(entry)


def _is_due(entry: Companion) -> bool:
    code = entry["reason"]["code"] if entry["reason"] else ""
    return code == Cause.NOT_CHECKED or (entry["status"] == Status.INCOMPLETE and code not in BARS_PROGRAMS)


def _verdict(problem: Problem) -> Verdict:
    return Verdict(problem.cause, problem.detail)


@dataclass(frozen=True)
class _Check:
    citation: Citation
    link: CompanionLink
    is_linked: bool
    papers: Set[str | None]
    """The hashes of the paper's own copies."""
    workers: WorkerPool

    async def run(self, url: str, web: Web) -> tuple[Verdict, Download | None]:
        """The verdict, and the file if that is to be kept."""
        if not self.link.file and _NEVER_KEPT.search(file_name(url)):
            return _verdict(_OTHER_TYPE), None
        found = self.link.file or await _fetch(url, self.link.page, web)
        if not isinstance(found, Page):
            return await self._judge(found)
        if found.is_paywalled or await in_background(hints_at_paywall, found.text.raw):
            return Verdict(Cause.PAYWALL, "it asks for a login or a payment"), None
        # A viewer's page has the file behind one more link, but so has an error page its site's terms.
        for lead in (await in_background(landing_links, found))[:1]:
            if lead.score >= LIKELY and not isinstance(behind := await _fetch(lead.url, found.url, web), Page):
                verdict, file = await self._judge(behind)
                if not verdict.cause or verdict.cause in WORTH_ANOTHER_TRY:
                    return verdict, file
        return Verdict(Cause.NOT_A_DOCUMENT, "it is a web page, not a file"), None

    async def _judge(self, found: File | Problem) -> tuple[Verdict, Download | None]:
        if isinstance(found, File):
            if found.sha256 in self.papers:
                return THE_PAPER, None
            file, opening = Download(found.body, found.format.value, found.sha256), await open_file(found, self.workers)
        elif isinstance(found, Zip):
            file, opening = await asyncio.wrap_future(self.workers.run(lambda: _open_zip(found.body, self.workers)))
        else:
            return _verdict(_OTHER_TYPE if found.cause is Cause.NOT_A_DOCUMENT else found), None
        if isinstance(opening, UnreadableError):
            cause = Cause.CANNOT_OPEN if isinstance(opening, UncheckableError) else Cause.DAMAGED
            return Verdict(Cause.TOO_LARGE if isinstance(opening, OversizedError) else cause, str(opening)), None
        kind = self.link.kind
        verdict = await in_background(lambda: judge_companion(self.citation, kind, opening, is_linked=self.is_linked))
        return verdict, file if verdict.cause is None or verdict.cause in UNCHECKED else None


async def _fetch(url: str, page: str | None, web: Web) -> Page | File | Problem:
    """After the papers' own files. A site's rule leads from a sharing page, such as Dropbox's, to its file."""
    ruled = apply_rule(url)
    return (await web.fetch(ruled[0] if ruled and not ruled[1].needs_page_first else url, PLAUSIBLE, page))[1]


def _open_zip(body: Body, workers: WorkerPool) -> tuple[Download, Document | UnreadableError]:
    file = Download(body, "zip", hashlib.sha256(data := body.read()).hexdigest())
    try:
        ((extension, pages),) = workers.stream("pase_crawler.pdf.companion_files:read_zip_opening", data, OPENING_PAGES)
    except UnreadableError as error:
        # Its traceback would keep the file's bytes.
        return file, type(error)(*error.args)
    return replace(file, format=extension), as_document(pages, extension)
