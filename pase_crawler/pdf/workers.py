"""Run functions in child processes that are killed when they take too long.

`multiprocessing` is not used: its pools cannot kill one task, and its children import the parent's main module,
which here means all of Scrapy.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from pase_crawler.pdf.model import UncheckableError, UnreadableError

MEMORY_LIMIT_BYTES = 2 * 1024**3


class WorkerPool:
    """Workers start on first need, and one that dies is replaced."""

    def __init__(self, size: int, timeout: float) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="pase-pdf")
        self._timeout = timeout
        self._workers: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, function: str, *arguments: object) -> Future[Any]:
        """Call `function`, given as "module:name" so that only the worker imports it."""
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            _kill(worker)
        self._threads.shutdown()
        for worker in self._workers.values():
            _reap(worker)
        self._workers.clear()

    def _call(self, function: str, arguments: tuple[object, ...]) -> Any:
        thread = threading.get_ident()
        if thread not in self._workers:
            self._workers[thread] = _start_worker()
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
            outcome = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _reap(self._workers.pop(thread))
            if overdue.is_set():
                raise UncheckableError(f"reading it took longer than {self._timeout:g} s") from None
            raise UnreadableError("it crashed the PDF reader") from None
        finally:
            timer.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _start_worker() -> subprocess.Popen[bytes]:
    # A group of its own keeps Ctrl-C from the worker, and lets one signal end Ghostscript with it.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        process_group=None if sys.platform == "win32" else 0,
    )


def _kill(worker: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            worker.kill()
        elif worker.returncode is None:
            os.killpg(worker.pid, signal.SIGKILL)


def _reap(worker: subprocess.Popen[bytes]) -> None:
    _kill(worker)
    with contextlib.suppress(OSError), worker:
        pass


def serve() -> None:
    """A worker's life: answer calls until the parent closes the pipe or dies."""
    from pkgutil import resolve_name

    _limit_memory()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with contextlib.suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                outcome = resolve_name(function)(*arguments)
            except UnreadableError as error:
                outcome = error
            except Exception as error:
                outcome = UnreadableError(f"reading it failed ({error!r})")
            pickle.dump(outcome, replies)
            replies.flush()


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
