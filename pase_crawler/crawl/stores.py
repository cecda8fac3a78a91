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
from scrapy.pipelines.files import FSFilesStore
from scrapy.settings import BaseSettings
from scrapy.utils.defer import ensure_awaitable

from pase_crawler.collection.folder import Folder, partial_in
from pase_crawler.configuration import text
from pase_crawler.crawl.coordinator import Coordinator
from pase_crawler.crawl.internals import remote_store
from pase_crawler.errors import InputError
from pase_crawler.file_names import file_stem
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import Status
from pase_crawler.search.companions import Download
from pase_crawler.search.documents import File
from pase_crawler.search.findings import Outcome


class AtomicFolderStore(FSFilesStore):
    """A file appears whole or not at all, and an existing one raises `FileExistsError`."""

    _mark = ""

    def remove_partial_files(self, owner: Path, older_than: float) -> None:
        """Runs in several folders may share a store, so each marks its own and clears up only after itself."""
        self._mark = hashlib.sha256(socket.gethostname().encode() + bytes(owner)).hexdigest()[:12]
        for partial in Path(self.basedir).glob(f".{self._mark}-*.part"):
            with suppress(OSError):
                if not older_than or time.time() - partial.stat().st_mtime > older_than:
                    partial.unlink()

    def persist_file(self, path: str | os.PathLike[str], buf: BytesIO, *_: Any, **__: Any) -> None:
        target, base = self._get_filesystem_path(path), Path(self.basedir)
        # Outside a crawl, as in `pase attach`, nobody calls `remove_partial_files`.
        partial = base / f".{self._mark}-{uuid.uuid4().hex}.part" if self._mark else partial_in(base)
        if target.exists():
            raise FileExistsError(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.write(buf.getvalue())
                file.flush()
                os.fsync(file.fileno())
            _move_without_replacing(partial, target)
        finally:
            partial.unlink(missing_ok=True)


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

    def __init__(self, settings: BaseSettings) -> None:
        uri = text(settings, "FILES_STORE")
        scheme = urlsplit(uri).scheme if "://" in uri else "file"
        self.folder, self.coordinator = Folder.writable(text(settings, "PASE_DIR")), Coordinator()
        self.is_folder = scheme == "file"
        self._one_at_a_time = asyncio.Lock()
        self._store: Any
        self.place: str
        """What the files' locations start with."""
        try:
            if self.is_folder:
                root = Path(uri.removeprefix("file://")).expanduser().absolute() if uri else self.folder.path / "papers"
                root.mkdir(parents=True, exist_ok=True)
                self._store, self.place = AtomicFolderStore(root), root.as_posix() if uri else "papers"
            else:
                self._store = remote_store(settings, scheme, uri.rstrip("/") + "/")
                self.place = f"{scheme}://{uri.partition('://')[2].rpartition('@')[2].rstrip('/')}"
        except KeyError:
            raise InputError(f"FILES_STORE must be a folder or an s3, gs or ftp address, not {scheme}.") from None
        except (ImportError, NotConfigured):
            package = "google-cloud-storage" if scheme == "gs" else "botocore"
            raise InputError(f"This FILES_STORE needs {package}; install it with `pip install {package}`.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"FILES_STORE cannot be used: {error}.") from None

    async def save(self, stem: str, file: File | Download) -> str:
        """Returns where the bytes are. If the name holds other bytes, part of the hash is added to it."""
        async with self._one_at_a_time:
            for mark in ("", f"-{file.sha256[:8]}", f"-{file.sha256}"):
                if await self._take_name(name := f"{stem}{mark}.{file.format}", file):
                    return f"{self.place}/{name}"
        raise FileExistsError(f"every name for {stem} is taken")

    async def save_finds(self, outcome: Outcome) -> None:
        # Apart from the rest, so that nobody takes an unchecked file for a proven one.
        stem = ("" if outcome.status is Status.FOUND else "unverified/") + file_stem(outcome.citation)
        for find in outcome.finds:
            if find.file and not find.saved_as:
                find.saved_as = await self.save(stem, find.file)

    def stem_beside(self, file: str | None, citation: Citation) -> str:
        """What the names of a paper's companions start with: that of its file, or that which the file would get."""
        if not file:
            return file_stem(citation)
        folder, _, name = file.replace("\\", "/").rpartition("/")
        return "unverified/" * folder.endswith(f"{self.place}/unverified") + name.partition(".")[0]

    def remove_partial_files(self, owner: Folder, older_than: float = 0) -> None:
        """Files newer than `older_than` seconds stay, as another worker in the folder may be writing them."""
        if self.is_folder:
            self._store.remove_partial_files(owner.path, older_than)

    async def has(self, address: str) -> bool:
        """Whether a file is still in the remote store."""
        try:
            name = address.removeprefix(f"{self.place}/")
            return name != address and await self._checksum_of(name) is not None
        except Exception:
            # Each store has errors of its own, and a file that cannot be seen is fetched again.
            return False

    async def _take_name(self, name: str, file: File | Download) -> bool:
        """Whether the name holds these bytes now. A folder refuses to replace a file; other stores must be asked."""
        existing = None if self.is_folder else await self._checksum_of(name)
        body = await asyncio.to_thread(file.body.read) if file.body.is_on_disk else file.body.read()
        if existing is None and await self.coordinator.claim(f"{self.place}/{name}", file.sha256):
            with suppress(FileExistsError):
                await self._call(self._store.persist_file, name, BytesIO(body), None)
                return True
        checksum = await asyncio.to_thread(lambda: hashlib.md5(body, usedforsecurity=False).hexdigest())
        return (existing or await self._checksum_of(name)) == checksum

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
