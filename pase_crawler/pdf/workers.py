"""Run functions in child processes that are killed when they take too long.

`multiprocessing` is not used: its pools cannot kill one task, and its children import the parent's main module,
which here means all of Scrapy.
"""

import contextlib
import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pkgutil import resolve_name
from typing import Any, TypeVar

from pase_crawler.pdf.formats import MAX_UNPACKED_BYTES
from pase_crawler.pdf.model import OverdueError, UncheckableError, UnreadableError

MEMORY_LIMIT_MB = 2048
_T = TypeVar("_T")


class WorkerPool:
    """Workers start on first need, and one that dies is replaced."""

    def __init__(self, size: int, timeout: float, memory_mb: int = MEMORY_LIMIT_MB) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="pase-pdf")
        self._timeout, self._memory_mb = timeout, memory_mb
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._is_closed = False
        # A killed worker cannot clear up after Ghostscript.
        self._scratch = tempfile.TemporaryDirectory(prefix="pase-", ignore_cleanup_errors=True)

    def submit(self, function: str, *arguments: object) -> Future[Any]:
        """Call `function`, given as "module:name" so that only the worker imports it."""
        return self.run(lambda: list(self.stream(function, *arguments)).pop())

    def run(self, task: Callable[[], _T]) -> Future[_T]:
        """Run a task in this process, in a thread that has a worker of its own to `stream` from."""
        return self._threads.submit(task)

    def close(self) -> None:
        self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            _kill(worker)
        self._threads.shutdown()
        for worker in self._workers.values():
            _reap(worker)
        self._workers.clear()
        self._scratch.cleanup()

    def stream(self, function: str, *arguments: object) -> Iterator[Any]:
        """The values that a generator yields in the worker, as they come, or a function's one result."""
        if self._is_closed:
            raise UncheckableError("the work was stopped")
        thread = threading.get_ident()
        if thread in self._workers and self._workers[thread].poll() is not None:
            _reap(self._workers.pop(thread))
        if thread not in self._workers:
            self._workers[thread] = _start_worker(self._memory_mb, self._scratch.name)
        worker = self._workers[thread]
        assert worker.stdin and worker.stdout
        overdue = threading.Event()

        def expire() -> None:
            overdue.set()
            _kill(worker)

        timer = threading.Timer(self._timeout, expire)
        timer.start()
        try:
            pickle.dump((function, arguments), worker.stdin)
            worker.stdin.flush()
            while not isinstance(outcome := pickle.load(worker.stdout), Exception):
                yield outcome
        except (EOFError, OSError, pickle.UnpicklingError):
            _reap(self._workers.pop(thread))
            if overdue.is_set():
                raise OverdueError(f"reading it took longer than {self._timeout:g} s") from None
            raise UnreadableError("it crashed the PDF reader") from None
        finally:
            timer.cancel()
        if not isinstance(outcome, StopIteration):
            raise outcome


def _start_worker(memory_mb: int, scratch: str) -> subprocess.Popen[bytes]:
    # A group of its own keeps Ctrl-C from the worker, and lets one signal end Ghostscript with it.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({memory_mb:d}, {os.getpid()})"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch},
        process_group=None if sys.platform == "win32" else 0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _kill(worker: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if worker.returncode is None:
            _kill_with_children(worker.pid)
            worker.kill()


def _kill_with_children(process: int) -> None:
    if sys.platform == "win32":
        with contextlib.suppress(OSError):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process)], capture_output=True, check=False)
    else:
        os.killpg(process, signal.SIGKILL)


def _reap(worker: subprocess.Popen[bytes]) -> None:
    _kill(worker)
    with contextlib.suppress(OSError), worker:
        pass


def serve(memory_mb: int, parent: int) -> None:
    """A worker's main loop: answer calls until the parent closes the pipe or dies."""
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    _set_limits(memory_mb * 1024**2)
    # Reading makes many small objects and few cycles.
    gc.set_threshold(50_000)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with contextlib.suppress(EOFError):
        while True:
            for outcome in _outcomes(*pickle.load(sys.stdin.buffer)):
                pickle.dump(outcome, replies)
                replies.flush()


def _die_with(parent: int) -> None:
    """The time limit is the parent's to enforce, so a hung worker must not outlive it."""
    if sys.platform == "win32":
        import _winapi

        # On Windows, getppid() does not change when the parent dies.
        with contextlib.suppress(OSError):
            _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        launcher = os.getppid()
        while os.getppid() == launcher:
            time.sleep(0.5)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    _kill_with_children(os.getpid())


def _outcomes(function: str, arguments: tuple[object, ...]) -> Iterator[object]:
    """The values, and last an exception that says how the call ended."""
    try:
        result = resolve_name(function)(*arguments)
        yield from result if isinstance(result, Generator) else [result]
        yield StopIteration()
    except UnreadableError as error:
        yield error
    except MemoryError:
        yield UncheckableError("reading it took more memory than is allowed")
    except Exception as error:
        yield UnreadableError(f"reading it failed ({error!r})")


def _set_limits(memory: int) -> None:
    """Limit memory and file size. Ghostscript inherits the limits."""
    if sys.platform == "linux":
        import resource

        for kind, size in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_FSIZE, MAX_UNPACKED_BYTES)):
            with contextlib.suppress(ValueError):
                resource.setrlimit(kind, (size, size))
