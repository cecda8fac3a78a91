"""Chromium, through scrapy-playwright.

The browser has no network of its own. Every request that a page makes is answered by the crawl, so robots.txt,
the pace of each host, proxies, certificate checks and size limits hold for scripts as they do for pages.
"""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from pase_crawler.crawl.internals import launch_browser
from pase_crawler.crawl.replies import Reply
from pase_crawler.matching.scripts import MAX_LISTS, is_tracker, named_lists
from pase_crawler.model.urls import names_document, web_url
from pase_crawler.pdf.formats import detect_format

MAX_PAGES_AT_ONCE = 2
MAX_PARTS = 40
_IDLE_LOOKS = 20
_BODY = "() => document.body.innerHTML"
_SCRIPT_LINKS = 'a[href^="javascript:"], [onclick]'
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_PASSED_HEADERS = ("content-type", "access-control-allow-origin")
FetchPart = Callable[[str], Awaitable[Reply | None]]


class Browser:
    def __init__(self, crawler: Crawler, program: str, fetch_part: FetchPart) -> None:
        self._fetch_part, self._timeout = fetch_part, crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._context = {
            "user_agent": crawler.settings["USER_AGENT"],
            "service_workers": "block",
            "accept_downloads": False,
        }
        self._turns = asyncio.Semaphore(MAX_PAGES_AT_ONCE)
        # Not a registered download handler: a page in the browser must not hold a slot that its own scripts wait for.
        self._handler: Any = ScrapyPlaywrightDownloadHandler(crawler)
        # Chromium cannot use its sandbox as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options = {"executable_path": program, "chromium_sandbox": not is_root} | self._handler.config.launch_options
        self._handler.config.launch_options = options | {
            "args": [*options.get("args", ()), *_NO_NETWORK],
            "handle_sigint": False,
        }

    async def start(self) -> None:
        await launch_browser(self._handler)

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            await self._handler.close()

    async def run_scripts(self, url: str, html: str, loaded: list[str]) -> str | None:
        """The page once its scripts have gone quiet, or None if they hang or crash it.

        The addresses of the data that they ask for are added to `loaded`.
        """
        visit = _Tab(html, self._fetch_part, self._timeout, loaded)
        meta = {
            "playwright": True,
            "playwright_context_kwargs": self._context,
            "playwright_page_init_callback": visit.open,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(visit.settle)],
        }
        async with self._turns:
            try:
                async with asyncio.timeout(self._timeout + 5):
                    return str((await self._handler.download_request(Request(url, meta=meta))).text)
            except (Error, TimeoutError):
                return None
            finally:
                await visit.close()


class _Tab:
    def __init__(self, html: str, fetch_part: FetchPart, timeout: float, loaded: list[str]) -> None:
        self._loaded, self._pending = loaded, 0
        self._html: str | None = html
        self._fetch_part, self._timeout = fetch_part, timeout
        self._parts_left = MAX_PARTS
        self._page: Page | None = None

    async def open(self, page: Page, _: Request) -> None:
        self._page = page
        await page.route("**/*", self._answer)

    async def settle(self, page: Page) -> None:
        """A page that never stops asking for things is taken as it stands."""
        deadline = asyncio.get_running_loop().time() + self._timeout
        with contextlib.suppress(Error):
            await page.wait_for_load_state("networkidle", timeout=1000 * self._timeout)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await self._open_menu(page)

    async def _open_menu(self, page: Page) -> None:
        """Follow the script links that load a list, and keep what each shows."""
        code = await page.eval_on_selector_all(_SCRIPT_LINKS, "links => links.map(a => a.outerHTML.slice(0, 500))")
        is_menu = bool(named_lists(" ".join(code), page.url))
        links = [index for index, markup in enumerate(code) if is_menu and named_lists(markup, page.url)][:MAX_LISTS]
        await page.evaluate("links => { window.paseLinks = document.querySelectorAll(links) }", _SCRIPT_LINKS)
        shown = []
        for index in links:
            shown.append(await page.evaluate(_BODY))
            await page.evaluate("index => window.paseLinks[index].click()", index)
            idle = 0
            while idle < _IDLE_LOOKS and (self._pending or await page.evaluate(_BODY) == shown[-1] or idle < 2):
                await asyncio.sleep(0.1)
                idle = 0 if self._pending else idle + 1
        await page.evaluate(
            "html => document.body.insertAdjacentHTML('beforeend', html)", "<hr>".join(dict.fromkeys(shown))
        )

    async def close(self) -> None:
        if self._page:
            with contextlib.suppress(Error):
                await self._page.close()

    async def _answer(self, route: Route) -> None:
        with contextlib.suppress(Error):
            if self._html is not None:
                html, self._html = self._html, None
                await route.fulfill(body=html, content_type="text/html; charset=utf-8")
            elif (part := await self._part_for(route)) is not None:
                headers = {name: value for name in _PASSED_HEADERS if (value := part.headers.get(name))}
                await route.fulfill(body=part.body.read(), headers=headers)
            else:
                # Unlike other errors, this one leaves the page in place when a script tries to navigate away.
                await route.abort("aborted")

    async def _part_for(self, route: Route) -> Reply | None:
        request, url = route.request, web_url(route.request.url)
        is_content = request.resource_type in ("script", "xhr", "fetch") and request.method == "GET"
        if not url or not is_content or names_document(url) or is_tracker(url) or not self._parts_left:
            return None
        self._parts_left -= 1
        self._pending += 1
        try:
            part = await self._fetch_part(url)
        finally:
            self._pending -= 1
        if part is not None and request.resource_type != "script":
            self._loaded.append(url)
        return part if part is not None and not detect_format(part.body.read()) else None
