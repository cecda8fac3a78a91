"""Finish script-built pages: in a browser, which starts only when a page needs it, and from their data files."""

import asyncio
import logging
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pase_crawler.concurrency import in_background
from pase_crawler.configuration import text
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.replies import Reply
from pase_crawler.matching.html import MAX_PAGE_BYTES, decode_html, parse_page
from pase_crawler.matching.page import Page
from pase_crawler.matching.scripts import MAX_LISTS, named_lists
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import LIKELY
from pase_crawler.model.urls import file_name
from pase_crawler.programs import CHROMIUM_ADVICE, find_chromium
from pase_crawler.search.interfaces import Problem
from pase_crawler.search.listings import UnreadableListError, as_html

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
        scripts = [script for url in page.scripted.own_scripts[:2] if (script := await self._fetch_part(url))]
        can_run = bool(scripts or page.scripted.has_inline_program)
        loaded: list[str] = []
        html = await self._run(page.url, page.scripted.html, loaded) if can_run else None
        named = await in_background(lambda: named_lists(" ".join(map(_text, scripts)), page.base))
        urls = list(dict.fromkeys([*page.scripted.lists, *loaded, *named]))[: 2 * MAX_LISTS]
        lists = [data for url in urls if (data := await self._fetch_part(url))]
        finished = await in_background(_finish, page, html if isinstance(html, str) else None, lists)
        if finished is None:
            return html if isinstance(html, Problem) else None
        finished.scripted = None
        await self.on_fresh_page(finished)
        return finished

    async def _run(self, url: str, html: str, loaded: list[str]) -> str | Problem:
        self._starting = self._starting or asyncio.create_task(self._start_browser())
        if (browser := await asyncio.shield(self._starting)) is None:
            return _NO_BROWSER
        built = await browser.run_scripts(url, html, loaded)
        return Problem(Cause.TIMEOUT, "its scripts did not finish in the browser") if built is None else built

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


def _text(reply: Reply) -> str:
    return decode_html(reply.body.read(), reply.headers.get("content-type", ""))


def _finish(page: Page, built: str | None, lists: list[Reply]) -> Page | None:
    """The page with what its data files add, since a script may fail halfway or show only some entries.

    None if no script ran and they link no document.
    """
    assert page.scripted
    shown, static = parse_page(page.url, built) if built is not None else page, page.scripted.html
    linked = {file_name(link.url) for link in shown.links if link.is_document}
    added = as_html(page.scripted.bibtex, "", static, page.base, linked)
    for data in lists:
        try:
            added += as_html(_text(data), data.url, static, page.base, linked)
        except UnreadableListError as error:
            page.unread_lists[data.url] = str(error)
    whole = parse_page(page.url, (built or static) + added) if added else shown
    has_more = any(link.is_document and file_name(link.url) not in linked for link in whole.links)
    return whole if built is not None or has_more else None
