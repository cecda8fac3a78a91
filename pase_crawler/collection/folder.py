"""The files of `PASE_DIR`."""

import errno
import hashlib
import json
import os
import secrets
import socket
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from pase_crawler.errors import MAKE_ROOM, InputError

_Line = TypeVar("_Line", bound=Mapping[str, Any])
"""A result, or a harvested document."""
_HOST = hashlib.sha256(socket.gethostname().encode(errors="replace")).hexdigest()[:8]
_ABANDONED_AFTER_SECONDS = 3600


class FolderInUseError(InputError):
    pass


class DiskFullError(InputError):
    pass


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, DiskFullError) or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def writable(cls, name: str) -> "Folder":
        if not name:
            raise InputError("PASE_DIR must name a folder.")
        path = Path(name).expanduser().absolute()
        try:
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except OSError as error:
            raise InputError(f"PASE_DIR {path} is not a folder that can be written to: {error.strerror}.") from None
        return cls(path)

    @property
    def journal_path(self) -> Path:
        return self.path / "journal.sqlite"

    @property
    def results_path(self) -> Path:
        return self.path / "results.jsonl"

    @property
    def harvest_path(self) -> Path:
        return self.path / "harvest.jsonl"

    def picture_path(self, sha256: str) -> Path:
        return self.path / ".first-pages" / f"{sha256}.jpg"

    def of_search(self, search_id: str) -> "Folder":
        """The folder that has the reports of a search that `pase serve` ran."""
        return Folder(self.path / "searches" / search_id)

    def result_files(self) -> list[Path]:
        """The result files of all searches and harvests, oldest first."""
        earlier = (
            path for name in ("results", "harvest") for path in self.path.glob(f"earlier-results/*-{name}.jsonl")
        )
        paths = [*sorted(earlier), *self.path.glob("searches/*/results.jsonl"), self.results_path, self.harvest_path]
        return [path for path in paths if path.is_file()]

    def lock(self) -> sqlite3.Connection:
        """Keep other runs out until what is returned is closed. SQLite's lock ends with its process, on any system."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = sqlite3.connect(self.path / ".lock", timeout=0.5, isolation_level=None, check_same_thread=False)
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise FolderInUseError(
                    f"Another run is using {self.path}; wait for it, or choose another folder."
                ) from None
            raise InputError(f"PASE_DIR {self.path} cannot be written to: {error}.") from None
        return lock

    def start_anew(self, path: Path) -> None:
        """Set the last run's file aside and leave an empty one. Clear away what a killed run left half written."""
        try:
            for folder in (self.path, self.picture_path("").parent):
                for partial in folder.glob(f".{'?' * 32}.part"):
                    partial.unlink(missing_ok=True)
            self.set_aside(path)
            path.touch()
        except OSError as error:
            raise InputError(f"PASE_DIR {self.path} cannot be written to: {error.strerror}.") from None

    def set_aside(self, path: Path) -> Path | None:
        """Move an earlier run's file out of the way, and say where to."""
        if not path.exists() or not (stat := path.stat()).st_size:
            return None
        (earlier := self.path / "earlier-results").mkdir(exist_ok=True)
        return path.replace(earlier / f"{datetime.fromtimestamp(stat.st_mtime):%Y-%m-%dT%H%M%S.%f}-{path.name}")

    def location_of(self, file: str) -> str:
        """A result's `file` as an absolute path, or as the address that it is."""
        return file if "://" in file else str(self.path / file)

    def with_locations(self, line: _Line) -> _Line:
        """The line with absolute paths, for a reader who does not know the folder."""
        copies = {"copies": [*map(self.with_locations, line["copies"])]} if "copies" in line else {}
        if line.get("companions"):
            copies["companions"] = [
                one | {"path": self.location_of(one["path"])} if one.get("path") else one for one in line["companions"]
            ]
        return cast(_Line, {**line, **copies, "file": line["file"] and self.location_of(line["file"])})

    def stamp(self, file: str) -> str:
        """The size and times of a saved file, which show whether it has changed. Empty if it is missing or remote."""
        try:
            stat = (self.path / file).stat()
        except OSError:
            return ""
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    def holds(self, file: str, sha256: str | None, stamp: str | None) -> bool:
        """Whether a saved file is still there and unchanged. It is read only if its stamp has changed."""
        if stamp and stamp == self.stamp(file):
            return True
        try:
            with (self.path / file).open("rb") as saved:
                return hashlib.file_digest(saved, "sha256").hexdigest() == sha256
        except OSError:
            return False


def json_line(line: Mapping[str, Any]) -> bytes:
    return json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n"


def append_line(path: Path, line: Mapping[str, Any]) -> None:
    """The line is written whole or not at all."""
    try:
        with path.open("ab", buffering=0) as file:
            data, start = json_line(line), file.tell()
            if file.write(data) < len(data):
                file.truncate(start)
                raise OSError("the disk is full")
    except OSError as error:
        raise InputError(f"A result could not be written to {path} ({error}). {MAKE_ROOM}") from None


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_in(path.parent)
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def partial_in(folder: Path) -> Path:
    """A name for a file that is being written. It holds the host and the process id, so a leftover can be told."""
    _remove_abandoned(folder.absolute())
    return folder / f".{_HOST}{os.getpid():08x}{secrets.token_hex(8)}.part"


@lru_cache(maxsize=64)
def _remove_abandoned(folder: Path) -> None:
    """Remove the partial files of killed processes. It runs once for a folder, which may hold a million files."""
    for partial in folder.glob(f".{_HOST}{'[0-9a-f]' * 24}.part"):
        with suppress(OSError):
            if _is_abandoned(partial):
                partial.unlink()


def _is_abandoned(partial: Path) -> bool:
    if sys.platform == "win32":
        # There, `os.kill` would not ask whether the process lives but interrupt it.
        return time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_SECONDS
    try:
        os.kill(int(partial.name[9:17], 16), 0)
    except (ProcessLookupError, OverflowError):
        return True
    return False
