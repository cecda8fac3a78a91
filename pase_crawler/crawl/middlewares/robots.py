"""robots.txt as RFC 9309 has it. Scrapy's own middleware takes any failure as permission to fetch everything."""

from functools import partial
from time import monotonic

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import load_object

from pase_crawler.concurrency import SharedTasks, in_background
from pase_crawler.crawl.fetcher import ENDLESS, Fetcher
from pase_crawler.crawl.hosts import REST_SECONDS, Backoff
from pase_crawler.crawl.replies import ProblemError
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import origin_of
from pase_crawler.search.interfaces import Problem

MAX_BYTES = 500 * 1024
_FRESH_SECONDS = 24 * 3600
_REMEMBERED_SITES = 5000
_BACKOFF = Backoff(lambda response: response.status >= 500 or response.status == 429)
_Rules = RobotParser | Problem | None


class RobotsMiddleware(RobotsTxtMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._parse = partial(load_object(crawler.settings["ROBOTSTXT_PARSER"]).from_crawler, crawler)
        self._known: LRUCache[str, tuple[_Rules, float]] = LRUCache(_REMEMBERED_SITES)
        self._under_way = SharedTasks()

    async def robot_parser(self, request: Request) -> RobotParser | None:
        origin = origin_of(request.url)
        rules, fresh_until = self._known.get(origin, (None, 0))
        if fresh_until <= monotonic():
            rules = await self._under_way.run(origin, partial(self._learn, origin, request))
        if isinstance(rules, Problem):
            raise ProblemError(rules)
        return rules

    async def _learn(self, origin: str, request: Request) -> _Rules:
        rules = await self._fetch(origin, request)
        self._known[origin] = rules, monotonic() + (REST_SECONDS if isinstance(rules, Problem) else _FRESH_SECONDS)
        if isinstance(rules, RobotParser):
            await self.crawler.signals.send_catch_log_async(signals.robots_parsed, robotparser=rules, request=request)
        return rules

    async def _fetch(self, origin: str, request: Request) -> _Rules:
        fetcher: Fetcher = self.crawler.spider.fetcher  # type: ignore[union-attr]
        meta = {"dont_obey_robotstxt": True, "pase_backoff": _BACKOFF, "pase_clock": request.meta.get("pase_clock")}
        _, reply = await fetcher.follow(
            f"{origin}/robots.txt", lambda url: fetcher.send(Request(url, meta=meta), at_once=True)
        )
        if isinstance(reply, Problem):
            # A file that is absurdly large or redirects without end counts as absent.
            return None if reply is ENDLESS or reply.cause is Cause.TOO_LARGE else reply
        if reply.status >= 500 or reply.status == 429:
            cause = Cause.BLOCKED if reply.status == 429 else Cause.SERVER_ERROR
            return Problem(cause, f"its robots.txt answered HTTP {reply.status}, which tells crawlers to wait")
        return await in_background(lambda: self._parse(reply.body.read()[:MAX_BYTES])) if reply.status < 300 else None
