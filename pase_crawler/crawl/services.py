"""Send a source's queries at its rate, and stop asking when it is spent or broken."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response, TextResponse

from pase_crawler.concurrency import SharedTasks, in_background
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.hosts import Backoff, retry_after
from pase_crawler.crawl.replies import Reply
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import CERTAIN
from pase_crawler.model.questions import Hit, NoNetworkError, Query, SourceError, SourceUnusableError, Stage, Work
from pase_crawler.model.urls import host_of
from pase_crawler.search.interfaces import Problem
from pase_crawler.sources import Source

logger = logging.getLogger(__name__)
LONGEST_PAUSE = 90
"""A service that asks for a longer wait has run out of quota."""
_SPENT_SECONDS = 3600
_MAX_FOLLOW_UPS = 3


class _QuotaSpentError(SourceUnusableError):
    pass


class SourceClient:
    def __init__(self, source: Source, fetcher: Fetcher) -> None:
        self.source, self.name, self.queries = source, source.name, source.queries
        self._fetcher, self._hosts, self._slot = fetcher, fetcher.hosts, f"source:{source.name}"
        self._backoff = Backoff(self._is_refusal, source.slow_down_seconds, LONGEST_PAUSE)
        # Queries wait here and not in the scheduler, so that none is sent once the source has stopped.
        self._turns = asyncio.Semaphore(source.concurrency)
        self._failures = 0
        self._stopped: dict[Stage, str] = {}
        self._answers: LRUCache[Query, list[Work | Hit]] = LRUCache(2000)
        self._under_way = SharedTasks()
        self._pending: set[Query] = set()

    def wait_for(self, query: Query) -> float:
        """About how many seconds the query would wait for its turn."""
        count, delay, pause = self.queue()
        return 0 if query in self._answers or query.stage in self._stopped else pause + count * delay

    def queue(self) -> tuple[int, float, float]:
        delay = 1 / self.source.rate if self.source.rate else 0
        return len(self._pending), delay, self._hosts.pace.seconds_until_turn(self._slot)

    def forget(self) -> None:
        self._answers.clear()
        self._stopped, self._failures = {}, 0

    async def ask(self, query: Query) -> list[Work | Hit]:
        if query not in self._answers:
            self._pending.add(query)
            try:
                self._answers[query] = await self._under_way.run(query, partial(self._ask_in_turn, query))
            finally:
                self._pending.discard(query)
        return self._answers[query]

    async def _ask_in_turn(self, query: Query) -> list[Work | Hit]:
        async with self._turns:
            if spent := await self._hosts.coordinator.why_closed(f"{self._slot}:{query.stage.name}"):
                self._stopped.setdefault(query.stage, spent.detail)
            if query.stage in self._stopped:
                raise SourceError(self._stopped[query.stage])
            try:
                answers = await self._answers_to(query, _MAX_FOLLOW_UPS)
            except SourceError as error:
                if not isinstance(error, NoNetworkError) and query.stage not in self._stopped:
                    await self._note_failure(error, query)
                raise
            self._failures = 0
            return answers

    async def _note_failure(self, error: SourceError, query: Query) -> None:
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
        for stage in list(self._stopped) if isinstance(error, _QuotaSpentError) else ():
            spent = Problem(Cause.SOURCE_FAILED, str(error))
            await self._hosts.coordinator.close(f"{self._slot}:{stage.name}", spent, _SPENT_SECONDS)

    async def _answers_to(self, query: Query, follow_ups: int) -> list[Work | Hit]:
        _, reply = await self._fetcher.follow(query.url, partial(self._send, query))
        if isinstance(reply, Problem):
            raise (NoNetworkError if reply.cause is Cause.OFFLINE else SourceError)(reply.detail)
        response = _as_text(Response(reply.url, reply.status, reply.headers, reply.body.read()))
        self.source.check(response)
        if self.source.is_empty(response, query):
            return []
        if reply.status not in self.source.parsed_statuses:
            if reply.status in self.source.slow_down_statuses or (retry_after(response) or 0) > LONGEST_PAUSE:
                raise _QuotaSpentError(f"its rate limit or quota is spent; {self.source.quota_remedy()}")
            raise SourceError(f"it answered HTTP {reply.status}")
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

    async def _send(self, query: Query, url: str) -> Reply | Problem:
        # The key travels with the request, so it must stay with its service and stay encrypted.
        if host_of(url) != host_of(query.url) or (query.url.startswith("https:") and not url.startswith("https:")):
            return Problem(Cause.SOURCE_FAILED, "it redirected the query elsewhere")
        # Set each time, because a source may slow down on what its replies' headers say.
        self._hosts.pace.set_pace(self._slot, self.queue()[1], self.source.concurrency)
        headers = self.source.headers() | ({"Content-Type": "application/json"} if query.body else {})
        meta = {"pase_slot": self._slot, "pase_backoff": self._backoff, "dont_obey_robotstxt": True}
        method = "POST" if query.body else "GET"
        return await self._fetcher.send(
            Request(url, method=method, body=query.body, headers=headers, meta=meta, priority=CERTAIN)
        )

    def _is_refusal(self, response: Response) -> bool:
        """One that the source itself takes for a final error is not waited out."""
        if response.status in {*self.source.slow_down_statuses, 503} - {*self.source.parsed_statuses}:
            with suppress(SourceError):
                self.source.check(_as_text(response))
                return True
        return False


def _as_text(response: Response) -> TextResponse:
    return TextResponse(response.url, response.status, response.headers, response.body, encoding="utf-8")
