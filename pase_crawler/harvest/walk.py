"""Walk one site, best link first, and keep its new papers."""

import asyncio
import heapq
import time
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from scrapy import Request

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.job import Job
from pase_crawler.crawl.problems import Problem
from pase_crawler.crawl.resources import File, Redirect, barred, header, interpret
from pase_crawler.crawl.search import Tools
from pase_crawler.file_names import file_stem
from pase_crawler.harvest.history import DAY, Address, History, SiteVisit
from pase_crawler.harvest.scope import Blocklist, is_within, scope_of
from pase_crawler.matching.blocks import entry_text, find_blocks
from pase_crawler.matching.companions import companion_links, listed
from pase_crawler.matching.landing import is_about, landing_links
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import PASSING
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import CERTAIN, LIKELY, PROMISING
from pase_crawler.model.urls import host_of, names_document, url_key
from pase_crawler.pdf.model import UnreadableError

DOCUMENT_FORMAT = 1
MAX_DOCUMENTS = 5000
_MAX_REDIRECTS = 10
_BARE_PAGE_LETTERS = 300
_MAX_RENDERED_PAGES = 10
_TRUSTED_SECONDS = 180 * DAY
"""How long a document is taken to be unchanged, where its server gives no way to ask."""


@dataclass(order=True)
class _Step:
    rank: tuple[float, int]
    url: str = field(compare=False)
    depth: int = field(compare=False)
    is_document: bool = field(compare=False)
    page_url: str | None = field(compare=False)
    page: Page | None = field(compare=False)
    link: str = field(default="", compare=False)
    """The address as the page has it, by which the history knows it: a redirect's target may differ each time."""
    redirects: int = field(default=0, compare=False)


