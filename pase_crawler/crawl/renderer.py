"""Finish script-built pages in a browser, which starts only when a page needs it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from pase_crawler.configuration import text
from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.once import Once
from pase_crawler.crawl.problems import Problem
from pase_crawler.crawl.resources import MAX_PAGE_BYTES, barred, redirect_target
from pase_crawler.crawl.transport import Transport
from pase_crawler.matching.html import parse_page
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY
from pase_crawler.programs import CHROMIUM_ADVICE, find_chromium

if TYPE_CHECKING:
    from pase_crawler.crawl.browser import Browser

logger = logging.getLogger(__name__)
PART_CACHE_BYTES = 30 * 1024 * 1024
_MAX_REDIRECTS = 3
_NO_BROWSER = Problem(Cause.NEEDS_BROWSER, "it is built by scripts, and no browser is at hand")


class Renderer:
    def __init__(
        self, crawler: Crawler, transport: Transport, on_fresh_page: Callable[[Page], Awaitable[None]]
    ) -> None:
        self._crawler, self._transport, self._on_fresh_page = crawler, transport, on_fresh_page
        self._browser: Browser | None = None
        self._has_given_up = False
        self._starting = asyncio.Lock()
        self._rendered: WeakKeyDictionary[Page, Page | Problem | None] = WeakKeyDictionary()
        self._parts: LRUCache[str, Response | Problem] = LRUCache(PART_CACHE_BYTES, _part_size)
        self._pages_under_way, self._parts_under_way = Once[Page | Problem | None](), Once[Response | Problem]()

    async def render(self, page: Page) -> Page | Problem | None:
        """The finished page, or None if its scripts are gone and there is nothing to run."""
        if page not in self._rendered:
            self._rendered[page] = await self._pages_under_way.run(page, partial(self._render, page))
        return self._rendered[page]

    def forget(self) -> None:
        self._parts.clear()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def _render(self, page: Page) -> Page | Problem | None:
        assert page.scripted
        if not page.scripted.has_inline_program and not await self._any_loads(page.scripted.own_scripts[:2]):
            return None
        browser = await self._started_browser()
        if browser is None:
            return _NO_BROWSER
        html = await browser.run_scripts(page.url, page.scripted.html)
        if html is None:
            return Problem(Cause.TIMEOUT, "its scripts did not finish in the browser")
        rendered = await in_background(parse_page, page.url, html[:MAX_PAGE_BYTES])
        rendered.scripted = None
        await self._on_fresh_page(rendered)
        return rendered

    async def _any_loads(self, scripts: tuple[str, ...]) -> bool:
        for url in scripts:
            if await self._fetch_part(url):
                return True
        return False

    async def _started_browser(self) -> "Browser | None":
        async with self._starting:
            if self._browser is None and not self._has_given_up:
                self._browser = await self._start_browser()
                self._has_given_up = self._browser is None
        return self._browser

    async def _start_browser(self) -> "Browser | None":
        program = find_chromium(text(self._crawler.settings, "PASE_CHROMIUM"))
        if not program:
            logger.warning(
                "Some pages are built by scripts and are read as they stand; to run them, %s.", CHROMIUM_ADVICE
            )
            return None
        # Importing Playwright takes a noticeable time, and most crawls never need it.
        module = await in_background(import_module, "pase_crawler.crawl.browser")
        browser: Browser = module.Browser(self._crawler, program, self._fetch_part)
        try:
            await browser.start()
        except Exception as error:
            logger.warning(
                "Pages built by scripts are read as they stand, because %s did not start: %s",
                program,
                str(error).partition("\n")[0],
            )
            await browser.close()
            return None
        return browser

    async def _fetch_part(self, url: str) -> Response | None:
        """A script or data file, under the same robots.txt, pace and limits as a page."""
        for _ in range(_MAX_REDIRECTS + 1):
            reply = (
                barred(url)
                or self._parts.get(url)
                or await self._parts_under_way.run(url, partial(self._download, url))
            )
            if isinstance(reply, Problem):
                return None
            if (target := redirect_target(reply)) is None:
                return reply if reply.status == 200 else None
            url = target
        return None

    async def _download(self, url: str) -> Response | Problem:
        request = Request(url, priority=LIKELY, headers={"Accept": "*/*"}, meta={"download_maxsize": MAX_PAGE_BYTES})
        self._parts[url] = reply = await self._transport.send(request)
        return reply


def _part_size(part: Response | Problem) -> int:
    return min(2000 + (len(part.body) if isinstance(part, Response) else 0), PART_CACHE_BYTES)
