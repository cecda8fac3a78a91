"""Let many citations share one piece of work that is still under way."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

_Result = TypeVar("_Result")


class Once(Generic[_Result]):
    """Callers with the same key await one task, which is cancelled when the last of them leaves."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[_Result]] = {}
        self._callers: dict[Hashable, int] = {}

    async def run(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _Result]]) -> _Result:
        if key not in self._tasks:
            self._tasks[key], self._callers[key] = asyncio.create_task(work()), 0
        self._callers[key] += 1
        try:
            return await asyncio.shield(self._tasks[key])
        finally:
            self._callers[key] -= 1
            if not self._callers[key]:
                del self._callers[key]
                self._tasks.pop(key).cancel()
