"""Tell a server's failure from the network's. Give up quickly if there never was a network, and wait out a drop."""

import asyncio
import ipaddress
import logging
import re
from functools import cached_property
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from pase_crawler.crawl.hosts import Backoff, Middleware
from pase_crawler.crawl.internals import is_closing, slot_of
from pase_crawler.crawl.replies import STOPPED, ProblemError, barred
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_of, names_document, origin_of, web_url
from pase_crawler.search.findings import OFFLINE_ADVICE
from pase_crawler.search.interfaces import Problem

logger = logging.getLogger(__name__)
PROBE_SECONDS = 7
_MAX_PROBES = 12
_MAX_WITNESSES = 4
_RECHECK_SECONDS = 120
_SILENCE_SECONDS = 4
_STEP_SECONDS = 0.3
_LONGEST_GAP = 15
# Searched for one by one, because a single pattern for all of them is many times slower.
_PORTAL_WORDS = (
    b"wi-?fi", rb"wlan\b", b"hotspot", b"captive", b"wispaccessgateway", b"guest (?:network|access|portal)",
    b"internet access", b"network access", b"access the (?:internet|network)", b"connect to the (?:internet|network)",
)  # fmt: skip
_PORTAL_ADVICE = "If this network has a sign-in page, open any site in a browser and sign in."
_NEVER = Backoff(lambda _: False)


