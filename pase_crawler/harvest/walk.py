"""Walk one site, best link first, and keep its new papers."""

import asyncio
import heapq
import time
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import unquote

from scrapy import Request

from pase_crawler.collection.retry import DAY
from pase_crawler.concurrency import in_background
from pase_crawler.crawl.renderer import RenderingFetcher
from pase_crawler.crawl.replies import Reply, barred, interpret
from pase_crawler.crawl.stores import Store
from pase_crawler.crawl.tasks import Document
from pase_crawler.file_names import file_stem
from pase_crawler.harvest.history import Address, History, SiteVisit
from pase_crawler.harvest.scope import Blocklist, is_within, scope_of
from pase_crawler.matching.blocks import entry_text, find_blocks
from pase_crawler.matching.companions import companion_links, listed
from pase_crawler.matching.landing import is_about, landing_links
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import TRANSIENT, Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import parse_doi
from pase_crawler.model.leads import CERTAIN, LIKELY, PROMISING
from pase_crawler.model.similarity import squash
from pase_crawler.model.statements import stated_licence, stated_version
from pase_crawler.model.tokens import lasting_address, without_tokens
from pase_crawler.model.urls import host_of, names_document, url_key
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.pdf.scans import with_text_layer
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.references.parser import parse_reference
from pase_crawler.search.documents import File
from pase_crawler.search.interfaces import Problem
from pase_crawler.search.links import link_scorer
from pase_crawler.search.options import Options

DOCUMENT_FORMAT = 1
MAX_DOCUMENTS = 5000
_BARE_PAGE_LETTERS = 300
_MAX_RENDERED_PAGES = 10
_TRUSTED_SECONDS = 180 * DAY
"""How long a document is taken to be unchanged, where its server gives no way to ask."""
_PASSED_OVER = Problem(Cause.NOT_A_DOCUMENT, "it redirects to where the harvest does not go")


@dataclass(order=True)
class _Step:
    rank: tuple[float, int]
    link: str
    """The address as the page has it, by which the history knows it: a redirect's target may differ each time."""
    depth: int
    is_document: bool
    page_url: str | None = None
    page: Page | None = None


