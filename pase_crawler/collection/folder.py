"""The files of `PASE_DIR`."""

import hashlib
import json
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from pase_crawler.errors import MAKE_ROOM, InputError

_Line = TypeVar("_Line", bound=Mapping[str, Any])
"""A result, or a harvested document."""


class FolderInUseError(InputError):
    pass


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
        """Where the reports of a search that `pase serve` ran are."""
        return Folder(self.path / "searches" / search_id)

    def result_files(self) -> list[Path]:
        """Those of all searches and harvests, oldest first."""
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
        """The line for a reader who does not know the folder."""
        copies = {"copies": [*map(self.with_locations, line["copies"])]} if "copies" in line else {}
        if line.get("companions"):
            copies["companions"] = [
                one | {"path": self.location_of(one["path"])} if one.get("path") else one for one in line["companions"]
            ]
        return cast(_Line, {**line, **copies, "file": line["file"] and self.location_of(line["file"])})

    def stamp(self, file: str) -> str:
        """What changes when a saved file does. Empty for a missing or remote one."""
        try:
            stat = (self.path / file).stat()
        except OSError:
            return ""
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    def holds(self, file: str, sha256: str | None, stamp: str | None) -> bool:
        """Whether a saved file is still there and unchanged. While its stamp stands, it need not be read."""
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
    """It is written whole or not at all."""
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
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
