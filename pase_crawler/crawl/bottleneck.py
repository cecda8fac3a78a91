"""Tell the user when the pace of one host or source is what sets the time left."""

import logging
from heapq import nlargest

logger = logging.getLogger(__name__)
_NOTICEABLE_SECONDS = 30
Queues = dict[str, tuple[int, float, float]]
"""For each host or source: the requests that wait, the seconds between two, and the seconds until the next."""


class Bottleneck:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def check(self, queues: Queues) -> None:
        waits = nlargest(2, ((pause + count * delay, name) for name, (count, delay, pause) in queues.items()))
        (seconds, name), (next_longest, _) = [*waits, (0, ""), (0, "")][:2]
        if seconds >= max(_NOTICEABLE_SECONDS, 2 * next_longest) and name not in self._told:
            self._told.add(name)
            count, delay, pause = queues[name]
            rule = (
                f"asked for a pause of {pause:.0f} s" if pause > 2 * delay else f"allows one request in {delay:.3g} s"
            )
            left = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
            logger.warning(
                "%s sets the time left: it %s, and with %d waiting that is at least %s.", name, rule, count, left
            )
