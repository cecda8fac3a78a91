"""Fetch and parse each address once, however many citations lead to it."""

from collections.abc import Awaitable, Callable
from functools import partial

from cachetools import LRUCache, TTLCache
from scrapy import Request

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.once import Once
from pase_crawler.crawl.problems import Problem
from pase_crawler.crawl.resources import File, Redirect, barred, interpret
from pase_crawler.crawl.transport import Transport
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import PASSING, Cause
from pase_crawler.model.urls import url_key

PAGE_CACHE_BYTES = 150 * 1024 * 1024
FILE_CACHE_BYTES = 100 * 1024 * 1024
REMEMBERED_ADDRESSES = 50_000
FAILURE_SECONDS = 60


class Fetcher:
    def __init__(
        self, transport: Transport, max_redirects: int, on_fresh_page: Callable[[Page], Awaitable[None]]
    ) -> None:
        self._transport, self._max_redirects, self._on_fresh_page = transport, max_redirects, on_fresh_page
        self._pages: LRUCache[str, Page] = LRUCache(PAGE_CACHE_BYTES, _page_size)
        self._files: LRUCache[str, File] = LRUCache(FILE_CACHE_BYTES, _file_size)
        # By exact address: "http" may redirect to "https", and "www." may work where the bare name fails.
        self._detours: LRUCache[str, Redirect | Problem] = LRUCache(REMEMBERED_ADDRESSES)
        self._failures: TTLCache[str, Problem] = TTLCache(REMEMBERED_ADDRESSES, FAILURE_SECONDS)
        self._under_way = Once[Page | File | Redirect | Problem]()

    async def fetch(self, url: str, priority: float) -> tuple[str, Page | File | Problem]:
        """The last address and what is there. Each hop of a redirect is a request to its own host."""
        for _ in range(self._max_redirects + 1):
            found = self._known(url) or await self._under_way.run(url, partial(self._download, url, priority))
            if not isinstance(found, Redirect):
                return url, found
            url = found.url
        return url, Problem(Cause.DEAD_LINK, "it redirects without end")

    def forget(self) -> None:
        for cache in (self._pages, self._files, self._detours, self._failures):
            cache.clear()

    def _known(self, url: str) -> Page | File | Redirect | Problem | None:
        key = url_key(url)
        return (
            barred(url)
            or self._detours.get(url)
            or self._failures.get(url)
            or self._pages.get(key)
            or self._files.get(key)
        )

    async def _download(self, url: str, priority: float) -> Page | File | Redirect | Problem:
        reply = await self._transport.send(Request(url, priority=round(priority)))
        found = reply if isinstance(reply, Problem) else await in_background(interpret, reply)
        if isinstance(found, Page):
            self._pages[url_key(url)] = found
            await self._on_fresh_page(found)
        elif isinstance(found, File):
            self._files[url_key(url)] = found
        elif isinstance(found, Problem) and found.cause in PASSING:
            self._failures[url] = found
        else:
            self._detours[url] = found
        return found


def _page_size(page: Page) -> int:
    """Roughly the bytes that the parsed page and its scored links hold."""
    html = len(page.scripted.html) if page.scripted else 0
    return min(2000 + html + 4 * len(page.text.raw) + 600 * len(page.lines) + 1500 * len(page.links), PAGE_CACHE_BYTES)


def _file_size(file: File) -> int:
    return min(len(file.body) + 50_000, FILE_CACHE_BYTES)
