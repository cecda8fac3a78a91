"""Attach many files at once, each to the work of the list that its content proves it to be."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from scrapy.settings import Settings

from pase_crawler.citations.repeats import CitedWork
from pase_crawler.concurrency import in_background
from pase_crawler.configuration import number
from pase_crawler.crawl.stores import Store
from pase_crawler.errors import InputError
from pase_crawler.extraction.batch import find_files
from pase_crawler.matching.evidence import Route
from pase_crawler.matching.verdict import Verdict, judge
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import find_dois, without_version
from pase_crawler.model.result import Result, Status
from pase_crawler.model.similarity import words
from pase_crawler.pdf.model import Document
from pase_crawler.references.links import find_arxiv_id
from pase_crawler.reporting.flow import result_of
from pase_crawler.search.documents import File, open_file
from pase_crawler.service.attach import TurnedDownError, pdf_workers, read_file, record_copy, to_check_against
from pase_crawler.service.lists import OpenList

_PAIRS_PER_TITLE = 8
_LEAST_SHARE = 0.3
_MOST_CANDIDATES = 12
_SECONDS_BETWEEN_LOOKS = 1
_TOO_EARLY = "the search has not come to its citation yet; give it again after that"
_NO_SUCH_TITLE = (Cause.OTHER_TITLE, Cause.MENTION)


class Action(StrEnum):
    PLACED = "placed"
    HELD = "held"
    """Its work has a verified copy already."""
    UNPLACED = "unplaced"


@dataclass(frozen=True)
class Placement:
    path: Path
    action: Action
    id: str | None = None
    """Of its citation, or of the nearest one for a file that was not placed."""
    detail: str = ""


@dataclass(frozen=True, eq=False)
class _Wanted:
    work: CitedWork
    citation: Citation
    result: Result | None
    """None until the search has come to it."""


class _Index:
    """Knows a title by its rarest pairs of words, so that a file meets few titles however long the list is."""

    def __init__(self, wanted: Sequence[_Wanted]) -> None:
        pairs = [_pairs(words(one.citation.title)) or set(words(one.citation.title)) for one in wanted]
        titles_with = Counter(pair for own in pairs for pair in own)
        self._shares = defaultdict[str, list[tuple[_Wanted, float]]](list)
        for one, own in zip(wanted, pairs, strict=True):
            rarest = sorted(own, key=lambda pair: (titles_with[pair], -len(pair), pair))[:_PAIRS_PER_TITLE]
            for pair in rarest:
                self._shares[pair].append((one, 1 / len(rarest)))
            for identifier in filter(None, (one.citation.doi, without_version(one.citation.arxiv_id or ""))):
                self._shares[identifier].append((one, 1))

    def candidates(self, document: Document) -> list[_Wanted]:
        first, all_words = document.pages[0].text, words("\n".join(page.text for page in document.pages))
        keys = {*_pairs(all_words), *words(first), *find_dois(first), without_version(find_arxiv_id(first) or "")}
        # A paper may cite many others of the list, so the head of its first page counts twice.
        shares = defaultdict[_Wanted, float](float)
        for key in (*sorted(keys & self._shares.keys()), *sorted(_pairs(all_words[:100]) & self._shares.keys())):
            for one, share in self._shares[key]:
                shares[one] += share
        best = sorted(shares, key=lambda one: -shares[one])[:_MOST_CANDIDATES]
        return [one for one in best if shares[one] >= _LEAST_SHARE]


def _pairs(text: list[str]) -> set[str]:
    return set(map(" ".join, pairwise(text)))


def place_files(
    opened: OpenList, paths: Sequence[Path], settings: Settings, on_read: Callable[[], object] = lambda: None
) -> list[Placement]:
    """One placement for each path. Only a verified file is placed, and of several for one work the best proven."""
    opened.resume_change()
    return asyncio.run(_place_all(opened, paths, settings, on_read))


async def _place_all(
    opened: OpenList, paths: Sequence[Path], settings: Settings, on_read: Callable[[], object]
) -> list[Placement]:
    results, store = opened.results(), Store(settings)
    works = ((work, result_of(work, results)) for work in opened.works if isinstance(work, CitedWork))
    wanted = [_Wanted(work, to_check_against(work, result), result) for work, result in works]
    found = {one: own for one in wanted if (own := one.result) and own["status"] == Status.FOUND and own["file"]}
    by_file, has_copy = {copy["sha256"]: one for one, own in found.items() for copy in own["copies"]}, set(found)
    index, count = _Index(wanted), int(number(settings, "PASE_PDF_WORKERS", least=1))
    placements, at_once = dict[Path, Placement](), asyncio.Semaphore(2 * count)
    proven: list[tuple[Path, str, _Wanted, Verdict]] = []

    async def examine(path: Path) -> None:
        async with at_once:
            try:
                file = await asyncio.to_thread(read_file, path)
                if known := by_file.get(file.sha256):
                    placements[path] = Placement(path, Action.HELD, known.citation.id)
                elif isinstance(opening := await open_file(file, workers), Document):
                    fit = await in_background(_best_fit, path, opening, index)
                    if isinstance(fit, Placement):
                        placements[path] = fit
                    else:
                        proven.append((path, file.sha256, *fit))
                else:
                    placements[path] = Placement(path, Action.UNPLACED, None, str(opening))
            except (InputError, TurnedDownError) as error:
                placements[path] = Placement(path, Action.UNPLACED, None, str(error).rstrip("."))
            on_read()

    with closing(pdf_workers(settings, count)) as workers:
        await asyncio.gather(*map(examine, paths))
        for path, sha256, one, verdict in sorted(proven, key=lambda fit: (-_points(fit[3]), fit[0])):
            placements[path] = Placement(path, Action.HELD, one.citation.id)
            if one in has_copy:
                continue
            why_not = "it changed while it was being read" if one.result else _TOO_EARLY
            placements[path] = Placement(path, Action.UNPLACED, one.citation.id, why_not)
            if one.result and (file := _read_again(path, sha256)):
                await record_copy(opened, one.work, one.citation, file, verdict, store, workers)
                placements[path] = Placement(path, Action.PLACED, one.citation.id)
                has_copy.add(one)
    return [placements[path] for path in paths]


def _read_again(path: Path, sha256: str) -> File | None:
    """A file is opened a second time to be saved, because thousands cannot all be kept open."""
    with suppress(OSError):
        return file if (file := File.read(path)) and file.sha256 == sha256 else None
    return None


def _best_fit(path: Path, opening: Document, index: _Index) -> tuple[_Wanted, Verdict] | Placement:
    verdicts = [(one, judge(one.citation, opening, Route.LINKED)) for one in index.candidates(opening)]
    proven = sorted((pair for pair in verdicts if not pair[1].cause), key=lambda pair: -_points(pair[1]))
    best = [one.citation.id for one, verdict in proven if _points(verdict) == _points(proven[0][1])]
    if best[1:]:
        return Placement(path, Action.UNPLACED, None, f"it fits {' and '.join(best)} equally well")
    if proven:
        return proven[0]
    for one, verdict in verdicts:
        if verdict.cause not in _NO_SUCH_TITLE:
            return Placement(path, Action.UNPLACED, one.citation.id, verdict.detail)
    if not any(page.has_text for page in opening.pages):
        return Placement(path, Action.UNPLACED, None, "it has no text layer that can be read")
    return Placement(path, Action.UNPLACED, None, "no citation of the list has its title")


def _points(verdict: Verdict) -> float:
    points = verdict.evidence.get("points")
    return sum(points.values()) if isinstance(points, dict) else 0


def documents_in(place: Path, collection: Path) -> list[Path]:
    """The documents in a file or folder, without those that PaSE saved, whose folder may lie inside it."""
    saved = collection.resolve() / "papers"
    return [path for path in find_files(place) if not path.resolve().is_relative_to(saved)]


def arrivals(place: Path, collection: Path) -> Iterator[list[Path]]:
    """Watch a folder for ever, and yield the new or changed files once their download has ended."""
    given, last = dict[Path, tuple[int, int]](), dict[Path, tuple[int, int]]()
    while True:
        now = {}
        for path in documents_in(place, collection):
            with suppress(OSError):
                now[path] = ((stat := path.stat()).st_size, stat.st_mtime_ns)
        # A browser makes an empty file first, to keep the name.
        settled = {
            path: stamp for path, stamp in now.items() if stamp[0] and stamp == last.get(path) != given.get(path)
        }
        given, last = given | settled, now
        if settled:
            yield list(settled)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
