"""Extract many files in parallel, with one result for each whatever goes wrong."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pase_crawler.errors import InputError
from pase_crawler.extraction import worker
from pase_crawler.extraction.options import Options
from pase_crawler.extraction.plan import plan
from pase_crawler.pdf.model import Format, OverdueError, UnreadableError
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.urls import web_url

FORMAT_VERSION = 1
Result = dict[str, Any]
StrPath = str | os.PathLike[str]
_EXTENSIONS = tuple(f".{extension}" for extension in Format)
_FILES_AHEAD = 16
_Item = TypeVar("_Item")
_Outcome = TypeVar("_Outcome")


def extract(paths: StrPath | Iterable[StrPath], options: Options | None = None) -> Iterator[Result]:
    """A result for each file, and for each document under each folder, in order."""
    return _results(find_files(paths), Extractor(options or Options()))


class Extractor:
    """Worker processes that extract one file each at a time."""

    def __init__(self, options: Options) -> None:
        self._options = _checked(options)
        self._steps = plan(self._options)
        self.size = options.workers or os.cpu_count() or 1
        self.pool = WorkerPool(self.size, options.timeout, options.memory_mb)

    def extract_file(self, path: Path) -> Result:
        """For a task of `pool`. If an extractor hangs or kills its worker, a new worker goes on with the others."""
        steps, options = self._steps, self._options
        result: Result = {"format": FORMAT_VERSION, "file": str(path), "pages": None, "error": None, "failed": {}}
        while steps and not result["error"]:
            is_read = False
            try:
                for part in self.pool.stream(f"{worker.__name__}:extract_parts", path, steps, result, options):
                    result |= part.fields
                    is_read, steps = True, steps if part.name == worker.READING else steps[1:]
                    if part.failure:
                        result["failed"][part.name] = part.failure
            except UnreadableError as error:
                if is_read and steps:
                    result["failed"][steps[0].name], steps = _cause(error, options), steps[1:]
                elif steps:
                    result["error"] = {"code": error.code, "message": str(error)}
        return result

    def in_order(self, task: Callable[[_Item], _Outcome], items: Iterable[_Item]) -> Iterator[_Outcome]:
        """Run the task for each item in the pool."""
        pending = deque[Future[_Outcome]]()
        for item in items:
            # Nothing is queued, so a program that stops reading waits only for those under way.
            while len(busy := [each for each in pending if not each.done()]) >= self.size:
                wait(busy, return_when=FIRST_COMPLETED)
            pending.append(self.pool.run(partial(task, item)))
            while pending and (pending[0].done() or len(pending) > _FILES_AHEAD * self.size):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def close(self) -> None:
        self.pool.close()


def find_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    files: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        files += sorted(filter(_is_document, path.rglob("*"))) if path.is_dir() else [path]
    return files


def _is_document(path: Path) -> bool:
    """macOS leaves a "._" file beside each that it copies."""
    return path.name.lower().endswith(_EXTENSIONS) and not path.name.startswith("._") and path.is_file()


def _checked(options: Options) -> Options:
    url = (os.environ.get("PASE_GROBID_URL", "") if options.grobid_url is None else options.grobid_url).strip()
    if url and not web_url(url):
        raise InputError(f"PASE_GROBID_URL must be an http or https address, not {url!r}.")
    if not (
        0 < options.timeout < 1e6 and options.memory_mb >= 300 and (options.workers is None or options.workers > 0)
    ):
        raise InputError(
            "Workers must be above 0, the time limit from 0 to a million seconds, and memory 300 MB or more."
        )
    for folder in filter(None, (options.csv_dir, options.png_dir)):
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from None
    only = [options.only] if isinstance(options.only, str) else options.only
    return replace(options, grobid_url=url, only=only)


def _results(files: list[Path], extractor: Extractor) -> Iterator[Result]:
    with closing(extractor):
        yield from extractor.in_order(extractor.extract_file, files)


def _cause(error: UnreadableError, options: Options) -> str:
    is_overdue = isinstance(error, OverdueError)
    return f"it ran past the limit of {options.timeout:g} s" if is_overdue else "it crashed its worker"
