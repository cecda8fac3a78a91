"""Long work that callers ask for. Each piece is a `pase` process, since Twisted's reactor runs once in a process."""

import logging
import re
import secrets
import sqlite3
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import IO, Generic, Protocol, TypeVar

from pase_crawler.collection.folder import Folder, FolderInUseError
from pase_crawler.errors import InputError
from pase_crawler.locating import pase_command

logger = logging.getLogger(__name__)
MAX_WAITING = 10
BROKE_OFF = "The work broke off; the server's log says why."
_POLL_SECONDS = 0.3


class TooLargeError(InputError):
    pass


class BusyError(InputError):
    """Too much work is waiting."""


class UnavailableError(InputError):
    """The fault is the folder's, and not the caller's."""


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"

    @property
    def is_over(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)


class Piece(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def state(self) -> State: ...

    @property
    def created(self) -> str: ...


_P = TypeVar("_P", bound=Piece)


def new_handle() -> str:
    return secrets.token_hex(8)


def now() -> str:
    """With microseconds, because the pieces are sorted by it."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


@contextmanager
def unavailable(errors: tuple[type[Exception], ...] = (InputError, OSError)) -> Iterator[None]:
    """Log the error, which may name a path, and give the caller one that does not."""
    try:
        yield
    except errors as error:
        logger.error("%s", error)
        raise UnavailableError("The searches cannot be read or written; the server's log says why.") from None


class Queue:
    """One piece runs at a time, also among programs that share the folder, so that each host's pace holds."""

    def __init__(self, library: Folder) -> None:
        self.library, self.lock = library, threading.RLock()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pase-queue")
        self._waiting: dict[str, Future[None]] = {}
        self._closing = threading.Event()

    def check_room(self) -> None:
        if sum(not each.done() for each in self._waiting.values()) >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} searches are waiting; try again later.")

    def add(self, key: str, run: Callable[[], None]) -> None:
        self._waiting = {other: each for other, each in self._waiting.items() if not each.done()}
        self._waiting[key] = self._thread.submit(run)

    def drop(self, key: str) -> None:
        if key in self._waiting:
            self._waiting[key].cancel()

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)

    def pause(self) -> None:
        if self._closing.wait(_POLL_SECONDS):
            raise CancelledError

    def wait_for(self, folder: Folder) -> sqlite3.Connection:
        """Wait until the folder is free, and return its lock."""
        while True:
            with suppress(FolderInUseError):
                return folder.lock()
            self.pause()


class Queued(ABC, Generic[_P]):
    """The pieces of one kind. Those that the program's end cut short go on at its next start."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self.library = queue, queue.library

    @abstractmethod
    def folder_of(self, key: str) -> Folder: ...

    @abstractmethod
    def _stored(self, key: str | None) -> Iterator[_P]:
        """The stored piece with that id, or all of them."""

    @abstractmethod
    def _put_state(self, piece: _P, state: State, problem: str | None = None) -> None: ...

    @abstractmethod
    def _work(self, piece: _P) -> str | None:
        """Returns what went wrong. The piece's state is `RUNNING` if it was begun before."""

    def get(self, key: str) -> _P | None:
        with unavailable():
            return next(self._stored(key), None) if re.fullmatch("[0-9a-f]{16}", key) else None

    def all(self) -> list[_P]:
        """The newest first."""
        with unavailable():
            return sorted(self._stored(None), key=lambda piece: piece.created, reverse=True)

    def resume(self) -> None:
        with suppress(UnavailableError), self._queue.lock:
            for piece in reversed(self.all()):
                if not piece.state.is_over:
                    self._enqueue(piece.id)

    def stop(self, key: str) -> None:
        """The work done so far is kept. A running piece becomes `STOPPED` once its process has ended."""
        with self._queue.lock, unavailable():
            if (piece := self.get(key)) and not piece.state.is_over:
                # Another program may be the one that runs it.
                self._stop_mark(key).touch()
                if piece.state is State.QUEUED:
                    self._queue.drop(key)
                    self._put_state(piece, State.STOPPED)

    def is_stopping(self, key: str) -> bool:
        return self._stop_mark(key).exists()

    def again(self, key: str) -> None:
        """Queue one that is over once more."""
        with self._queue.lock:
            if (piece := self.get(key)) and piece.state.is_over:
                self._queue.check_room()
                with unavailable():
                    self._stop_mark(key).unlink(missing_ok=True)
                    self._put_state(piece, State.QUEUED)
                self._enqueue(key)

    def _stop_mark(self, key: str) -> Path:
        return self.folder_of(key).path / ".stop"

    def _enqueue(self, key: str) -> None:
        self._queue.add(key, lambda: self._run(key))

    def _run(self, key: str) -> None:
        try:
            with closing(self._queue.wait_for(Folder(self.library.path / "searches"))):
                with self._queue.lock:
                    if not (piece := self.get(key)) or piece.state.is_over:
                        return
                    self._put_state(piece, State.RUNNING)
                self._finish(key, self._work(piece))
        except CancelledError:
            return
        except Exception as error:
            logger.error("The work %s failed: %s", key, error, exc_info=not isinstance(error, InputError))
            self._finish(key, BROKE_OFF)

    def _finish(self, key: str, problem: str | None) -> None:
        with self._queue.lock:
            if not (piece := self.get(key)):
                return
            if problem and self.is_stopping(key):
                self._put_state(piece, State.STOPPED)
            else:
                self._put_state(piece, State.FAILED if problem else State.DONE, problem)

    def _call(
        self,
        key: str,
        arguments: Sequence[str],
        log: Path,
        *,
        given: IO[bytes] | int = subprocess.DEVNULL,
        output: IO[bytes] | int = subprocess.DEVNULL,
        cwd: Path | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> int:
        """Run `pase` to its end, and return its exit code."""
        command, environment = pase_command(arguments)
        with (
            log.open("wb") as messages,
            subprocess.Popen(
                command,
                env=environment,
                cwd=cwd,
                stdin=given,
                stdout=output,
                stderr=messages,
                start_new_session=True,
            ) as process,
        ):
            try:
                while process.poll() is None and not self.is_stopping(key):
                    meanwhile()
                    self._queue.pause()
            finally:
                process.terminate()
        return process.returncode
