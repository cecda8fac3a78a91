"""How long a host that asks for it is left alone."""

import asyncio
import time
from contextlib import closing
from types import SimpleNamespace

from pase_crawler.crawl import memory
from pase_crawler.reporting.journal import Journal

DAY = 24 * 3600


def test_the_run_waits_as_long_as_asked_and_a_later_run_for_a_day(tmp_path, monkeypatch):
    reason = {"cause": "blocked", "detail": "HTTP 429"}
    with closing(Journal(tmp_path / "journal.sqlite")) as journal:
        gate = memory.JournalGate(journal)
        asyncio.run(gate.share_stop("ada.test", reason, 3 * DAY))

        def stops_after(days):
            monkeypatch.setattr(memory, "time", SimpleNamespace(time=lambda: time.time() + days * DAY))
            return [asyncio.run(each.stop_of("ada.test")) for each in (gate, memory.JournalGate(journal))]

        assert [stops_after(days) for days in (0.5, 2, 4)] == [[reason, reason], [reason, None], [None, None]]
