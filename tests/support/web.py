"""A loopback proxy that plays any host from a table, over HTTP and HTTPS, and forwards nothing."""

import json
import ssl
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import trustme

AUTHORITY = trustme.CA()


@dataclass
class Reply:
    body: bytes | str | dict = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    send: object = None
    """A function of the connection and the body, to send it in a way of its own. The connection then ends."""


@dataclass
class Seen:
    url: str
    headers: dict
    body: bytes
    time: float
    method: str = "GET"

    @property
    def place(self):
        parts = urlsplit(self.url)
        return parts.netloc + unquote(parts.path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.url).query))


def redirect(url, status=301):
    return Reply(status=status, headers={"Location": url})


class Web:
    """`routes` maps "host/path" to a body, a `Reply`, or a function from the request to either.

    A key that ends in "*" matches any rest. Hosts in `untrusted` get a certificate that nobody vouches for, and
    those in `certificates` the one given there. While `is_down()`, every connection is dropped.
    """

    def __init__(self, routes=(), untrusted=()):
        self.routes, self.untrusted, self.seen = dict(routes), untrusted, []
        self.certificates, self.is_down = {}, lambda: False
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.address = f"127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def requests(self, prefix=""):
        return [seen for seen in self.seen if seen.place.startswith(prefix)]

    def places(self, prefix=""):
        return [seen.place for seen in self.requests(prefix) if not seen.place.endswith("/robots.txt")]

    def answer(self, seen):
        self.seen.append(seen)
        wild = (reply for key, reply in self.routes.items() if key.endswith("*") and seen.place.startswith(key[:-1]))
        reply = self.routes[seen.place] if seen.place in self.routes else next(wild, Reply("Not found", 404))
        reply = reply(seen) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients hang up on time-outs and bad certificates."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    origin = ""

    def parse_request(self):
        is_understood = super().parse_request()
        if self.server.web.is_down():
            raise ConnectionAbortedError
        return is_understood

    def do_CONNECT(self):
        host = self.path.partition(":")[0]
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        web = self.server.web
        authority = trustme.CA() if host in web.untrusted else AUTHORITY
        (web.certificates.get(host) or authority.issue_cert(host)).configure_cert(context)
        self.send_response(200)
        self.end_headers()
        self.origin, self.request = f"https://{host}", context.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def do_GET(self):
        origin = self.origin or (f"http://{self.headers['Host']}" if self.path.startswith("/") else "")
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.web.answer(Seen(origin + self.path, headers, sent, time.monotonic(), self.command))
        body = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
        kind = "application/octet-stream" if isinstance(body, bytes) else "text/html"
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if reply.send:
            self.close_connection = True
            reply.send(self.connection, body)
        else:
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