class NetworkMiddleware(Middleware):
    """A failure, or a reply that a captive portal may have given, is held back until some server has answered.

    If none does, the crawl is paused and the request is sent again later. With no network from the start, or after
    `PASE_NETWORK_WAIT`, remote requests fail for two minutes without being sent. Loopback servers are unaffected.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._verifies = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._witnesses: dict[str, str] = {}
        """The servers whose answers last proved that there is a network, with their slots."""
        self._has_answer = False
        self._proved_at = self._checked_at = self._lost_at = self._restored_at = 0.0
        self._check: asyncio.Task[bool] | None = None
        self._watch: asyncio.Task[None] | None = None
        self._probing: dict[str, asyncio.Task[Response | None]] = {}
        crawler.signals.connect(self._note_headers, signals.headers_received)
        crawler.signals.connect(self._end_tasks, signals.spider_closed)

    async def process_request(self, request: Request) -> None:
        if request.meta.pop("pase_hurried", False):
            request.meta["download_timeout"] = self._timeout
        if not _is_watched(request):
            return
        if self._check and self._check.done() and monotonic() > self._checked_at + _RECHECK_SECONDS:
            self._check = None
        if self._check and (self._lost_at or not self._has_answer):
            await self._require_network()
        elif not self._has_answer and self._first_probes and self._timeout > PROBE_SECONDS:
            request.meta.update(download_timeout=PROBE_SECONDS, pase_hurried=True)
        request.meta["pase_sent"] = monotonic()
        self._watch = self._watch or asyncio.create_task(self._watch_for_silence())

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not _is_remote(request.url) or self._is_secure(request):
            return response
        if not _is_doubtful(request, response):
            if _is_robots(response.url) or not _is_page(response):
                self._note_proof(request)
        elif not _is_watched(request):
            return response
        elif self._witnesses:
            if await self._met_drop(request):
                return request.copy()
        elif self._lost_at or not self._has_answer:
            self._check = self._check or asyncio.create_task(self._is_online(response))
            await self._require_network()
        self._has_answer = True
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if request.meta.pop("pase_cut_off", False) and not is_closing(self.crawler):
            return request.copy()
        if isinstance(exception, IgnoreRequest | DownloadCancelledError) or not _is_watched(request):
            return None
        was_cut_short = request.meta.get("pase_hurried") and isinstance(exception, DownloadTimeoutError)
        if was_cut_short and self._has_answer:
            return request.copy()
        if self._witnesses:
            return request.copy() if await self._met_drop(request) else None
        if not self._has_answer and self._first_probes:
            self._check = self._check or asyncio.create_task(self._is_online())
            await self._require_network()
        return request.copy() if was_cut_short else None

    def _end_tasks(self) -> None:
        for task in filter(None, (self._watch, self._check)):
            task.cancel()

    def _is_secure(self, request: Request) -> bool:
        return self._verifies and request.url.startswith("https:")

    def _note_headers(self, request: Request) -> None:
        if self._is_secure(request) and _is_remote(request.url):
            self._note_proof(request)

    def _note_proof(self, request: Request) -> None:
        self._has_answer, self._proved_at, origin = True, monotonic(), origin_of(request.url)
        self._witnesses.pop(origin, None)
        self._witnesses[origin] = slot_of(request)
        if len(self._witnesses) > _MAX_WITNESSES:
            del self._witnesses[next(iter(self._witnesses))]
        if self._lost_at and (not self._check or self._check.done()):
            self._lost_at, self._check = 0, None

    async def _require_network(self) -> None:
        assert self._check
        if not await asyncio.shield(self._check):
            raise ProblemError(STOPPED if is_closing(self.crawler) else Problem(Cause.OFFLINE, "there is no network"))

    @cached_property
    def _first_probes(self) -> dict[str, str]:
        spider: Any = self.crawler.spider
        services = [url for url in spider.service_addresses() if _is_remote(url)]
        remote = (
            url
            for url in [*services, *spider.options.seeds, *spider.tasks.first_addresses()]
            if _is_remote(url) and not barred(url)
        )
        origins = list({host_of(url): origin_of(url) for url in remote}.values())[:_MAX_PROBES]
        # A service is seldom down, but the silence of one ordinary site proves nothing about the network.
        return {origin: f"probe:{host_of(origin)}" for origin in origins} if services or len(origins) > 1 else {}

    async def _is_online(self, doubtful: Response | None = None) -> bool:
        """Before any server has answered, all the crawl's services and sites are tried at once."""
        replies = [doubtful] if doubtful else []
        for probe in asyncio.as_completed([self._probe(*one) for one in self._first_probes.items()]):
            replies += filter(None, [await probe])
            if self._witnesses:
                return True
        if replies and not _are_from_portal(replies):
            self._has_answer, self._lost_at = True, 0
            return True
        self._checked_at = self._lost_at = monotonic()
        hosts = [host_of(origin) for origin in self._first_probes]
        if replies:
            logger.warning("There seems to be no network: one page answers for every site. %s", _PORTAL_ADVICE)
        else:
            silent = f"none of {len(hosts)} servers answered" if hosts[1:] else f"{hosts[0]} is silent"
            logger.warning("There seems to be no network: %s. %s", silent, OFFLINE_ADVICE)
        return False

    async def _met_drop(self, request: Request) -> bool:
        """Whether the network was down for the request, and is back. Raises if it stays down."""
        sent: float = request.meta.get("pase_sent", self._restored_at)
        if self._restored_at <= sent:
            if not self._start_check(request):
                return False
            await self._require_network()
        return self._restored_at > sent

    def _start_check(self, request: Request) -> bool:
        """Returns whether a check is running. None starts if the request's own server is the only one known."""
        if not self._check or (self._check.done() and self._check.result()):
            known = self._witnesses | (self._first_probes if "pase_slot" in request.meta else {})
            if all(host_of(origin) == host_of(request.url) for origin in known):
                return False
            self._check = asyncio.create_task(self._wait_for_network())
        return True

    async def _watch_for_silence(self) -> None:
        """Requests may hang instead of failing, and time out only when the network is long back."""
        looked_at = 0.0
        while await asyncio.sleep(1, self.hosts.pace.active):
            transfers, limit = self.hosts.pace.transfers, monotonic() - _SILENCE_SECONDS
            slow = [one for one in transfers.values() if _is_watched(one) and looked_at < one.meta["pase_sent"] < limit]
            if self._witnesses and self._proved_at < limit and any(map(self._start_check, slow)):
                looked_at = monotonic()
        self._watch = None

    def _resend_unanswered(self) -> None:
        for transfer, request in self.hosts.pace.transfers.items():
            if _is_watched(request) and "pase_unanswered_since" in request.meta:
                request.meta["pase_cut_off"] = True
                transfer.cancel()

    async def _wait_for_network(self) -> bool:
        since, patience = monotonic(), self.hosts.network_wait
        while not await self._is_proved(since):
            if not self._lost_at and not is_closing(self.crawler):
                self._lost_at = monotonic()
                message = "The network has gone. The crawl is paused until it is back, for up to %g s. %s"
                logger.warning(message, patience, _PORTAL_ADVICE)
            self._checked_at = monotonic()
            if is_closing(self.crawler):
                return False
            if (waited := monotonic() - self._lost_at) >= patience:
                logger.warning("The network is still gone after PASE_NETWORK_WAIT. Run again once it is back.")
                return False
            await self._sleep(min(waited / 4, _LONGEST_GAP), since)
        if self._lost_at:
            logger.warning("The network is back after a pause of %.0f s.", monotonic() - self._lost_at)
            self._lost_at, self._restored_at = 0, monotonic()
            self._resend_unanswered()
        return True

    async def _is_proved(self, since: float) -> bool:
        """Whether some server has answered after `since`. If no request shows that, known servers are probed."""
        pace, probes = self.hosts.pace, list[asyncio.Task[Response | None]]()
        witnesses = sorted(self._witnesses.items(), key=lambda one: pace.seconds_until_turn(one[1]))
        others = [one for one in self._first_probes.items() if one[0] not in self._witnesses][:_MAX_WITNESSES]
        for origin, slot in witnesses + others:
            await self._sleep(0 if self._lost_at else _STEP_SECONDS, since, probes)
            if self._proved_at > since or is_closing(self.crawler):
                return self._proved_at > since
            is_full = pace.sending(slot) >= pace.concurrency(slot)
            probes.append(self._probe(origin, f"probe:{host_of(origin)}" if is_full else slot))
        await self._sleep(PROBE_SECONDS + 1, since, probes)
        return self._proved_at > since

    async def _sleep(self, seconds: float, since: float, probes: list[asyncio.Task[Any]] | None = None) -> None:
        """It ends early once there is proof, the probes have failed, or the crawl is stopped."""
        end = monotonic() + seconds
        while monotonic() < end and self._proved_at <= since and not is_closing(self.crawler):
            if probes and all(probe.done() for probe in probes):
                return
            await asyncio.sleep(0.05)

    def _probe(self, origin: str, slot: str) -> asyncio.Task[Response | None]:
        async def send() -> Response | None:
            meta = {"pase_probe": True, "pase_slot": slot, "pase_backoff": _NEVER, "download_timeout": PROBE_SECONDS}
            meta |= dict.fromkeys(("dont_obey_robotstxt", "dont_retry"), True)
            try:
                return await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
            except Exception:
                return None
            finally:
                del self._probing[origin]

        if origin not in self._probing:
            self._probing[origin] = asyncio.create_task(send())
        return self._probing[origin]


