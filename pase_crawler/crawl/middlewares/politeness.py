"""One pace for each host."""

from time import monotonic

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser

from pase_crawler.crawl.problems import Problem, ProblemError
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_of


def slot_of(request: Request) -> str:
    """An API has a slot of its own, with the service's rate. Everything else shares its host's."""
    return str(request.meta.get("pase_slot") or host_of(request.url))


class Pace:
    """The delay and concurrency of each slot. Scrapy's downloader enforces them; this reads and sets them."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")

    def delay(self, slot: str) -> float:
        downloader = self._crawler.engine.downloader
        if slot in downloader.slots:
            return downloader.slots[slot].delay
        return float(downloader.per_slot_settings.get(slot, {}).get("delay", self._delay))

    def concurrency(self, slot: str) -> int:
        return int(
            self._crawler.engine.downloader.per_slot_settings.get(slot, {}).get("concurrency", self._concurrency)
        )

    def seconds_until_turn(self, slot: str) -> float:
        state = self._crawler.engine.downloader.slots.get(slot)
        return max(state.lastseen + state.delay - monotonic(), 0) if state else 0

    def set(self, slot: str, delay: float, concurrency: int | None = None) -> None:
        downloader = self._crawler.engine.downloader
        limits = downloader.per_slot_settings.setdefault(slot, {})
        limits.update(delay=delay, concurrency=concurrency or self.concurrency(slot))
        if slot in downloader.slots:
            downloader.slots[slot].delay = delay

    def pause(self, slot: str, seconds: float) -> None:
        """The downloader times the next request from the last one, so that is moved into the future."""
        if state := self._crawler.engine.downloader.slots.get(slot):
            state.lastseen = max(state.lastseen, monotonic() + seconds - state.delay)


class PolitenessMiddleware:
    """Puts each request in its slot, and applies the Crawl-delay of robots.txt, which Scrapy ignores."""

    def __init__(self, crawler: Crawler) -> None:
        self._pace = Pace(crawler)
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._longest_delay = crawler.settings.getfloat("PASE_MAX_CRAWL_DELAY")
        self._too_slow: dict[str, float] = {}
        crawler.signals.connect(self._apply_crawl_delay, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "PolitenessMiddleware":
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        # Set every time, because a redirect inherits the slot of the host that it came from.
        request.meta["download_slot"] = slot = slot_of(request)
        if delay := self._too_slow.get(slot):
            detail = f"its robots.txt asks for {delay:g} s between requests, more than PASE_MAX_CRAWL_DELAY"
            raise ProblemError(Problem(Cause.CRAWL_DELAY, detail))

    def _apply_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        slot, asked = slot_of(request), robotparser.crawl_delay(self._agent) or 0
        if asked > max(self._longest_delay, self._pace.delay(slot)):
            self._too_slow[slot] = asked
        elif asked > self._pace.delay(slot):
            self._pace.set(slot, asked)
