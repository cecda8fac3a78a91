"""What came back for a request, and what it turns out to be: a page, a file or a problem."""

import hashlib
import re
from dataclasses import dataclass, field

from scrapy import exceptions
from scrapy.http import Response

from pase_crawler.matching.html import decode_html, parse_page, within_limit
from pase_crawler.matching.landing import landing_links
from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import is_for_people_only, is_shadow_library
from pase_crawler.matching.walls import (
    bot_wall,
    challenge_at,
    has_password_field,
    hints_at_paywall,
    names_login,
    speaks_of_outage,
)
from pase_crawler.model.causes import TRANSIENT, Cause
from pase_crawler.model.urls import host_of, names_document, path_of, url_key, web_url
from pase_crawler.pdf.formats import detect_format, is_zip
from pase_crawler.pdf.model import Format
from pase_crawler.search.documents import Body, File
from pase_crawler.search.interfaces import FORBIDDEN, Problem, Zip

STOPPED = Problem(Cause.INTERRUPTED, "the crawl was stopped")
_BROKE_OFF = Problem(Cause.SERVER_ERROR, "the reply broke off")
_LOGIN = Problem(Cause.PAYWALL, "it asks for a login")
_OTHER_TYPE = "it is neither a page nor a PDF or PostScript file"
_LONGEST_NOTICE = 4000
_CAPTURE = re.compile(r"(https?://web\.archive\.org/web/\d+id_/)(https?://.+)")


@dataclass(eq=False)
class Reply:
    """All that is kept of a response, which itself holds its request and every byte in memory."""

    url: str
    status: int
    headers: dict[str, str]
    """Their names are in lower case."""
    body: Body
    location: str | None = None
    """Where it redirects to."""
    is_partial: bool = False
    sets_cookie: bool = False
    is_in_session: bool = False
    """Whether its request had a cookie."""
    referer: str | None = field(default=None, init=False)
    content: Page | File | Problem | None = field(default=None, init=False)

    @classmethod
    def of(cls, response: Response) -> "Reply":
        headers = {
            name.decode("latin-1").lower(): b", ".join(dict.fromkeys(values)).decode("utf-8", "replace")
            for name, values in response.headers.items()
            if name != b"Set-Cookie"
        }
        target = response.headers.get("Location") if response.status in (301, 302, 303, 307, 308) else None
        location = web_url(target.decode("utf-8", "replace"), response.url) if target else None
        flags = (flag in response.flags for flag in ("partial", "sets_cookie", "in_session"))
        return cls(response.url, response.status, headers, Body(response.body), location, *flags)

    @property
    def may_depend_on_visitor(self) -> bool:
        """Whether it may be what a site tells a visitor who lacks its cookie, or who came from elsewhere."""
        is_page_for_file = self.status == 200 and names_document(self.url) and self._is_html
        return self.status in (302, 303, 307, 401, 403) or is_page_for_file

    @property
    def suits_other_workers(self) -> bool:
        """Whether it may be shared. Each worker has its own cookies, and must fetch the pages that set them."""
        has_cookies = self.sets_cookie or self.is_in_session
        return not (self.may_depend_on_visitor or (has_cookies and (self._is_html or self.status != 200)))

    @property
    def _is_html(self) -> bool:
        return "html" in self.headers.get("content-type", "") and not isinstance(self.content, File)

    @property
    def cache_key(self) -> str:
        """Only a success stands for other spellings of the address, since "http" may fail where "https" works."""
        return url_key(self.url) if self.status == 200 and not is_transient(self) else self.url


