"""The one path of every request: the cache, redirects, and Scrapy's scheduler."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from cachetools import TLRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from twisted.python.failure import Failure

from pase_crawler.concurrency import SharedTasks, in_background
from pase_crawler.crawl.hosts import HostPolicy
from pase_crawler.crawl.internals import slot_of
from pase_crawler.crawl.replies import Reply, barred, interpret, is_transient, problem_of
from pase_crawler.matching.landing import offers
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_of, names_document, origin_of, url_key
from pase_crawler.search.documents import SMALL_BODY_BYTES, File
from pase_crawler.search.interfaces import CLOCK, Problem

CACHE_BYTES = 200 * 1024 * 1024
FAILURE_SECONDS = 60
_MAX_VISITS = 3
ENDLESS = Problem(Cause.DEAD_LINK, "it redirects without end")
Hop = Callable[[str], Awaitable[Reply | Problem]]


class Fetcher:
    def __init__(self, crawler: Crawler, hosts: HostPolicy, on_fresh_page: Callable[[Page], Awaitable[None]]) -> None:
        self.crawler, self.hosts, self.on_fresh_page = crawler, hosts, on_fresh_page
        self._cache: TLRUCache[str, Reply | Problem] = TLRUCache(CACHE_BYTES, _expiry, getsizeof=_weight)
        self.under_way = SharedTasks()

    async def fetch(self, url: str, priority: float, referer: str | None = None) -> tuple[str, Page | File | Problem]:
        """The last address and what is there, fetched and parsed once however many citations lead to it."""
        last, found = await self._fetch(url, priority, referer)
        if isinstance(found, Page) and found.url != referer and await _was_sent_to_its_page(url, found):
            # A reader would now click on the link, with the page's cookies and the page as the Referer.
            return await self._fetch(url, priority, found.url)
        return last, found

    async def follow(self, url: str, hop: Hop) -> tuple[str, Reply | Problem]:
        """Scrapy's own redirects are off, so that each hop is cached, paced and judged under its own host."""
        visits, has_cookie = Counter[str](), False
        while visits.total() <= self.crawler.settings.getint("REDIRECT_MAX_TIMES") and visits[url] < _MAX_VISITS:
            if visits[url] and has_cookie:
                # A site that leads back to an address with a cookie may now answer otherwise.
                self._cache.pop(url, None)
            visits[url] += 1
            reply = await hop(url)
            if isinstance(reply, Problem) or not reply.location:
                return url, reply
            url, has_cookie = reply.location, has_cookie or reply.sets_cookie or reply.is_in_session
        return url, ENDLESS

    async def get(
        self, url: str, priority: float, script_bytes: int | None = None, referer: str | None = None
    ) -> Reply | Problem:
        """One hop, through the cache. `script_bytes` marks what a page's script asks for, and limits its size."""
        known = barred(url) or self._cache.get(url) or self._cache.get(url_key(url))
        fill = partial(self._fill, url, priority, script_bytes, referer)
        reply = known or await self.under_way.run((url, script_bytes), fill)
        if isinstance(reply, Reply) and reply.may_depend_on_visitor and referer not in (None, reply.referer):
            return await self.under_way.run((url, script_bytes, referer), fill)
        return reply

    def referer_header(self, page_url: str | None, url: str) -> dict[str, str]:
        """As browsers send it: other sites learn only the origin, and nothing goes from https to http."""
        if not page_url or (page_url.startswith("https:") and not url.startswith("https:")):
            return {}
        origin, policy = origin_of(page_url), _referrer_policy(self._cache.get(url_key(page_url)))
        is_own_site = origin == origin_of(url)
        if policy in ("no-referrer", "never") or (not is_own_site and policy == "same-origin"):
            return {}
        if is_own_site and policy not in ("origin", "strict-origin"):
            return {"Referer": f"{origin}/{page_url.partition('://')[2].partition('/')[2]}"}
        return {"Referer": f"{origin}/"} if is_own_site or not self.hosts.is_private(page_url) else {}

    async def send(self, request: Request, *, at_once: bool = False) -> Reply | Problem:
        """Send one request, without the cache. If the call is cancelled, the request leaves the queue.

        `at_once` skips the scheduler. That is for robots.txt, which a request in the downloader is waiting for.
        """
        request.meta.setdefault("pase_clock", CLOCK.get())
        if at_once:
            try:
                return await _as_reply(await self.crawler.engine.download_async(request.replace(callback=NO_CALLBACK)))
            except Exception as error:
                return problem_of(error)
        reply: asyncio.Future[Reply | Problem] = asyncio.get_running_loop().create_future()

        async def settle(outcome: Any) -> None:
            found = problem_of(outcome.value) if isinstance(outcome, Failure) else await _as_reply(outcome)
            if not reply.done():
                reply.set_result(found)

        request.callback, request.errback, request.dont_filter = settle, settle, True
        request.meta.update(pase_reply=reply, handle_httpstatus_all=True)
        self.hosts.waiting[slot := slot_of(request)] += 1
        self.hosts.asked[slot] += 1
        try:
            self.crawler.engine.crawl(request)
            return await reply
        finally:
            self.hosts.waiting[slot] -= 1
            if not self.hosts.waiting[slot]:
                del self.hosts.waiting[slot]

    def wait_for(self, url: str) -> float:
        return self.hosts.wait_for(host_of(url))

    def forget(self) -> None:
        self._cache.clear()

    async def _fetch(self, url: str, priority: float, referer: str | None) -> tuple[str, Page | File | Problem]:
        url, reply = await self.follow(url, partial(self.get, priority=priority, referer=referer))
        if isinstance(reply, Problem):
            return url, reply
        return url, reply.content or await self.under_way.run(reply, partial(self._read, reply))

    async def _fill(self, url: str, priority: float, script_bytes: int | None, referer: str | None) -> Reply | Problem:
        request = Request(url, priority=round(priority), headers=self.referer_header(referer, url))
        if script_bytes:
            request.headers["Accept"], request.meta["download_maxsize"] = "*/*", script_bytes
        reply = await self.hosts.coordinator.download_once(url, partial(self.send, request))
        if isinstance(reply, Reply):
            reply.referer = referer
            self._cache.pop(url, None)
            if not (reply.location and reply.sets_cookie):
                self._cache[reply.cache_key] = reply
        elif not script_bytes:
            self._cache[url] = reply
        return reply

    async def _read(self, reply: Reply) -> Page | File | Problem:
        content = await in_background(interpret, reply)
        if isinstance(content, Page):
            await self.on_fresh_page(content)
        reply.content = content
        # Stored again, as its size in the cache has changed, and a failure must expire.
        self._cache[reply.cache_key] = reply
        return content


