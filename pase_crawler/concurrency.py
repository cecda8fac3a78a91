"""Keep slow work off the reactor, and let many citations share work that is under way."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")
# More threads would not compute faster, and would leave the reactor fewer turns at the interpreter lock.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="pase-match")


async def in_background(function: Callable[..., _T], *arguments: object) -> _T:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, function, *arguments)


class SharedTasks:
    """Callers with the same key await one task, which is cancelled when the last of them leaves."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}
        self._callers: dict[Hashable, int] = {}

    async def run(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        if key not in self._tasks:
            self._tasks[key], self._callers[key] = asyncio.create_task(work()), 0
        task: asyncio.Task[_T] = self._tasks[key]
        self._callers[key] += 1
        try:
            return await asyncio.shield(task)
        finally:
            self._callers[key] -= 1
            if not self._callers[key]:
                del self._callers[key], self._tasks[key]
                task.cancel()
