"""Turn each outcome into a result, for `results.jsonl` and the feeds."""

import json
from datetime import datetime
from pathlib import Path

from pase_crawler.crawl.outcome import Outcome
from pipelines.base import Pipeline


class ResultsPipeline(Pipeline):
    def open_spider(self) -> None:
        path = self.job.folder / "results.jsonl"
        _keep_earlier_results(path)
        self._file = path.open("w", encoding="utf-8", errors="replace", newline="\n", buffering=1)

    def process_item(self, item: object) -> object:
        if not isinstance(item, Outcome):
            return item
        result = item.as_result()
        self._file.write(json.dumps(result, ensure_ascii=False) + "\n")
        self.crawler.stats.inc_value("pase/results_written")
        return result

    async def close_spider(self) -> None:
        """After Ctrl-C or a CLOSESPIDER limit, the citations that are left still get their results."""
        await self.crawler.spider.run.stop()  # type: ignore[union-attr]
        self._file.close()


def _keep_earlier_results(path: Path) -> None:
    if path.exists() and path.stat().st_size:
        history = path.with_name("earlier-results")
        history.mkdir(exist_ok=True)
        path.rename(history / f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%dT%H%M%S.%f}.jsonl")
