"""Everything that the user asked for, checked before the first request."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from pase_crawler.configuration import number, text
from pase_crawler.crawl.gate import Gate
from pase_crawler.crawl.options import read_options
from pase_crawler.crawl.run import Run
from pase_crawler.crawl.stores import Store
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.model.urls import host_name
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder
from pase_crawler.sources import Clues
from pase_crawler.sources.registry import chosen_sources

if TYPE_CHECKING:
    from pase_crawler.library.ingest import Ingester

SEARCH_ARGUMENTS = ("seeds", "strategy", "matcher", "verify", "download", "copies", "ingest")
_SAMPLE_CLUES = Clues(Citation(title="sample", doi="10.1000/sample"), dead_links=("http://sample.test/",))
_NUMBERS = ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "CONCURRENT_REQUESTS", "RETRY_TIMES")


class Job(ABC):
    """What every kind of crawl has: a search for a list of citations, a harvest, and a worker."""

    arguments: ClassVar[tuple[str, ...]]

    def __init__(self, arguments: Mapping[str, object], settings: BaseSettings) -> None:
        # Scrapyd adds arguments of its own, which start with an underscore.
        self.given = {name: str(value).strip() for name, value in arguments.items() if not name.startswith("_")}
        if unknown := [name for name in self.given if name not in self.arguments]:
            raise InputError(f"There is no argument {unknown[0]!r}; the arguments are {', '.join(self.arguments)}.")
        self.options, self.sources = read_options(self.given, settings), chosen_sources(settings)
        for name in (*_NUMBERS, "PASE_MAX_CRAWL_DELAY"):
            number(settings, name)
        self.named_hosts: set[str] = set()
        """Those that the user named, which may be private."""
        self.name_hosts(self.options.seeds)
        self.named_hosts.update(map(host_name, self.service_addresses()))
        self._settings = settings
        self.gate = Gate()
        self.ingester = self._open_ingester() if self.options.ingest else None

    @abstractmethod
    def start(self, crawler: Crawler) -> Run: ...

    def went_well(self, stats: Mapping[str, Any]) -> bool:
        has_gaps = stats.get("pase/unfinished") or stats.get("pase/not_ingested")
        return stats.get("finish_reason") == "finished" and not has_gaps

    @cached_property
    def folder(self) -> Folder:
        return writable_folder(self._settings)

    @cached_property
    def store(self) -> Store:
        return Store(self._settings, self.folder.path)

    @cached_property
    def workers(self) -> WorkerPool:
        return WorkerPool(self.options.pdf_workers, self.options.pdf_timeout)

    def name_hosts(self, urls: Iterable[str]) -> None:
        self.named_hosts.update(map(host_name, urls) if self.options.trusts_input else ())

    def _open_ingester(self) -> "Ingester":
        from pase_crawler.library.ingest import Ingester

        if not (self.options.verify and self.options.download and self.store.is_folder):
            raise InputError("ingest=1 needs files that are verified and saved in a folder.")
        return Ingester(self.folder.path, workers=self.options.pdf_workers)

    def service_addresses(self) -> list[str]:
        return [query.url for source in self.sources for query in source.queries(_SAMPLE_CLUES)]

    def first_addresses(self) -> list[str]:
        """Some that the crawl will ask for, by which to tell whether there is a network."""
        return list(self.options.seeds)


def writable_folder(settings: BaseSettings) -> Folder:
    if not (name := text(settings, "PASE_DIR")):
        raise InputError("PASE_DIR must name a folder.")
    folder = Path(name).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"PASE_DIR {folder} is not a folder that can be written to: {error.strerror}.") from None
    return Folder(folder)
