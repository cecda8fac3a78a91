"""Send a source's queries at its rate, many in one request where it can, and rest it when it is spent or broken."""

import asyncio
import logging
import math
from contextlib import suppress
from functools import partial
from itertools import islice
from time import monotonic

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response, TextResponse

from pase_crawler.concurrency import in_background
from pase_crawler.configuration import number
from pase_crawler.crawl.fetcher import Fetcher
from pase_crawler.crawl.hosts import REST_SECONDS, Backoff, retry_after
from pase_crawler.crawl.replies import Reply
from pase_crawler.model.causes import Cause
from pase_crawler.model.leads import CERTAIN
from pase_crawler.model.questions import (
    Hit,
    NoNetworkError,
    Query,
    QuotaSpentError,
    SourceError,
    SourceUnusableError,
    Stage,
    Work,
)
from pase_crawler.model.urls import host_of
from pase_crawler.reporting.forecast import Queue
from pase_crawler.search.interfaces import CLOCK, Problem
from pase_crawler.sources import Source

logger = logging.getLogger(__name__)
LONGEST_PAUSE = 90
"""A service that asks for a longer wait has run out of quota."""
_SHARED_REST = 3600
_MAX_FOLLOW_UPS = 3
_Answers = list[Work | Hit]


class _TooFastError(QuotaSpentError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class _BadQueryError(SourceError):
    pass


class SourceClient:
    def __init__(self, source: Source, fetcher: Fetcher) -> None:
        self.source, self.name, self.queries = source, source.name, source.queries
        self.knows_arxiv_versions = source.knows_arxiv_versions
        self.records_have_home_pages = source.records_have_home_pages
        self._fetcher, self._hosts, self._slot = fetcher, fetcher.hosts, f"source:{source.name}"
        self._backoff = Backoff(self._is_refusal, source.slow_down_seconds, LONGEST_PAUSE)
        self._batch_size, self._failures, self._asked = source.batch_size, 0, 0
        self._rest = number(fetcher.crawler.settings, "PASE_SOURCE_REST")
        self._resting: dict[Stage, tuple[SourceError, float]] = {}
        """Why each stage is not asked, and until when."""
        self._answers: LRUCache[Query, _Answers] = LRUCache(2000)
        # Queries wait here and not in the scheduler, so that they can be combined, and none is sent during a rest.
        self._unsent: dict[Query, None] = {}
        self._pending: dict[Query, asyncio.Future[_Answers | Exception]] = {}
        self._senders: set[asyncio.Task[None]] = set()

    def wait_for(self, query: Query) -> float:
        """About how many seconds the query would wait for its turn."""
        waiting, seconds_each, pause, *_ = self.queue()
        if len(self._pending) > len(self._unsent):
            # A request on its way may not have taken its turn yet.
            pause = max(pause, self._delay)
        return 0 if query in self._answers or self._why_resting(query.stage) else pause + waiting * seconds_each

    def queue(self) -> Queue:
        share = 1 / self._batch_size if any(query.clause for query in islice(self._pending, 1)) else 1
        pause = self._hosts.pace.seconds_until_turn(self._slot)
        return Queue(len(self._pending), self._delay * share, pause, self._asked, self._delay)

    def forget(self) -> None:
        self._answers.clear()
        self._resting, self._failures = {}, 0

    def close(self) -> None:
        for sender in self._senders:
            sender.cancel()

    async def ask(self, query: Query) -> _Answers:
        if query in self._answers:
            return self._answers[query]
        if query not in self._pending:
            self._pending[query], self._unsent[query] = asyncio.get_running_loop().create_future(), None
            self._asked += 1
            self._senders = {sender for sender in self._senders if not sender.done()}
            if len(self._senders) < self.source.concurrency:
                self._senders.add(asyncio.create_task(self._send_all()))
        if isinstance(answers := await asyncio.shield(self._pending[query]), Exception):
            raise answers.with_traceback(None)
        return answers

    @property
    def _delay(self) -> float:
        return 1 / self.source.rate if self.source.rate else 0

    def _why_resting(self, stage: Stage) -> SourceError | None:
        error, until = self._resting.get(stage, (None, 0))
        return error if until > monotonic() else None

    async def _send_all(self) -> None:
        # A request serves many citations, so its time is charged to none.
        CLOCK.set(None)
        while first := next(iter(self._unsent), None):
            if first.clause and not self._why_resting(first.stage):
                # More may join until the source's turn has come.
                await asyncio.sleep(self._hosts.pace.seconds_until_turn(self._slot))
            if batch := self._take_batch():
                try:
                    answers: dict[Query, _Answers | Exception] = {**await self._ask_patiently(batch)}
                except Exception as error:
                    answers = dict.fromkeys(batch, error)
                for query, answer in answers.items():
                    self._pending.pop(query).set_result(answer)
                    if not isinstance(answer, Exception):
                        self._answers[query] = answer

    def _take_batch(self) -> list[Query]:
        batch = list(islice(self._unsent, 1))
        if batch and batch[0].clause:
            alike = (query for query in self._unsent if query.clause and query.stage is batch[0].stage)
            batch = list(islice(alike, self._batch_size))
            while batch[1:] and len(self.source.combine(batch).url) > self.source.longest_address:
                batch.pop()
        for query in batch:
            del self._unsent[query]
        return batch

    async def _ask_patiently(self, batch: list[Query]) -> dict[Query, _Answers]:
        """Queries wait out two short rests of a source that keeps saying "too fast". A long one fails them."""
        stage, rests = batch[0].stage, iter((self._rest, 2 * self._rest))
        while True:
            spent = await self._hosts.coordinator.why_closed(f"{self._slot}:{stage.name}")
            if resting := self._why_resting(stage) or (spent and QuotaSpentError(spent.detail)):
                raise resting
            try:
                answers = await self._answers_to_each(batch)
            except SourceError as error:
                if isinstance(error, _TooFastError) and error.seconds <= LONGEST_PAUSE and (rest := next(rests, 0)):
                    logger.warning("Resting %s for %.0f s: it says that it is asked too often.", self.name, rest)
                    self._hosts.pace.pause(self._slot, rest)
                    await self._hosts.coordinator.pause(self._slot, rest)
                    continue
                if not isinstance(error, NoNetworkError) and not self._why_resting(stage):
                    await self._note_failure(error, stage)
                raise
            self._failures = 0
            return answers

    async def _note_failure(self, error: SourceError, stage: Stage) -> None:
        self._failures += 1
        if isinstance(error, _TooFastError):
            seconds = max(error.seconds, REST_SECONDS)
        elif isinstance(error, SourceUnusableError):
            seconds = math.inf
        elif self._failures >= self.source.patience:
            seconds, error = REST_SECONDS, SourceError(f"{self._failures} queries in a row failed ({error})")
        else:
            return
        # Look-ups by identifier stay free when the allowance for searches is spent.
        only_searches = isinstance(error, _TooFastError) and stage is Stage.RATIONED
        span = f" for {seconds / 60:.0f} min" if seconds < math.inf else ""
        logger.warning("No longer %s %s%s: %s.", "searching" if only_searches else "asking", self.name, span, error)
        for each in [stage] if only_searches else Stage:
            self._resting[each] = error, monotonic() + seconds
        for each in list(self._resting) if isinstance(error, _TooFastError) else ():
            problem = Problem(Cause.SOURCE_FAILED, str(error))
            await self._hosts.coordinator.close(f"{self._slot}:{each.name}", problem, min(seconds, _SHARED_REST))

    async def _answers_to_each(self, batch: list[Query]) -> dict[Query, _Answers]:
        """A batch is halved if the service does not take it, or if its answers may not all have fitted."""
        if not batch[1:]:
            return {batch[0]: await self._answers_to(batch[0])}
        try:
            answers = await self._answers_to(combined := self.source.combine(batch))
            if not combined.most or len(answers) < combined.most:
                return await in_background(self._shared_out, batch, answers)
        except _BadQueryError:
            self._batch_size = min(self._batch_size, len(batch) // 2)
        half = len(batch) // 2
        return await self._answers_to_each(batch[:half]) | await self._answers_to_each(batch[half:])

    def _shared_out(self, batch: list[Query], answers: _Answers) -> dict[Query, _Answers]:
        return {query: [answer for answer in answers if self.source.is_answer_to(query, answer)] for query in batch}

    async def _answers_to(self, query: Query, follow_ups: int = _MAX_FOLLOW_UPS) -> _Answers:
        _, reply = await self._fetcher.follow(query.url, partial(self._send, query))
        if isinstance(reply, Problem):
            raise (NoNetworkError if reply.cause is Cause.OFFLINE else SourceError)(reply.detail)
        response = _as_text(Response(reply.url, reply.status, reply.headers, reply.body.read()))
        self.source.check(response)
        if self.source.is_empty(response, query):
            return []
        if reply.status not in self.source.parsed_statuses:
            seconds = retry_after(response) or 0
            if seconds > LONGEST_PAUSE or reply.status in self.source.slow_down_statuses:
                raise _TooFastError(f"its rate limit or quota is spent; {self.source.quota_remedy()}", seconds)
            error = _BadQueryError if reply.status in (400, 413, 414) else SourceError
            raise error(f"it answered HTTP {reply.status}")
        answers: _Answers = []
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
        self._hosts.pace.set_pace(self._slot, self._delay, self.source.concurrency)
        headers = self.source.headers() | ({"Content-Type": "application/json"} if query.body else {})
        meta = {"pase_slot": self._slot, "pase_backoff": self._backoff, "dont_obey_robotstxt": True}
        method = "POST" if query.body else "GET"
        return await self._fetcher.send(
            Request(url, method=method, body=query.body, headers=headers, meta=meta, priority=CERTAIN)
        )

    def _is_refusal(self, response: Response) -> bool:
        """Whether the reply says to slow down. One that the source reports as an error does not count."""
        if response.status in {*self.source.slow_down_statuses, 503} - {*self.source.parsed_statuses}:
            with suppress(SourceError):
                self.source.check(_as_text(response))
                return True
        return False


def _as_text(response: Response) -> TextResponse:
    return TextResponse(response.url, response.status, response.headers, response.body, encoding="utf-8")
