"""Who may call the server, and with how much."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pase_crawler.web.errors import error_response

MAX_BODY_BYTES = 50 * 1024**2
_SMALL_BODY_BYTES = 64 * 1024
_POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@dataclass(frozen=True)
class Access:
    token: str = ""
    """What calls that start work must show. Empty if they need none."""
    hosts: tuple[str, ...] = ()
    """Names that the server goes by, beside its address."""
    is_public: bool = False
    is_open_only: bool = False
    """Whether only files with an open licence are handed out."""

    def check_token(self, shown: str) -> None:
        if self.token and not secrets.compare_digest(shown.strip().encode(errors="replace"), self.token.encode()):
            raise HTTPException(401, "This needs the server's token.", {"WWW-Authenticate": "Bearer"})

    def check(self, request: Request) -> None:
        """Another site's page can make a browser call loopback, under that site's origin or by rebinding its name."""
        starts_work = _starts_work(request)
        if (starts_work or not self.is_public) and not self._is_own_host(request):
            raise HTTPException(403, "The server does not go by that name; `pase serve --allow-host` adds one.")
        if starts_work and _is_cross_origin(request):
            raise HTTPException(403, "Calls from other origins cannot start work.")
        if starts_work and request.url.path.startswith("/api/"):
            self.check_bearer(request)

    def check_bearer(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        self.check_token(token if scheme.lower() == "bearer" else "")

    def _is_own_host(self, request: Request) -> bool:
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
        except ValueError:
            return False
        own = (request.scope["server"][0], socket.gethostname().lower()) if self.is_public else ()
        return is_loopback(name) or name in (*self.hosts, *own)


def _starts_work(request: Request) -> bool:
    return request.method not in ("GET", "HEAD") and request.scope["path"] != "/oai"


def _is_cross_origin(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != request.headers.get("host", "").lower()


@dataclass
class GuardMiddleware:
    """It decides before the body is read, and counts the body as it comes."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request, size = Request(scope), 0
        limit = MAX_BODY_BYTES if _starts_work(request) else _SMALL_BODY_BYTES

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            _check_size(size := size + len(message.get("body", b"")), limit)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(MutableHeaders(scope=message))
            await send(message)

        try:
            self.access.check(request)
            _check_size(int(request.headers.get("content-length", 0)), limit)
        except HTTPException as refusal:
            await error_response(request, refusal)(scope, receive, with_headers)
        else:
            # The routes know only GET. The server, which keeps its own scope, leaves out the body.
            await self.app({**scope, "method": "GET"} if request.method == "HEAD" else scope, counted, with_headers)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is larger than {limit // 1024:,} KiB.")


def _add_headers(headers: MutableHeaders) -> None:
    headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"})
    if headers.get("content-type", "").startswith("text/html"):
        headers["Content-Security-Policy"] = _POLICY
