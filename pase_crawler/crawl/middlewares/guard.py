"""Keep strangers' pages from leading the crawl into the user's own network."""

import ipaddress
import socket
from contextlib import suppress
from functools import cached_property
from typing import Any, cast
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from pase_crawler.crawl.hosts import Middleware
from pase_crawler.crawl.replies import ProblemError
from pase_crawler.model.causes import Cause
from pase_crawler.model.urls import host_name
from pase_crawler.search.interfaces import Problem

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa", ".localdomain")
_CARRIES_IPV4 = (
    ipaddress.ip_network("64:ff9b::/96"),
    ipaddress.ip_network("::/96"),
    ipaddress.ip_network("::ffff:0:0/96"),
)


def as_address(host: str) -> Address | None:
    """Resolvers also take an IPv4 address as one number, in octal or in hexadecimal."""
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    with suppress(OSError, ValueError):
        return ipaddress.IPv4Address(socket.inet_aton(host))
    return None


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        is_wrapped = any(address in network for network in _CARRIES_IPV4)
        address = ipaddress.IPv4Address(address.packed[-4:]) if is_wrapped else address.sixtofour or address
    return address.is_global and not address.is_multicast and not getattr(address, "is_site_local", False)


class GuardMiddleware(Middleware):
    """It sees each hop of a redirect, robots.txt, and all that the browser asks for."""

    async def process_request(self, request: Request) -> None:
        host = host_name(request.url)
        if self._is_trusted(request):
            return
        if address := as_address(host):
            self._check(host, address)
        elif not request.meta.get("proxy"):
            # The connection takes the same answer from Scrapy's cache, so a name cannot change in between.
            self._check(host, await _resolve(urlsplit(request.url).hostname or ""))
        elif _is_local_name(host):
            raise _refusal(host)

    def process_response(self, request: Request, response: Response) -> Response:
        """With another resolver, or without its cache, the connection may have gone elsewhere."""
        host = host_name(request.url)
        address = as_address(host) if request.meta.get("proxy") else response.ip_address
        if address and not self._is_trusted(request):
            self._check(host, address)
        if not is_public(address) if address else _is_local_name(host):
            self.hosts.private.add(host)
        return response

    def _is_trusted(self, request: Request) -> bool:
        return "pase_slot" in request.meta or host_name(request.url) in self.hosts.may_be_private

    def _check(self, host: str, address: Address) -> None:
        if not is_public(address) and not any(address in network for network in self._networks):
            raise _refusal(host)

    @cached_property
    def _networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        ranges = (entry for entry in self.hosts.may_be_private if "/" in entry)
        return [ipaddress.ip_network(entry, strict=False) for entry in ranges]


def _is_local_name(host: str) -> bool:
    return "." not in host or host.endswith(_LOCAL_ENDINGS)


def _refusal(host: str) -> ProblemError:
    detail = f"{host} is a private address (see PASE_ALLOW_PRIVATE)"
    return ProblemError(Problem(Cause.PRIVATE_ADDRESS, detail))


async def _resolve(host: str) -> Address:
    from twisted.internet import reactor

    try:
        return ipaddress.ip_address(await maybe_deferred_to_future(cast(Any, reactor).resolve(host)))
    except (DNSLookupError, TimeoutError, UnicodeError) as error:
        raise CannotResolveHostError(str(error)) from None