@dataclass
class SiteWalk:
    """`history` is brought up to date, and `documents` has the new papers."""

    site: str
    history: History
    blocklist: Blocklist
    options: Options
    fetcher: RenderingFetcher
    workers: WorkerPool
    store: Store
    documents: list[Document] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._scopes, self._order, self._met = [scope_of(self.site)], count(), {url_key(self.site): self.site}
        self._waiting = [_Step((-CERTAIN, -1), self.site, 0, names_document(self.site))]
        self._left = {False: self.options.harvest_pages, True: MAX_DOCUMENTS}
        self._cut: list[str] = []
        self._renders_left = _MAX_RENDERED_PAGES
        self._visit = SiteVisit(time.time(), 0, 0)

    async def run(self) -> str | None:
        """Returns what kept it from reading the whole site."""
        problems = []
        while self._waiting:
            step = heapq.heappop(self._waiting)
            if self._left[step.is_document] > 0 and not self.blocklist.bars(step.link):
                self._left[step.is_document] -= 1
                if (problem := await self._take(step)) and (step.page_url is None or problem.cause in TRANSIENT):
                    problems.append(f"{step.link}: {problem.detail}" if step.page_url else problem.detail)
        return next(iter(problems + self._cut), None)

    def end(self, problem: str | None) -> None:
        self._visit.new, self._visit.problem = len(self.documents), problem
        self.history.visits.append(self._visit)

    async def _take(self, step: _Step) -> Problem | None:
        known, now = self.history.addresses.get(step.link), time.time()
        asked = {"If-None-Match": known.etag, "If-Modified-Since": known.modified} if known else {}
        conditions = {name: value for name, value in asked.items() if value}
        if known and known.sha256 and not conditions and now - known.fetched < _TRUSTED_SECONDS:
            return None
        url, reply = await self.fetcher.follow(step.link, partial(self._hop, step, conditions))
        if isinstance(reply, Problem):
            return reply
        if known and reply.status == 304:
            self._follow(step, url, known, None)
            return None
        found = await in_background(interpret, reply)
        address = Address(now, reply.headers.get("etag", ""), reply.headers.get("last-modified", ""))
        if isinstance(found, File) and await self._consider(found, step):
            address.sha256, self.history.addresses[step.link] = found.sha256, address
        elif isinstance(found, Page) and self._belongs(step, url):
            await self._read(found, step, address)
        return found if isinstance(found, Problem) else None

    async def _hop(self, step: _Step, conditions: dict[str, str], url: str) -> Reply | Problem:
        """The cache is not used, since a harvest asks what has changed."""
        if url != step.link:
            if step.page_url is None:
                # The site has moved.
                self._scopes.append(scope_of(url))
            # Another link may lead there too. Redirects from "http" to "https" do not make another address.
            is_new = self._met.setdefault(url_key(url), step.link) == step.link
            is_wanted = step.is_document or names_document(url) or self._belongs(step, url)
            if not (is_new and is_wanted) or self.blocklist.bars(url):
                return _PASSED_OVER
        self._visit.requests += 1
        headers = conditions | self.fetcher.referer_header(step.page_url, url)
        return barred(url) or await self.fetcher.send(Request(url, headers=headers, priority=round(-step.rank[0])))

    async def _read(self, page: Page, step: _Step, address: Address) -> None:
        if page.scripted and -step.rank[0] >= PROMISING and self._renders_left:
            self._renders_left -= 1
            rendered = await self.fetcher.render(page)
            self._cut += [f"{url}: {fault}" for url, fault in page.unread_lists.items()]
            if isinstance(rendered, Page):
                # Its list may change while the page itself does not.
                page, address = rendered, Address(address.fetched)
        if step.page_url is None and len(page.text.letters) < _BARE_PAGE_LETTERS:
            # A refresh or a frame on an empty page stands for a redirect.
            self._scopes += [scope_of(link.url) for link in page.links if link.embedded]
            address = Address(address.fetched)
        self._cut += [f"{page.url}: {page.cut}"] if page.cut else []
        address.links = await in_background(self._links, page)
        if address.etag or address.modified:
            self.history.addresses[step.link] = address
        self._follow(step, page.url, address, page)

    def _links(self, page: Page) -> list[tuple[str, float, bool, int]]:
        offered = [
            (lead.url, float(LIKELY), True, 1) for lead in landing_links(page)[:2] if page.meta.get("citation_title")
        ]
        scored = link_scorer(self.options.link_words).appeals(page)
        linked = [
            (link.url, LIKELY if link.is_document else score, link.is_document, hops) for link, score, hops in scored
        ]
        return offered + [link for link in linked if link[2] or self._is_own(link[0])]

    def _follow(self, step: _Step, page_url: str, address: Address, page: Page | None) -> None:
        for url, score, is_document, hops in address.links:
            depth = step.depth + hops
            if url_key(url) not in self._met and (is_document or not 0 < self.options.max_depth < depth):
                self._met[url_key(url)] = url
                rank = (-score if is_document else 4 * depth - score, next(self._order))
                heapq.heappush(
                    self._waiting, _Step(rank, url, depth, is_document, page_url, page if is_document else None)
                )

    def _is_own(self, url: str) -> bool:
        return any(is_within(url, scope) for scope in self._scopes)

    def _belongs(self, step: _Step, url: str) -> bool:
        """A page of the site may have moved elsewhere on its host."""
        return self._is_own(url) or (self._is_own(step.link) and host_of(url) == host_of(step.link))

    async def _entry(self, step: _Step, title: str) -> dict[str, Any]:
        """An unchanged page was not downloaded, but may link a paper that an earlier harvest did not get."""
        page = step.page or (step.page_url and (await self.fetcher.fetch(step.page_url, LIKELY))[1])
        if not isinstance(page, Page):
            return {"block": None, "companions": []}
        return await in_background(_describe_entry, page, title, step.link)

    async def _consider(self, file: File, step: _Step) -> bool:
        """Keep the file if it is a new paper. Returns whether it need not be looked at again."""
        if file.sha256 in self.history.kept:
            return True
        try:
            found = await asyncio.wrap_future(self.workers.run(partial(_glance, file, self.workers)))
        except UnreadableError as error:
            return error.code in ("damaged", "encrypted")
        if found is None:
            return True
        work = Citation.from_fields(found)
        entry = await self._entry(step, work.title)
        # The entry describes the work as published, and the file knows best which copy it is.
        found |= {name: entry.pop(name, None) or found.get(name) for name in ("venue", "year", "doi")}
        stated = {name: entry.pop(name, None) for name in ("version", "licence")}
        found |= {name: found[name] or value for name, value in stated.items()}
        saved = await self.store.save(file_stem(work), file)
        self.history.kept.append(file.sha256)
        origin = {
            "site": self.site,
            "page": step.page_url,
            **entry,
            "date": file.fetched.isoformat(timespec="seconds"),
        }
        copy = {"url": lasting_address(file.url, step.link), "file": saved, "sha256": file.sha256}
        self.documents.append(without_tokens({**copy, **found, **origin, "format": DOCUMENT_FORMAT}))
        return True


def _glance(file: File, workers: WorkerPool) -> dict[str, Any] | None:
    function, data = "pase_crawler.harvest.documents:glance", file.body.read()
    (found,) = workers.stream(function, data, False)
    if isinstance(found, list):
        (found,) = workers.stream(function, with_text_layer(data, found, workers) or data, True)
    return found if isinstance(found, dict) else None


def _describe_entry(page: Page, title: str, link: str) -> dict[str, Any]:
    blocks, is_landing_page = (find_blocks(page, title), is_about(page, title)) if title else ([], False)
    companions = companion_links(page, blocks, title, is_landing_page=is_landing_page)
    text = entry_text(page, title, link)
    own = [one for one in page.links if one.url == link]
    around = [block for block in blocks if block.exact and any(block.start <= one.start <= block.end for one in own)]
    links = [one.url for block in around[:1] for one in page.links_between(block.start, block.end)]
    entry = {
        "block": text,
        "companions": listed(companions, besides=[link]),
        "version": stated_version(" ".join(f"[{one.text}]" for one in own if squash(title) not in squash(one.text))),
        "licence": stated_licence(" ".join([text or "", *links, *page.meta.get("dc.rights", [])])),
    }
    if not around:
        return entry
    # A new line ends a field, as a full stop does in a printed reference.
    lines = page.text.raw[around[0].start : around[0].end].split("\n")
    parsed = parse_reference(". ".join(line.strip(" .,") for line in lines))
    linked_dois = (doi for url in links if "doi.org/" in url and (doi := parse_doi(unquote(url))))
    return entry | {
        "venue": parsed.venue or parsed.publisher,
        "year": parsed.year,
        "doi": parsed.doi or next(linked_dois, None),
    }
