"""Each site's cookies, in memory. Scrapy's own middleware downloads the public suffix list, and keeps all for ever."""

from functools import cache, lru_cache
from http.cookiejar import DefaultCookiePolicy
from typing import TYPE_CHECKING

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from pase_crawler.crawl.hosts import Middleware
from pase_crawler.model.urls import host_name

if TYPE_CHECKING:
    from tldextract import TLDExtract

_REMEMBERED_SITES = 5000
_MAX_COOKIES = 180
_MAX_COOKIE_BYTES = 4096
_POLICY = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)


class CookiesMiddleware(Middleware):
    """A jar for each registered domain, so that no cookie can pass between sites. Sources get none."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        super().__init__(crawler)
        self._jars: LRUCache[str, CookieJar] = LRUCache(_REMEMBERED_SITES)

    def process_request(self, request: Request) -> None:
        if self._jars and "pase_slot" not in request.meta and (jar := self._jars.get(_site(host_name(request.url)))):
            request.headers.pop("Cookie", None)
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Cookie" in request.headers:
            response.flags.append("in_session")
        if "Set-Cookie" in response.headers and "pase_slot" not in request.meta:
            response.flags.append("sets_cookie")
            jar = self._jars.setdefault(_site(host_name(request.url)), CookieJar(_POLICY))
            for cookie in jar.make_cookies(response, request)[:_MAX_COOKIES]:
                if len(cookie.name) + len(cookie.value or "") <= _MAX_COOKIE_BYTES:
                    jar.set_cookie_if_ok(cookie, request)
            if len(jar) > _MAX_COOKIES:
                jar.clear()
        return response


@lru_cache(maxsize=_REMEMBERED_SITES)
def _site(host: str) -> str:
    parts = _suffix_list()(host)
    if parts.suffix:
        return f"{parts.domain}.{parts.suffix}"
    return host if parts.ipv4 else ".".join(host.split(".")[-2:])


@cache
def _suffix_list() -> "TLDExtract":
    """The copy that comes with the package."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
