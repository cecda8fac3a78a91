"""Send a source's queries at its rate, and stop asking when it is spent or broken."""

import asyncio
import logging
from functools import partial
from time import monotonic

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import TextResponse

from pase_crawler.crawl.background import in_background
from pase_crawler.crawl.middlewares.backoff import retry_after
from pase_crawler.crawl.once import Once
from pase_crawler.crawl.problems import Problem
from pase_crawler.crawl.resources import redirect_target
from pase_crawler.crawl.transport import Transport
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import CERTAIN
from pase_crawler.model.urls import host_of
from pase_crawler.sources import Hit, Query, Source, SourceError, SourceUnusableError, Stage, Work

logger = logging.getLogger(__name__)
ATTEMPTS = 3
LONGEST_PAUSE = 90
"""A service that asks for a longer wait has run out of quota."""
_MAX_REDIRECTS = 3
_MAX_FOLLOW_UPS = 3


class NoNetworkError(SourceError):
    """No fault of the source's, and reported elsewhere."""


class _QuotaSpentError(SourceUnusableError):
    pass


class Service:
    def __init__(self, source: Source, transport: Transport) -> None:
        self.source, self.name = source, source.name
        self._transport, self._slot = transport, f"source:{source.name}"
        # Queries wait here and not in the scheduler, so that none is sent once the source has stopped.
        self._turns = asyncio.Semaphore(source.concurrency)
        self._failures = 0
        self._stopped: dict[Stage, str] = {}
        self._resume_at = 0.0
        self._answers: LRUCache[Query, list[Work | Hit]] = LRUCache(2000)
        self._under_way = Once[list[Work | Hit]]()
        self._pending: set[Query] = set()

    def wait_for(self, query: Query) -> float:
        """About how many seconds the query would wait for its turn."""
        if query in self._answers or query.stage in self._stopped:
            return 0
        pause = max(self._resume_at - monotonic(), self._transport.pace.seconds_until_turn(self._slot))
        return pause + len(self._pending) * self._delay

    def forget(self) -> None:
        self._answers.clear()
        self._stopped, self._failures = {}, 0

    def queue(self) -> tuple[int, float, float]:
        return len(self._pending), self._delay, max(self._resume_at - monotonic(), 0)

    @property
    def _delay(self) -> float:
        return 1 / self.source.rate if self.source.rate else 0

    async def ask(self, query: Query) -> list[Work | Hit]:
        """Raises `SourceError` if the question stays unanswered."""
        if query not in self._answers:
            self._pending.add(query)
            try:
                self._answers[query] = await self._under_way.run(query, partial(self._ask_in_turn, query))
            finally:
                self._pending.discard(query)
        return self._answers[query]

    async def _ask_in_turn(self, query: Query) -> list[Work | Hit]:
        async with self._turns:
            try:
                answers = await self._answers_to(query, _MAX_FOLLOW_UPS)
            except SourceError as error:
                known = len(self._stopped)
                self._note_failure(error, query)
                if isinstance(error, _QuotaSpentError) and len(self._stopped) > known:
                    await self._transport.gate.share_stop(
                        self._slot, {stage.name: why for stage, why in self._stopped.items()}
                    )
                raise
            self._failures = 0
            return answers

    def _note_failure(self, error: SourceError, query: Query) -> None:
        if isinstance(error, NoNetworkError) or query.stage in self._stopped:
            return
        self._failures += 1
        if isinstance(error, _QuotaSpentError) and query.stage is Stage.RATIONED:
            # Look-ups by identifier stay free when the allowance for searches is spent.
            self._stopped[query.stage] = str(error)
            logger.warning("No longer searching %s: %s.", self.name, error)
        elif isinstance(error, SourceUnusableError) or self._failures >= self.source.patience:
            is_explained = isinstance(error, SourceUnusableError)
            why = str(error) if is_explained else f"{self._failures} queries in a row failed ({error}); try again later"
            self._stopped = dict.fromkeys(Stage, why)
            logger.warning("No longer asking %s: %s.", self.name, why)

    async def _answers_to(self, query: Query, follow_ups: int) -> list[Work | Hit]:
        response = await self._reply_to(query)
        if self.source.is_empty(response, query):
            return []
        answers: list[Work | Hit] = []
        for answer in await in_background(self._parse, response, query):
            if not isinstance(answer, Query):
                answers.append(answer)
            elif follow_ups:
                answers += await self._answers_to(answer, follow_ups - 1)
        return answers

    def _parse(self, response: TextResponse, query: Query) -> list[Work | Hit | Query]:
        try:
            return list(self.source.parse(response, query))
        except SourceError:
            raise
        except Exception as error:
            logger.debug("%s gave a reply that cannot be read", self.name, exc_info=True)
            raise SourceError("its reply was malformed") from error

    async def _reply_to(self, query: Query) -> TextResponse:
        for attempt in range(1, ATTEMPTS + 1):
            response = await self._send(query)
            self.source.check(response)
            if response.status in self.source.parsed_statuses or self.source.is_empty(response, query):
                return response
            is_too_fast, pause = response.status in self.source.slow_down_statuses, retry_after(response)
            if not is_too_fast and (response.status < 500 or attempt > 1):
                break
            if is_too_fast and pause is None:
                pause = self.source.slow_down_seconds
            if (pause or 0) > LONGEST_PAUSE or attempt == ATTEMPTS:
                raise _QuotaSpentError(f"its rate limit or quota is spent; {self.source.quota_remedy()}")
            self._resume_at = monotonic() + (attempt if pause is None else pause)
            await self._transport.gate.pause(self._slot, attempt if pause is None else pause)
        raise SourceError(f"it answered HTTP {response.status}")

    async def _send(self, query: Query) -> TextResponse:
        url = query.url
        for _ in range(_MAX_REDIRECTS + 1):
            await asyncio.sleep(max(self._resume_at - monotonic(), 0))
            shared = await self._transport.gate.stop_of(self._slot) or {}
            self._stopped = {Stage[name]: why for name, why in shared.items()} | self._stopped
            if query.stage in self._stopped:
                raise SourceError(self._stopped[query.stage])
            # Set each time, because a source may slow down on what its replies' headers say.
            self._transport.pace.set(self._slot, self._delay, self.source.concurrency)
            reply = await self._transport.send(self._request(url, query))
            if isinstance(reply, Problem):
                raise (NoNetworkError if reply.cause is Cause.OFFLINE else SourceError)(reply.detail)
            target = redirect_target(reply)
            if target is None:
                return TextResponse(
                    reply.url, status=reply.status, headers=reply.headers, body=reply.body, encoding="utf-8"
                )
            # The key travels with the request, so it must stay with its service and stay encrypted.
            if host_of(target) != host_of(url) or (url.startswith("https:") and not target.startswith("https:")):
                break
            url = target
        raise SourceError("it redirected the query elsewhere")

    def _request(self, url: str, query: Query) -> Request:
        headers = self.source.headers() | ({"Content-Type": "application/json"} if query.body else {})
        meta = {"pase_slot": self._slot, "dont_obey_robotstxt": True, "dont_retry": True}
        return Request(
            url, method="POST" if query.body else "GET", body=query.body, headers=headers, meta=meta, priority=CERTAIN
        )
