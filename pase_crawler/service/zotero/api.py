"""Zotero's web API through pyzotero, with the waiting, paging and messages that pyzotero leaves to its caller."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from pyzotero import PyZoteroError, UploadError, Zotero, chunks
from rapidfuzz import process
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from pase_crawler.configuration import text
from pase_crawler.errors import InputError
from pase_crawler.model.urls import host_of, web_url
from pase_crawler.terminal import say

Item = dict[str, Any]
"""The `data` of an item, a collection or a group."""

_TRIES = 5
_FIRST_PAUSE = 1.0
_LONGEST_WAIT = 600
_PASSING_FAILURES = (409, 429, 500, 502, 503, 504)
_KEYS_AT_ONCE = 50
_NEW_KEY = "Make one with write access at https://www.zotero.org/settings/keys, and keep it with `pase config`."


class ZoteroError(InputError):
    """`status` is that of Zotero's reply, or 0 if none came that could be used."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _PatientClient(httpx2.Client):
    """pyzotero repeats only some requests, only after a 429 that names a wait, and would wait for any time.

    Every request of PaSE's is safe to repeat, as each write is refused if it has been made already.
    """

    _not_before = 0.0

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        for attempt in range(_TRIES):
            self._wait()
            try:
                reply = super().send(request, **options)
            except httpx2.TransportError:
                if attempt == _TRIES - 1:
                    raise
                self._not_before = time.monotonic() + _FIRST_PAUSE * 2**attempt
                continue
            # The headers are taken off, so that pyzotero does not wait again.
            named = [reply.headers.pop(name, "") for name in ("Backoff", "Retry-After")]
            has_failed = reply.status_code in _PASSING_FAILURES
            pause = max(map(int, filter(str.isdecimal, named)), default=has_failed * _FIRST_PAUSE * 2**attempt)
            self._not_before = time.monotonic() + pause
            if not has_failed:
                break
        return reply.raise_for_status()

    def _wait(self) -> None:
        seconds = self._not_before - time.monotonic()
        if seconds > _LONGEST_WAIT:
            raise ZoteroError(f"Zotero asks for a pause of {seconds / 60:,.0f} minutes; run the command again then.")
        if seconds > 5:
            say(f"Waiting {seconds:.0f} s for Zotero.")
        time.sleep(max(seconds, 0))