class SiteWalk:
    """`history` is brought up to date, and `documents` has the new papers."""

    def __init__(self, site: str, history: History, blocklist: Blocklist, job: Job, tools: Tools) -> None:
        self._site, self._history, self._blocklist, self._job, self._tools = site, history, blocklist, job, tools
        self._scopes, self._order = [scope_of(site)], count()
        self._waiting: list[_Step] = []
        self._met = {url_key(site)}
        self._left = {False: job.options.harvest_pages, True: MAX_DOCUMENTS}
        self._renders_left = _MAX_RENDERED_PAGES
        self._visit = SiteVisit(time.time(), 0, 0)
        self.documents: list[dict[str, Any]] = []

    async def run(self) -> None:
        self._waiting.append(_Step((-CERTAIN, -1), self._site, 0, names_document(self._site), None, None, self._site))
        while self._waiting:
            step = heapq.heappop(self._waiting)
            if self._left[step.is_document] > 0 and not self._blocklist.bars(step.url):
                self._left[step.is_document] -= not step.redirects
                await self._take(step)
        self.end()

    def end(self, problem: str | None = None) -> None:
        self._visit.new, self._visit.problem = len(self.documents), problem or self._visit.problem
        self._history.visits.append(self._visit)

    def _note(self, step: _Step, detail: str) -> None:
        self._visit.problem = self._visit.problem or (detail if step.page_url is None else f"{step.url}: {detail}")

    async def _take(self, step: _Step) -> None:
        known = self._history.addresses.get(step.link)
        found, address = await self._fetch(step, known)
        if found is None:
            self._follow(step, address, None)
        elif isinstance(found, Redirect):
            self._redirect(step, found.url)
        elif isinstance(found, Problem):
            if step.page_url is None or found.cause in PASSING:
                self._note(step, found.detail)
        elif isinstance(found, File):
            if await self._consider(found, step):
                address.sha256, self._history.addresses[step.link] = found.sha256, address
        elif self._is_own(step.url) or self._has_moved_on_host(step, step.url):
            await self._read(found, step, address)

    async def _fetch(
        self, step: _Step, known: Address | None
    ) -> tuple[Page | File | Redirect | Problem | None, Address]:
        """None stands for what is unchanged."""
        asked = {"If-None-Match": known.etag, "If-Modified-Since": known.modified} if known else {}
        conditions, now = {name: value for name, value in asked.items() if value}, time.time()
        if known and known.sha256 and not conditions and now - known.fetched < _TRUSTED_SECONDS:
            return None, known
        self._visit.requests += 1
        request = Request(step.url, headers=conditions, priority=round(-step.rank[0]))
        reply = barred(step.url) or await self._tools.transport.send(request)
        if isinstance(reply, Problem):
            return reply, Address(now)
        if known and reply.status == 304:
            return None, known
        return await in_background(interpret, reply), Address(
            now, header(reply, "ETag"), header(reply, "Last-Modified")
        )

    def _redirect(self, step: _Step, url: str) -> None:
        if step.page_url is None:
            # The site has moved.
            self._scopes.append(scope_of(url))
        is_new = url_key(url) not in self._met or url_key(url) == url_key(step.url) or step.page_url is None
        is_wanted = step.is_document or names_document(url) or self._is_own(url) or self._has_moved_on_host(step, url)
        self._met.add(url_key(url))
        if step.redirects >= _MAX_REDIRECTS:
            self._note(step, "it redirects without end")
        elif is_new and is_wanted:
            heapq.heappush(self._waiting, replace(step, url=url, redirects=step.redirects + 1))

    async def _read(self, page: Page, step: _Step, address: Address) -> None:
        if page.scripted and -step.rank[0] >= PROMISING and self._renders_left:
            self._renders_left -= 1
            if isinstance(rendered := await self._tools.renderer.render(page), Page):
                # Its list may change while the page itself does not.
                page, address = rendered, Address(address.fetched)
        if step.page_url is None and len(page.text.letters) < _BARE_PAGE_LETTERS:
            # A refresh or a frame on an empty page stands for a redirect.
            self._scopes += [scope_of(link.url) for link in page.links if link.embedded]
            address = Address(address.fetched)
        address.links = await in_background(self._links, page)
        if address.etag or address.modified:
            self._history.addresses[step.link] = address
        self._follow(step, address, page)

    def _links(self, page: Page) -> list[tuple[str, float, bool, int]]:
        offered = [
            (lead.url, float(LIKELY), True, 1) for lead in landing_links(page)[:2] if page.meta.get("citation_title")
        ]
        scored = self._tools.scorer.appeals(page)
        linked = [
            (link.url, LIKELY if link.is_document else score, link.is_document, hops) for link, score, hops in scored
        ]
        return offered + [link for link in linked if link[2] or self._is_own(link[0])]

    def _follow(self, step: _Step, address: Address, page: Page | None) -> None:
        limit = self._job.options.max_depth
        for url, score, is_document, hops in address.links:
            depth = step.depth + hops
            if url_key(url) not in self._met and (is_document or not 0 < limit < depth):
                self._met.add(url_key(url))
                rank = (-score if is_document else 4 * depth - score, next(self._order))
                heapq.heappush(
                    self._waiting, _Step(rank, url, depth, is_document, step.url, page if is_document else None, url)
                )

    def _is_own(self, url: str) -> bool:
        return any(is_within(url, scope) for scope in self._scopes)

    def _has_moved_on_host(self, step: _Step, url: str) -> bool:
        return self._is_own(step.link) and host_of(url) == host_of(step.link)

    async def _entry(self, step: _Step, title: str) -> dict[str, Any]:
        """An unchanged page was not downloaded, but may link a paper that an earlier harvest did not get."""
        page = step.page or (step.page_url and (await self._tools.fetcher.fetch(step.page_url, LIKELY))[1])
        if not isinstance(page, Page):
            return {"block": None, "companions": []}
        return await in_background(_describe_entry, page, title, step.link)

    async def _consider(self, file: File, step: _Step) -> bool:
        """Keep the file if it is a new paper. Returns whether it need not be looked at again."""
        if file.sha256 in self._history.kept:
            return True
        try:
            found = await asyncio.wrap_future(
                self._job.workers.submit("pase_crawler.harvest.documents:glance", file.body)
            )
        except UnreadableError as error:
            return error.code in ("damaged", "encrypted")
        if found is None:
            return True
        work = Citation.from_fields(found)
        entry = await self._entry(step, work.title)
        saved = await self._job.store.save(file_stem(work), file.format, file.body, file.sha256)
        self._history.kept.append(file.sha256)
        origin = {
            "site": self._site,
            "page": step.page_url,
            **entry,
            "date": file.fetched.isoformat(timespec="seconds"),
        }
        self.documents.append(
            {"url": file.url, "file": saved, "sha256": file.sha256, **found, **origin, "format": DOCUMENT_FORMAT}
        )
        return True


def _describe_entry(page: Page, title: str, link: str) -> dict[str, Any]:
    blocks, is_landing_page = (find_blocks(page, title), is_about(page, title)) if title else ([], False)
    companions = companion_links(page, blocks, title, is_landing_page=is_landing_page)
    return {"block": entry_text(page, title, link), "companions": listed(companions, besides=[link])}