async def _was_sent_to_its_page(url: str, page: Page) -> bool:
    """Whether a PDF's address led to an open page that offers this very address."""
    may_be_file = url_key(url) != url_key(page.url) and (names_document(url) or host_of(url) == host_of(page.url))
    return may_be_file and not page.is_paywalled and await in_background(offers, page, url)


def _referrer_policy(reply: Reply | Problem | None) -> str:
    if not isinstance(reply, Reply):
        return ""
    tags = reply.content.meta.get("referrer", []) if isinstance(reply.content, Page) else []
    return [*reply.headers.get("referrer-policy", "").split(","), *tags][-1].strip().lower()


async def _as_reply(response: Response) -> Reply:
    return await in_background(Reply.of, response) if len(response.body) > SMALL_BODY_BYTES else Reply.of(response)


def _expiry(_: str, reply: Reply | Problem, now: float) -> float:
    return now + FAILURE_SECONDS if is_transient(reply) else math.inf


def _weight(reply: Reply | Problem) -> int:
    """Roughly the memory that it holds. Bytes on disk count for a quarter, which bounds those too."""
    if isinstance(reply, Problem):
        return 4000
    size = 4000 + len(reply.body.in_memory) + reply.body.size // 4 * reply.body.is_on_disk
    if isinstance(page := reply.content, Page):
        size += 4 * len(page.text.raw) + 600 * len(page.lines) + 1500 * len(page.links)
        size += len(page.scripted.html) if page.scripted else 0
    return min(size + 50_000 * isinstance(reply.content, File), CACHE_BYTES)