class Library:
    """The library of the key's user, or of one of that user's groups. It has no call that changes or deletes."""

    def __init__(self, settings: BaseSettings, group: str | None = None) -> None:
        self._key, address = _key(settings), text(settings, "PASE_ZOTERO_URL").rstrip("/")
        if not web_url(address):
            raise InputError("PASE_ZOTERO_URL must be an http or https address.")
        self._client = _PatientClient(timeout=60)
        self._zotero = Zotero(0, "user", self._key, client=self._client)
        self._zotero.endpoint = address
        with self._explained({403: f"Zotero does not know the key in PASE_ZOTERO_KEY. {_NEW_KEY}"}):
            # pyzotero's own call has the key in its address, which logs and errors show.
            about = self._client.get(f"{address}/keys/current", headers=self._zotero.default_headers()).json()
            self._zotero.library_id, access = about["userID"], about.get("access") or {}
        self.name, rights = "My Library", access.get("user", {})
        if group is not None:
            chosen = choose("group", group, {str(one["id"]): one["name"] for one in self._pages(self._zotero.groups)})
            self._zotero.library_type, (self._zotero.library_id, self.name) = "groups", chosen
            by_group = access.get("groups", {})
            rights = by_group.get(chosen[0]) or by_group.get("all", {})
        self.address = f"{address}/{self._zotero.library_type}/{self._zotero.library_id}"
        self._may_write = bool(rights.get("write"))

    def close(self) -> None:
        self._client.close()

    def check_write_access(self) -> None:
        if not self._may_write:
            raise InputError(f"The Zotero key may not write to {self.name}, so only --dry-run works. {_NEW_KEY}")

    def collections(self) -> list[Item]:
        return self._pages(self._zotero.collections)

    def items(self, collection: str | None = None) -> list[Item]:
        """The items with their notes and attachments, except those in the trash."""
        read, place = (self._zotero.collection_items, [collection]) if collection else (self._zotero.items, [])
        items = {item["key"]: item for item in self._pages(read, *place, itemType="-annotation")}
        # A change to the library moves items from one page to another. This list of them comes in one piece.
        with self._explained():
            versions = dict(read(*place, itemType="-annotation", format="versions", limit=None))
        stale = [key for key, version in versions.items() if items.get(key, {}).get("version") != version]
        for keys in chunks(stale, _KEYS_AT_ONCE):
            items |= {item["key"]: item for item in self._pages(self._zotero.items, itemKey=",".join(keys))}
        return [item for key, item in items.items() if key in versions]

    def item(self, key: str) -> Item | None:
        """None if it is deleted or in the trash."""
        return next(iter(self._pages(self._zotero.items, itemKey=key)), None)

    def children(self, key: str) -> list[Item]:
        """The item's children, including those in the trash."""
        return self._pages(self._zotero.children, key, includeTrashed=1)

    def create(self, item: Item) -> None:
        """Raises `ZoteroError` with the status 412 if its key is taken."""
        with self._explained():
            # pyzotero returns a refusal of one item as it does a success.
            for refusal in (self._zotero.create_items([item | {"version": 0}])["failed"] or {}).values():
                raise self._refusal(refusal["code"], refusal["message"])

    def upload(self, attachment: str, file: Path) -> None:
        """Raises `ZoteroError` with the status 412 if the attachment has a file, and 413 if the quota is full."""
        send = partial(self._zotero.upload_attachments, [{"key": attachment, "filename": str(file)}])
        with self._explained({413: "The library's file storage at Zotero is full."}):
            try:
                send()
            except (PyZoteroError, httpx2.TransportError):
                # The request that carries the file does not go through the patient client.
                time.sleep(_FIRST_PAUSE)
                send()

    def _pages(self, read: Callable[..., Any], *place: str, **query: object) -> list[Item]:
        """pyzotero's own paging repeats the path of a server that is not at its host's root."""
        found: list[Item] = []
        with self._explained():
            while page := read(*place, **query, start=len(found)):
                found += (one["data"] for one in page)
                if self._zotero.request and len(found) >= int(self._zotero.request.headers["Total-Results"]):
                    break
        return found

    @contextmanager
    def _explained(self, messages: dict[int, str] | None = None) -> Iterator[None]:
        host = host_of(self._zotero.endpoint)
        try:
            yield
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            known = (messages or {}).get(status)
            raise ZoteroError(known, status) if known else self._refusal(status, error.response.text) from None
        except (httpx2.HTTPError, UploadError) as error:
            raise ZoteroError(f"The connection to {host} or its file store failed ({type(error).__name__}).") from None
        except PyZoteroError as error:
            # Those of the API itself were raised above, before pyzotero saw the reply.
            code = re.search(r"Code: (\d+)", str(error))
            cause = f"HTTP {code[1]}" if code else type(error).__name__
            raise ZoteroError(f"The file could not be sent to Zotero's file store ({cause}).") from None
        except (ValueError, LookupError, TypeError):
            raise ZoteroError(f"What {host} answered is not a reply of Zotero's API.") from None
        finally:
            # After an error pyzotero would add the failed request's parameters to the next one.
            self._zotero.url_params = None

    def _refusal(self, status: int, said: str) -> ZoteroError:
        said = "" if said.lstrip().startswith("<") else " ".join(said.replace(self._key, "…").split())[:200]
        return ZoteroError(f"Zotero answered HTTP {status}{said and ': '}{said.rstrip('.')}.", status)


def choose(kind: str, typed: str, names: dict[str, str]) -> tuple[str, str]:
    """The id and the name of what the user means. A name may be a path, of which the end is enough."""
    wanted = _folded(typed)
    tests: tuple[Callable[[str, str], bool], ...] = (
        lambda key, _: key.casefold() == wanted,
        lambda _, name: _folded(name) == wanted,
        lambda _, name: _folded(name).endswith(f"/{wanted}"),
    )
    matches = next(filter(None, ([one for one in names.items() if test(*one)] for test in tests)), [])
    if len(matches) == 1:
        return matches[0]
    shown = matches or [(key, name) for name, _, key in process.extract(typed, names, processor=_folded, limit=10)]
    choices = ", ".join(f"{name} ({key})" for key, name in shown)
    if matches:
        raise InputError(f"More than one {kind} is called {typed!r}; give what is in brackets: {choices}.")
    raise InputError(f"Zotero has no {kind} {typed!r} that this key may read.{choices and f' It has {choices}.'}")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _key(settings: BaseSettings) -> str:
    key = text(settings, "PASE_ZOTERO_KEY")
    if settings.getpriority("PASE_ZOTERO_KEY") == SETTINGS_PRIORITIES["cmdline"]:
        raise InputError("Others can read a command line; keep PASE_ZOTERO_KEY with `pase config`, or as a variable.")
    if not key:
        raise InputError(f"PASE_ZOTERO_KEY is not set. {_NEW_KEY}")
    if not (key.isascii() and key.isalnum()):
        raise InputError("PASE_ZOTERO_KEY is not a key of Zotero's, which has only letters and digits.")
    return key
