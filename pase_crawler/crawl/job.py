"""Everything that the user asked for, checked before the first request."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scrapy.settings import BaseSettings

from pase_crawler.citations.model import BadRecord, Citation
from pase_crawler.citations.reader import Bibliography, parse_bibliography, read_input
from pase_crawler.citations.repeats import Work, group_repeats
from pase_crawler.configuration import number, text
from pase_crawler.crawl.memory import Memory
from pase_crawler.crawl.options import Options, read_options
from pase_crawler.crawl.stores import Store
from pase_crawler.errors import InputError
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.reporting.folder import Folder, Input
from pase_crawler.reporting.journal import Journal
from pase_crawler.sources import Clues, Source
from pase_crawler.sources.registry import chosen_sources

ARGUMENTS = ("citations", "seeds", "strategy", "matcher", "verify", "download", "copies", "retry")
SAMPLE_CLUES = Clues(Citation(title="sample", doi="10.1000/sample"), dead_links=("http://sample.test/",))
"""What a source asks about these shows where it is."""
_SCRAPY_NUMBERS = ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "CONCURRENT_REQUESTS", "RETRY_TIMES")


@dataclass(frozen=True)
class Job:
    source: Input
    bibliography: Bibliography
    options: Options
    sources: list[Source]
    folder: Folder
    store: Store
    memory: Memory

    @classmethod
    def load(cls, arguments: Mapping[str, object], settings: BaseSettings, source: Input | None = None) -> "Job":
        """`source` stands in for the argument `citations`."""
        # Scrapyd adds arguments of its own, which start with an underscore.
        given = {name: str(value).strip() for name, value in arguments.items() if not name.startswith("_")}
        if unknown := [name for name in given if name not in ARGUMENTS]:
            raise InputError(f"There is no argument {unknown[0]!r}; the arguments are {', '.join(ARGUMENTS)}.")
        if not source and not given.get("citations"):
            raise InputError("Name the file of citations with -a citations=FILE.")
        options, sources = read_options(given, settings), chosen_sources(settings)
        for name in (*_SCRAPY_NUMBERS, "PASE_MAX_CRAWL_DELAY"):
            number(settings, name)
        path = Path(given.get("citations", "")).expanduser()
        source = source or Input("citations.txt" if str(path) == "-" else path.name, read_input(path))
        bibliography = parse_bibliography(source.data, given.get("citations", source.name))
        folder = Folder(_writable_folder(text(settings, "PASE_DIR")))
        folder.check_not_overwritten(path)
        store, journal = Store(settings, folder.path), Journal(folder.journal_path)
        try:
            store.remove_partial_files()
            folder.begin_run(source)
        except OSError as error:
            journal.close()
            raise InputError(f"PASE_DIR {folder.path} cannot be written to: {error.strerror}.") from None
        memory = Memory(journal, store, options, [each.name for each in sources])
        return cls(source, bibliography, options, sources, folder, store, memory)

    def named_addresses(self) -> Iterator[str]:
        """The user's own. The links in a paper's reference list are a stranger's."""
        yield from self.options.seeds
        if not detect_format(self.source.data):
            yield from (url for record in self.records if isinstance(record, Citation) for url in record.urls)
        yield from (query.url for source in self.sources for query in source.queries(SAMPLE_CLUES))

    @property
    def records(self) -> list[Citation | BadRecord]:
        return self.bibliography.records

    @cached_property
    def works(self) -> list[Work | BadRecord]:
        return group_repeats(self.records)

    @cached_property
    def workers(self) -> WorkerPool:
        return WorkerPool(self.options.pdf_workers, self.options.pdf_timeout)


def _writable_folder(name: str) -> Path:
    if not name:
        raise InputError("PASE_DIR must name a folder.")
    folder = Path(name).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"PASE_DIR {folder} is not a folder that can be written to: {error.strerror}.") from None
    return folder
