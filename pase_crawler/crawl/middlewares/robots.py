"""robots.txt as RFC 9309 has it. Scrapy's own middleware takes any failure for leave to fetch everything."""

from functools import partial
from time import monotonic

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import load_object

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.middlewares.health import REST_SECONDS
from pase_crawler.crawl.once import Once
from pase_crawler.crawl.problems import Problem, ProblemError, problem_of
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import origin_of

MAX_BYTES = 500 * 1024
_FRESH_SECONDS = 24 * 3600
_REMEMBERED_SITES = 5000
_Rules = RobotParser | Problem | None


class RobotsMiddleware(RobotsTxtMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._parse = partial(load_object(crawler.settings["ROBOTSTXT_PARSER"]).from_crawler, crawler)
        self._known: LRUCache[str, tuple[_Rules, float]] = LRUCache(_REMEMBERED_SITES)
        self._under_way = Once[_Rules]()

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
        meta = {"dont_obey_robotstxt": True, "pase_robots": True, "pase_clock": request.meta.get("pase_clock")}
        try:
            reply = await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
        except Exception as error:
            problem = problem_of(error)
            # A file that is absurdly large or redirects without end counts as absent.
            is_endless = type(error) is IgnoreRequest
            return None if is_endless or problem.cause is Cause.TOO_LARGE else problem
        if reply.status >= 500 or reply.status == 429:
            cause = Cause.BLOCKED if reply.status == 429 else Cause.SERVER_ERROR
            return Problem(cause, f"its robots.txt answered HTTP {reply.status}, which tells crawlers to wait")
        return await in_background(self._parse, reply.body[:MAX_BYTES]) if reply.status < 300 else None