def _is_doubtful(request: Request, response: Response) -> bool:
    """Whether a reply that is not encrypted may be a captive portal's, or a proxy's that has lost its network."""
    if response.status == 511 or (request.meta.get("proxy") and response.status in (502, 503, 504)):
        return True
    if response.status in (302, 303, 307):
        return host_of(_target(response)) != host_of(response.url)
    is_for_file = _is_robots(response.url) or names_document(response.url)
    return _is_page(response) and (is_for_file or _names_portal(response))


def _are_from_portal(replies: list[Response]) -> bool:
    """Whether doubtful replies come from a captive portal.

    A real page may speak of Wi-Fi, but no robots.txt does, and different sites do not all give the same reply.
    """
    if any(one.status == 511 or (_is_robots(one.url) and _names_portal(one)) for one in replies):
        return True
    titles = (re.search(rb"(?is)<title>(.+?)<", one.body[:30_000]) for one in replies)
    marks = {host_of(_target(one)) or (title and title[1]) for one, title in zip(replies, titles, strict=True)}
    return len({host_of(one.url) for one in replies}) > 1 and len(marks) == 1 and all(marks)


def _names_portal(response: Response) -> bool:
    head = (_target(response).encode() + response.body[:20_000]).lower()
    return any(re.search(pattern, head) for pattern in _PORTAL_WORDS)


def _target(response: Response) -> str:
    location = (response.headers.get("Location") or b"").decode("latin-1")
    return (location and web_url(location, response.url)) or ""


def _is_page(response: Response) -> bool:
    return response.status == 200 and response.body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _is_robots(url: str) -> bool:
    return url.endswith("/robots.txt")


def _is_watched(request: Request) -> bool:
    return _is_remote(request.url) and "pase_probe" not in request.meta


def _is_remote(url: str) -> bool:
    host = host_of(url)
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost" and not host.endswith(".localhost")
