"""Which addresses a harvest may ask for."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pase_crawler.citations.reader import read_text
from pase_crawler.errors import InputError
from pase_crawler.model.urls import host_of, url_key, web_url

_FILE = re.compile(r"(?i)\.(?:[sx]?html?|php\d?|aspx?|jsp|cgi|cfm|pl|pdf|ps|gz|txt|xml)$")


def scope_of(seed: str) -> str:
    """A site is its seed's host and folder. "/~ada" is a folder, and "/~ada/papers.html" is in it."""
    path = re.sub("/+", "/", unquote(urlsplit(seed).path)) or "/"
    folder = path.rpartition("/")[0] if _FILE.search(path) else path.rstrip("/")
    return f"{urlsplit(seed).netloc.lower().removeprefix('www.')}{folder}/"


def is_within(url: str, scope: str) -> bool:
    return f"{url_key(url).partition('?')[0]}/".startswith(scope)


class Blocklist:
    """Hosts, with their subdomains, and the beginnings of addresses."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.entries = tuple(entries)
        urls = [web_url(entry if "://" in entry else f"http://{entry.removeprefix('*.')}") for entry in self.entries]
        if None in urls:
            raise InputError(f"{self.entries[urls.index(None)]!r} in the blocklist is not a host or an address.")
        keys = [url_key(url) for url in urls if url]
        self._hosts = tuple(f".{key[:-1]}" for key in keys if key.index("/") == len(key) - 1)
        self._beginnings = tuple(keys)

    @classmethod
    def read(cls, path: str) -> "Blocklist":
        lines = read_text(Path(path), "blocklist").splitlines() if path else []
        return cls(entry for line in lines if (entry := line.partition("#")[0].strip()))

    def bars(self, url: str) -> bool:
        return f".{host_of(url)}".endswith(self._hosts) or url_key(url).startswith(self._beginnings)
