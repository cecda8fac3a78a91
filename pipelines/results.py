"""Turn each outcome into a result, for `results.jsonl` and the feeds."""

from datetime import datetime
from pathlib import Path

from pase_crawler.crawl.outcome import Outcome
from pase_crawler.reporting.folder import result_line
from pipelines.base import Pipeline


class ResultsPipeline(Pipeline):
    def open_spider(self) -> None:
        folder = self.job.folder
        _keep_earlier_results(folder.results_path)
        folder.keep_input(self.job.source)
        self._file = folder.results_path.open("wb", buffering=0)

    def process_item(self, item: object) -> object:
        if not isinstance(item, Outcome):
            return item
        result = item.as_result()
        self._file.write(result_line(result))
        self.crawler.stats.inc_value("pase/results_written")
        return result

    async def close_spider(self) -> None:
        """After Ctrl-C or a CLOSESPIDER limit, the citations that are left still get their results."""
        await self.crawler.spider.run.stop()  # type: ignore[union-attr]
        self._file.close()
        self.job.workers.close()


def _keep_earlier_results(path: Path) -> None:
    if path.exists() and path.stat().st_size:
        history = path.with_name("earlier-results")
        history.mkdir(exist_ok=True)
        path.rename(history / f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%dT%H%M%S.%f}.jsonl")
