"""`scrapy crawl`, with bad input reported in one sentence and a truthful exit code."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase

from pase_crawler.crawl.job import Job
from pase_crawler.errors import InputError

BAD_INPUT = 2
STOPPED_EARLY = 1


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != ["pase"]:
            super().run(args, opts)
            return
        assert self.settings is not None and self.crawler_process
        try:
            job = Job.load(opts.spargs, self.settings)
        except InputError as error:
            print(error, file=sys.stderr)
            self.exitcode = BAD_INPUT
            return
        self.exitcode = run_job(self.crawler_process, self._create_crawler("pase"), job)


def run_job(process: CrawlerProcessBase, crawler: Crawler, job: Job) -> int:
    """Crawl, and return the exit code."""
    process.crawl(crawler, _loaded_job=job)
    process.start()
    if process.bootstrap_failed or crawler.stats.get_value("finish_reason") != "finished":
        return STOPPED_EARLY
    is_whole = crawler.stats.get_value("pase/results_written", 0) == len(job.records)
    return 0 if is_whole and not crawler.stats.get_value("pase/unwritten_reports") else STOPPED_EARLY
