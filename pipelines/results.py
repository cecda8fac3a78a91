"""Turn each outcome into a result, for the journal, `results.jsonl` and the feeds."""

import sqlite3

from pase_crawler.crawl.list_job import ListJob
from pase_crawler.crawl.memory import Remembered
from pase_crawler.crawl.outcome import Outcome
from pase_crawler.crawl.searcher import INTERRUPTED
from pase_crawler.reporting.folder import Result, result_line
from pipelines.base import Pipeline


class ResultsPipeline(Pipeline):
    def open_spider(self) -> None:
        """A worker's results go to Redis instead."""
        if isinstance(self.job, ListJob):
            self._file = self.job.folder.results_path.open("ab", buffering=0)

    async def process_item(self, item: object) -> object:
        if not isinstance(item, Outcome | Remembered):
            return item
        result = item.result if isinstance(item, Remembered) else item.as_result()
        if isinstance(self.job, ListJob):
            try:
                if isinstance(item, Outcome) and item.record and item.reason is not INTERRUPTED:
                    await self.job.memory.keep(item.record, result)
                self._write(result)
            except (OSError, sqlite3.Error) as error:
                self.give_up(f"a result could not be recorded ({error})")
        return result

    def _write(self, result: Result) -> None:
        """A line is written whole or not at all."""
        line, start = result_line(result), self._file.tell()
        if self._file.write(line) < len(line):
            self._file.truncate(self._file.seek(start))
            raise OSError("the disk is full")
        self.crawler.stats.inc_value("pase/results_written")

    async def close_spider(self) -> None:
        """After Ctrl-C or a CLOSESPIDER limit, the citations that are left still get their results."""
        await self.crawler.spider.run.stop()  # type: ignore[union-attr]
        self.job.workers.close()
        if isinstance(self.job, ListJob):
            self._file.close()
