"""Slow down for a host that says it is overloaded, and try again when it allows."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from pase_crawler.crawl.gate import gate_of
from pase_crawler.crawl.middlewares.health import REST_SECONDS
from pase_crawler.crawl.middlewares.politeness import Pace, slot_of
from pase_crawler.crawl.problems import Problem, ProblemError
from pase_crawler.model.causes import Cause

RETRIES = 2
LONGEST_PAUSE = 300
MAX_REFUSALS = 6
_SLOWEST = 30
_RECOVERY = 0.8


@dataclass
class _Strain:
    usual_delay: float
    refusals: int = 0


class BackoffMiddleware:
    """A source's queries have rules of their own, in `services`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._pace = crawler, Pace(crawler)
        self._strains: dict[str, _Strain] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        await check_open(self._crawler, request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        slot, status = slot_of(request), response.status
        if "pase_slot" in request.meta or b"cf-mitigated" in response.headers:
            return response
        if status not in (429, 503) and not (status >= 500 and "pase_robots" in request.meta):
            self._recover(slot, request)
            return response
        strain = self._strains.setdefault(slot, _Strain(self._pace.delay(slot)))
        strain.refusals += 1
        asked = retry_after(response)
        pause = 2.0**strain.refusals if asked is None else asked
        self._pace.set(slot, max(min(2 * self._pace.delay(slot), _SLOWEST), strain.usual_delay, 0.5))
        if pause > LONGEST_PAUSE or strain.refusals >= MAX_REFUSALS:
            await self._close(slot, status, max(pause, REST_SECONDS))
            return response
        self._pace.pause(slot, pause)
        await gate_of(self._crawler).pause(slot, pause)
        retries = request.meta.get("pase_retries", 0)
        return request.replace(meta=request.meta | {"pase_retries": retries + 1}) if retries < RETRIES else response

    async def _close(self, slot: str, status: int, seconds: float) -> None:
        cause = Cause.BLOCKED if status == 429 else Cause.SERVER_ERROR
        problem = Problem(cause, f"its host answered HTTP {status}, and is left alone for {seconds / 60:.0f} min")
        await gate_of(self._crawler).share_stop(slot, asdict(problem), seconds)

    def _recover(self, slot: str, request: Request) -> None:
        if strain := self._strains.get(slot):
            strain.refusals, delay = 0, _RECOVERY * self._pace.delay(slot)
            is_over = "pase_robots" in request.meta or delay < max(strain.usual_delay, 0.1)
            # Once robots.txt is read its Crawl-delay may be set, which recovery must not undo.
            self._pace.set(slot, strain.usual_delay if is_over else delay)
            if is_over:
                del self._strains[slot]


async def check_open(crawler: Crawler, request: Request) -> None:
    """Raise if the host has told this crawl, another worker or an earlier run to stay away."""
    if "pase_slot" not in request.meta and (stop := await gate_of(crawler).stop_of(slot_of(request))):
        raise ProblemError(Problem(Cause(stop["cause"]), stop["detail"]))


def retry_after(response: Response) -> float | None:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        seconds = (
            float(value) if value.isdecimal() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (TypeError, ValueError, OverflowError):
        return None
    return min(max(seconds, 0), 1e7)
