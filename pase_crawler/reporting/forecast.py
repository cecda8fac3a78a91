"""Work out the time that a crawl has left, and say which host or source sets it."""

import logging
from time import monotonic
from typing import NamedTuple

logger = logging.getLogger(__name__)
_NOTICEABLE_SECONDS = 30
_MANY = 20
"""From so many requests on, a host or source is taken to be needed as often by the rest of the list."""


class Queue(NamedTuple):
    """At one host or source."""

    waiting: int
    seconds_each: float
    pause: float
    """The seconds until the next request."""
    asked: int
    """In the whole run, those that wait included."""
    delay: float

    def later_than(self, seconds: float) -> int:
        if self.pause > seconds:
            return self.waiting
        return max(self.waiting - int((seconds - self.pause) / self.seconds_each), 0) if self.seconds_each else 0


class Forecast:
    def __init__(self, total: int) -> None:
        self._total, self._began, self._told_end = total, monotonic(), 0.0
        self._first_result: tuple[float, int] | None = None

    def seconds_left(self, queues: dict[str, Queue], started: int, finished: int) -> float:
        """The user is told at first, and again whenever the run turns out to be half as long again."""
        spent, total = monotonic() - self._began, max(self._total, started)

        def needs(queue: Queue) -> float:
            # Searches that wait elsewhere have not come here yet, and will do so as often as those that have.
            passed = min(max(finished + queue.waiting, queue.asked), started)
            to_come = queue.asked * (total / passed - 1) if queue.asked >= _MANY and passed else 0
            return queue.pause + (queue.waiting + to_come) * queue.seconds_each

        seconds, name = max(((needs(queue), name) for name, queue in queues.items() if queue.waiting), default=(0, ""))
        if seconds >= _NOTICEABLE_SECONDS and spent + seconds > 1.5 * self._told_end:
            self._told_end, queue = spent + seconds, queues[name]
            rule = f"allows one request in {queue.delay:.3g} s"
            rule = f"asked for a pause of {queue.pause:.0f} s" if queue.pause > 2 * queue.delay else rule
            logger.warning(
                "%s sets the time left: it %s, so the run needs about %s more.", name, rule, duration(seconds)
            )
        # Results from the journal come at once, and say nothing of the pace.
        then, done = self._first_result = self._first_result or (spent, finished)
        at_this_pace = (spent - then) * (total - finished) / (finished - done) if finished - done >= _MANY else 0
        return seconds if seconds >= _NOTICEABLE_SECONDS else max(seconds, at_this_pace)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
