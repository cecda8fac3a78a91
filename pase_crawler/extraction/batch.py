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
from pase_crawler.extraction.plan import Step, plan
from pase_crawler.model.urls import web_url
from pase_crawler.pdf.model import Format, OverdueError, UnreadableError
from pase_crawler.pdf.scans import with_text_layer
from pase_crawler.pdf.workers import WorkerPool
from pase_crawler.user_config import user_settings

FORMAT_VERSION = 1
Result = dict[str, Any]
StrPath = str | os.PathLike[str]
_EXTENSIONS = tuple(f".{extension}" for extension in Format)
_MIN_MEMORY_MB = 300
_MAX_TIMEOUT = 1e6
# For each worker, how many results may wait behind a slow file.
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
        """Extract one file, as a task of `pool`.

        If an extractor hangs or kills its worker, a new worker goes on with the others.
        """
        result: Result = {"format": FORMAT_VERSION, "file": str(path), "pages": None, "error": None, "failed": {}}
        steps, after_ocr = self._steps, None
        while steps and not result["error"]:
            steps, after_ocr = self._run_in_worker(path, steps, result, after_ocr)
        return result | {"is_ocr": True} if after_ocr and not result["error"] else result

    def _run_in_worker(
        self, path: Path, steps: list[Step], result: Result, after_ocr: bytes | None
    ) -> tuple[list[Step], bytes | None]:
        """Add what one worker gives to the result, and return the steps that it did not reach and any OCR."""
        is_read, scanned = False, []
        try:
            for part in self.pool.stream(
                f"{worker.__name__}:extract_parts", path, steps, result, self._options, after_ocr
            ):
                if part.name == worker.SCAN:
                    scanned = part.fields["pages"]
                    continue
                is_read = True
                result |= part.fields
                if part.failure:
                    result["failed"][part.name] = part.failure
                if part.name != worker.READING:
                    steps = steps[1:]
            if scanned:
                data = path.read_bytes()
                after_ocr = with_text_layer(data, scanned, self.pool) or data
        except UnreadableError as error:
            if not is_read:
                result["error"] = {"code": error.code, "message": str(error)}
            elif steps:
                result["failed"][steps[0].name] = _cause(error, self._options)
                steps = steps[1:]
        return steps, after_ocr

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
    url = (user_settings().get("PASE_GROBID_URL", "") if options.grobid_url is None else options.grobid_url).strip()
    if url and not web_url(url):
        raise InputError(f"PASE_GROBID_URL must be an http or https address, not {url!r}.")
    has_workers = options.workers is None or options.workers > 0
    if not (has_workers and 0 < options.timeout < _MAX_TIMEOUT and options.memory_mb >= _MIN_MEMORY_MB):
        raise InputError(
            "Workers must be above 0, the time limit from 0 to a million seconds, "
            f"and memory {_MIN_MEMORY_MB} MB or more."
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