class ProblemError(exceptions.IgnoreRequest):
    """A downloader middleware's reason for not sending a request."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


def problem_of(error: BaseException | None) -> Problem:
    if isinstance(error, ProblemError):
        return error.problem
    text = f"{error} {error.__cause__!r}".lower() if error else ""
    if isinstance(error, exceptions.IgnoreRequest) and "robots" in text:
        return Problem(Cause.ROBOTS, "the site's robots.txt bars crawlers from it")
    if isinstance(error, exceptions.DownloadCancelledError) or "maxsize" in text:
        return Problem(Cause.TOO_LARGE, "it is larger than DOWNLOAD_MAXSIZE")
    if isinstance(error, exceptions.DownloadTimeoutError):
        return Problem(Cause.TIMEOUT, "the server did not answer in time")
    if "certificate" in text or "verificationerror" in text:
        return Problem(Cause.BAD_CERTIFICATE, "the server's TLS certificate is not valid")
    if isinstance(error, exceptions.CannotResolveHostError):
        return Problem(Cause.UNREACHABLE, "the host's name is not known")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Problem(Cause.UNREACHABLE, "the connection was refused")
    if isinstance(error, exceptions.ResponseDataLossError):
        return _BROKE_OFF
    return Problem(Cause.UNREACHABLE, f"the request failed ({type(error).__name__})")


def is_transient(reply: Reply | Problem) -> bool:
    """Whether the address may well answer otherwise a little later."""
    found = reply if isinstance(reply, Problem) else reply.content or _status_problem(reply.status, "")
    return isinstance(found, Problem) and found.cause in TRANSIENT


def barred(url: str) -> Problem | None:
    """Why an address is never requested."""
    if is_shadow_library(host_of(url)):
        return Problem(Cause.SHADOW_LIBRARY, "it is a shadow library, which PaSE does not use")
    if wall := challenge_at(url):
        return _behind(wall)
    if is_for_people_only(url):
        return Problem(Cause.FOR_PEOPLE_ONLY, "the site admits people and not programs")
    return None


def interpret(reply: Reply) -> Page | File | Problem:
    status, body, headers = reply.status, reply.body.read(), reply.headers
    # First, as a zip may hold a PDF's opening bytes as they are.
    if 200 <= status < 300 and is_zip(body):
        is_cut = reply.is_partial and b"PK\5\6" not in body[-66_000:]
        return _BROKE_OFF if is_cut else Zip(Cause.NOT_A_DOCUMENT, _OTHER_TYPE, reply.body)
    if 200 <= status < 300 and (file_format := detect_format(body)):
        # Without a stated length, a reply that was cut off looks whole.
        if reply.is_partial and file_format is Format.PDF and b"%%EOF" not in body[-2048:]:
            return _BROKE_OFF
        return File(reply.url, reply.body, file_format, hashlib.sha256(body).hexdigest())
    content_type = headers.get("content-type", "")
    is_text = b"\0" not in body[:1024] or body.startswith((b"\xff\xfe", b"\xfe\xff"))
    html = within_limit(decode_html(body, content_type)) if is_text else ""
    if wall := bot_wall(html, headers.get("cf-mitigated", "")) or (headers.get("x-amzn-waf-action") and "AWS WAF"):
        return _behind(wall)
    if not 200 <= status < 300:
        return _status_problem(status, html)
    if not body and names_document(reply.url):
        return Problem(Cause.SERVER_ERROR, "the server sent an empty file")
    if "html" not in content_type and "<" not in html[:1024]:
        return Problem(Cause.NOT_A_DOCUMENT, _OTHER_TYPE)
    page = _parse_capture(reply.url, html) or parse_page(reply.url, html, headers.get("link", ""))
    if _is_only_a_notice_of_outage(page):
        return Problem(Cause.SERVER_ERROR, "the site says that it is down for now")
    return _LOGIN if _is_only_a_login(page) and has_password_field(html) else page


def _behind(wall: str) -> Problem:
    return Problem(Cause.BLOCKED, f"a bot check ({wall}) stands in front of it")


def _parse_capture(url: str, html: str) -> Page | None:
    """A page of the Wayback Machine's, whose links are resolved against the address that was captured."""
    capture = _CAPTURE.fullmatch(url)
    if not capture or not (original := web_url(capture[2])):
        return None
    page = parse_page(original, html)
    page.url, page.scripted = url, None
    for link in page.links:
        # A document is asked of its own site first, so that the archive is never a way round a paywall.
        if host_of(link.url) == host_of(original) and not link.is_document:
            link.url = capture[1] + link.url
    return page


def _is_only_a_login(page: Page) -> bool:
    """Many an open page has a login form in its margin."""
    return (names_login(f"{page.title} {path_of(page.url)}") or not page.links) and not landing_links(page)


def _is_only_a_notice_of_outage(page: Page) -> bool:
    """A working page may carry such a notice too, and a paper may be about maintenance."""
    if len(page.text.raw) > _LONGEST_NOTICE or "citation_title" in page.meta:
        return False
    is_bare = names_document(page.url) or len(page.links) < 2
    said = f"{page.title}\n{page.text.raw}" if is_bare else page.title
    return speaks_of_outage(said) and not any(link.is_document and link.url != page.url for link in page.links)


def _status_problem(status: int, html: str) -> Problem:
    if status in (401, 402):
        return Problem(Cause.PAYWALL, f"it needs a login or a payment (HTTP {status})")
    if status == 403:
        is_for_subscribers = has_password_field(html) or hints_at_paywall(re.sub("<[^<>]*>", "", html))
        return Problem(Cause.PAYWALL, "it is for subscribers (HTTP 403)") if is_for_subscribers else FORBIDDEN
    if status in (406, 418, 429, 451):
        return Problem(Cause.BLOCKED, f"the server refused the crawler (HTTP {status})")
    if status >= 500 or status == 408:
        return Problem(Cause.SERVER_ERROR, f"the server failed (HTTP {status})")
    return Problem(Cause.DEAD_LINK, f"the link is dead (HTTP {status})")
