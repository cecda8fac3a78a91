"""Finish script-built pages in a browser, which starts only when a page needs it."""

import asyncio
import logging
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pase_crawler.concurrency import in_background
from pase_crawler.configuration import text
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.replies import MAX_PAGE_BYTES, Reply
from pase_crawler.matching.html import parse_page
from pase_crawler.matching.page import Page
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY
from pase_crawler.programs import CHROMIUM_ADVICE, find_chromium
from pase_crawler.search.interfaces import Problem

if TYPE_CHECKING:
    from pase_crawler.crawl.browser import Browser

logger = logging.getLogger(__name__)
_NO_BROWSER = Problem(Cause.NEEDS_BROWSER, "it is built by scripts, and no browser is at hand")


class RenderingFetcher(Fetcher):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._starting: asyncio.Task[Browser | None] | None = None
        self._rendered: WeakKeyDictionary[Page, Page | Problem | None] = WeakKeyDictionary()

    async def render(self, page: Page) -> Page | Problem | None:
        if page not in self._rendered:
            self._rendered[page] = await self.under_way.run(page, partial(self._render, page))
        return self._rendered[page]

    async def close(self) -> None:
        if self._starting and (browser := await self._starting):
            await browser.close()

    async def _render(self, page: Page) -> Page | Problem | None:
        assert page.scripted
        if not page.scripted.has_inline_program and not await self._any_loads(page.scripted.own_scripts[:2]):
            return None
        self._starting = self._starting or asyncio.create_task(self._start_browser())
        if (browser := await asyncio.shield(self._starting)) is None:
            return _NO_BROWSER
        html = await browser.run_scripts(page.url, page.scripted.html)
        if html is None:
            return Problem(Cause.TIMEOUT, "its scripts did not finish in the browser")
        rendered = await in_background(parse_page, page.url, html[:MAX_PAGE_BYTES])
        rendered.scripted = None
        await self.on_fresh_page(rendered)
        return rendered

    async def _any_loads(self, scripts: tuple[str, ...]) -> bool:
        for url in scripts:
            if await self._fetch_part(url):
                return True
        return False

    async def _start_browser(self) -> "Browser | None":
        problem = CHROMIUM_ADVICE
        if program := find_chromium(text(self.crawler.settings, "PASE_CHROMIUM")):
            # Importing Playwright takes a noticeable time, and most crawls never need it.
            module = await in_background(import_module, "pase_crawler.crawl.browser")
            browser: Browser = module.Browser(self.crawler, program, self._fetch_part)
            try:
                await browser.start()
                return browser
            except Exception as error:
                problem = f"mend {program}, which did not start: " + str(error).partition("\n")[0]
                await browser.close()
        logger.warning("Some pages are built by scripts and are read as they stand; to run them, %s.", problem)
        return None

    async def _fetch_part(self, url: str) -> Reply | None:
        """A script or data file, under the same robots.txt, pace and limits as a page."""
        _, reply = await self.follow(url, partial(self.get, priority=LIKELY, script_bytes=MAX_PAGE_BYTES))
        return reply if isinstance(reply, Reply) and reply.status == 200 else None
