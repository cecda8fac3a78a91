"""Save files through Scrapy's file stores: atomically, and never over another file."""

import asyncio
import hashlib
import os
import socket
import time
import uuid
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.exceptions import NotConfigured
from scrapy.pipelines.files import FilesPipeline, FSFilesStore
from scrapy.settings import BaseSettings
from scrapy.utils.defer import ensure_awaitable

from pase_crawler.configuration import text
from pase_crawler.crawl.gate import Gate
from pase_crawler.crawl.outcome import Outcome, Status
from pase_crawler.errors import InputError
from pase_crawler.file_names import file_stem


class AtomicFolderStore(FSFilesStore):
    """A file appears whole or not at all, and an existing one raises `FileExistsError`."""

    def __init__(self, root: Path, owner: Path) -> None:
        super().__init__(root)
        # Runs in several folders may share a store, and each clears up only after itself.
        self._mark = hashlib.sha256(socket.gethostname().encode() + bytes(owner)).hexdigest()[:12]

    def remove_partial_files(self, older_than: float) -> None:
        for partial in Path(self.basedir).glob(f".{self._mark}-*.part"):
            with suppress(FileNotFoundError):
                if not older_than or time.time() - partial.stat().st_mtime > older_than:
                    partial.unlink()

    def persist_file(self, path: str | os.PathLike[str], buf: BytesIO, *_: Any, **__: Any) -> None:
        target = self._get_filesystem_path(path)
        if target.exists():
            raise FileExistsError(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(self.basedir, f".{self._mark}-{uuid.uuid4().hex}.part")
        try:
            with partial.open("xb") as file:
                file.write(buf.getbuffer())
                file.flush()
                os.fsync(file.fileno())
            _move_without_replacing(partial, target)
        finally:
            partial.unlink(missing_ok=True)


def _md5(body: bytes) -> str:
    """The checksum that Scrapy's stores give."""
    return hashlib.md5(body, usedforsecurity=False).hexdigest()


def _move_without_replacing(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        # Some file systems have no hard links.
        if target.exists():
            raise FileExistsError(target) from None
        source.rename(target)


class Store:
    """`FILES_STORE`, or the folder `papers` in `PASE_DIR`."""

    def __init__(self, settings: BaseSettings, folder: Path) -> None:
        uri = text(settings, "FILES_STORE")
        scheme = urlsplit(uri).scheme if "://" in uri else "file"
        self._folder, self.gate = folder, Gate()
        self._one_at_a_time = asyncio.Lock()
        self._store: Any
        self.place: str
        """What the files' locations start with."""
        try:
            if scheme == "file":
                root = Path(uri.removeprefix("file://")).expanduser().absolute() if uri else folder / "papers"
                root.mkdir(parents=True, exist_ok=True)
                self._store, self.place = AtomicFolderStore(root, folder), root.as_posix() if uri else "papers"
            else:
                FilesPipeline._update_stores(settings)
                self._store = FilesPipeline.STORE_SCHEMES[scheme](uri.rstrip("/") + "/")
                self.place = f"{scheme}://{uri.partition('://')[2].rpartition('@')[2].rstrip('/')}"
        except KeyError:
            raise InputError(f"FILES_STORE must be a folder or an s3, gs or ftp address, not {scheme}.") from None
        except (OSError, ImportError, NotConfigured, ValueError) as error:
            raise InputError(f"FILES_STORE cannot be used: {error}.") from None

    async def save(self, stem: str, extension: str, body: bytes, sha256: str) -> str:
        """Returns where the bytes are. If the name holds other bytes, part of the hash is added to it."""
        async with self._one_at_a_time:
            for name in (f"{stem}.{extension}", f"{stem}-{sha256[:8]}.{extension}", f"{stem}-{sha256}.{extension}"):
                if await self._take_name(name, body, sha256):
                    return f"{self.place}/{name}"
        raise FileExistsError(f"every name for {stem} is taken")

    async def _take_name(self, name: str, body: bytes, sha256: str) -> bool:
        """Whether the name holds these bytes now. A folder refuses to replace a file; other stores must be asked."""
        existing = None if self.is_folder else await self._checksum_of(name)
        if existing is None and await self.gate.claim(f"{self.place}/{name}", sha256):
            with suppress(FileExistsError):
                await self._call(self._store.persist_file, name, BytesIO(body), None)
                return True
        return (existing or await self._checksum_of(name)) == await asyncio.to_thread(_md5, body)

    @property
    def is_folder(self) -> bool:
        return isinstance(self._store, FSFilesStore)

    def remove_partial_files(self, older_than: float = 0) -> None:
        """Workers may share a folder, so they leave those of the last `older_than` seconds."""
        if isinstance(self._store, AtomicFolderStore):
            self._store.remove_partial_files(older_than)

    def stamp(self, location: str) -> str:
        """What changes when a local file does. Empty for a missing or remote one."""
        try:
            stat = (self._folder / location).stat()
        except OSError:
            return ""
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    async def holds(self, location: str, sha256: str, stamp: str | None) -> bool:
        """Whether a saved file is still there and unchanged. Of a remote one, only the first is known."""
        try:
            if "://" not in location:
                return await asyncio.to_thread(self._is_unchanged, location, sha256, stamp)
            name = location.removeprefix(f"{self.place}/")
            return name != location and await self._checksum_of(name) is not None
        except Exception:
            # Each store has errors of its own, and a file that cannot be seen is fetched again.
            return False

    def _is_unchanged(self, location: str, sha256: str, stamp: str | None) -> bool:
        if stamp and stamp == self.stamp(location):
            return True
        with (self._folder / location).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256

    async def _checksum_of(self, name: str) -> str | None:
        try:
            stat = await self._call(self._store.stat_file, name, None)
        except Exception as error:
            # S3 alone reports a missing file as an error.
            if getattr(error, "response", {}).get("Error", {}).get("Code") in ("404", "NoSuchKey"):
                return None
            raise
        return str(stat["checksum"]) if stat else None

    async def _call(self, method: Any, *arguments: object) -> Any:
        """The remote stores use threads of their own; the local one would block."""
        if self.is_folder:
            return await asyncio.to_thread(method, *arguments)
        return await ensure_awaitable(method(*arguments))


async def save_copies(outcome: Outcome, store: Store) -> None:
    # Apart from the rest, so that nobody takes an unchecked file for a proven one.
    stem = ("" if outcome.status is Status.FOUND else "unverified/") + file_stem(outcome.citation)
    for copy in outcome.copies:
        if copy.file and not copy.saved_as:
            copy.saved_as = await store.save(stem, copy.file.format, copy.file.body, copy.file.sha256)
