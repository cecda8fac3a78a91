"""The time that servers and parsers have taken for one citation. Waiting for a turn is not on it."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Clock:
    seconds: float = 0


CLOCK: ContextVar[Clock | None] = ContextVar("clock", default=None)
"""That of the search that is running. Work that searches share is charged to the one that started it."""
