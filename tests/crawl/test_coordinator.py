"""How long a host that asks for it is left alone."""

import asyncio
import time
from contextlib import closing
from types import SimpleNamespace

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.opening import open_collection
from pase_crawler.crawl import coordinator
from pase_crawler.model.causes import Cause
from pase_crawler.search.interfaces import Problem

DAY = 24 * 3600


def test_the_run_waits_as_long_as_asked_and_a_later_run_for_a_day(tmp_path, monkeypatch):
    reason = Problem(Cause.BLOCKED, "HTTP 429")
    with closing(open_collection(Folder(tmp_path))) as collection:
        first = coordinator.Coordinator(collection)
        asyncio.run(first.close("ada.test", reason, 3 * DAY))

        def stops_after(days):
            monkeypatch.setattr(coordinator, "time", SimpleNamespace(time=lambda: time.time() + days * DAY))
            return [asyncio.run(each.why_closed("ada.test")) for each in (first, coordinator.Coordinator(collection))]

        assert [stops_after(days) for days in (0.5, 2, 4)] == [[reason, reason], [reason, None], [None, None]]
