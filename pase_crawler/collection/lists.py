"""A list of citations: one file, or the exports of several searches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pase_crawler.citations.reader import Bibliography, combine
from pase_crawler.collection.folder import Folder, write_atomically
from pase_crawler.collection.inputs import Input


@dataclass(frozen=True)
class CitationList:
    origin: str
    """Where it came from, which tells it from other lists of that name: a path, a run in Redis, or a search's id."""
    sources: tuple[Input, ...]
    """Its files, in the order in which they joined it."""
    is_search: bool = False
    """Whether a caller of `pase serve` gave it."""

    @classmethod
    def of(cls, given: Sequence[Input], earlier: "CitationList | None" = None) -> "CitationList":
        """A user's files. If they include files of the `earlier` list, the others count as added to that."""
        handles = {source.handle for source in given}
        kept = tuple(source for source in earlier.sources if source.handle in handles) if earlier else ()
        sources = cls("", kept).with_added(given).sources
        return cls(sources[0].origin or sources[0].name, sources)

    def with_added(self, given: Sequence[Input]) -> "CitationList":
        """A file that the list has already keeps its place, with what it holds now."""
        sources = {source.handle: source for source in self.sources}
        batch = max((source.batch + 1 for source in self.sources), default=0)
        for source in given:
            known = sources.get(source.handle)
            sources[source.handle] = replace(source, batch=known.batch if known else batch)
        return replace(self, sources=tuple(sources.values()))

    @property
    def is_combined(self) -> bool:
        return len(self.sources) > 1

    @property
    def name(self) -> str:
        return ", ".join(self.file_names)

    @property
    def stem(self) -> str:
        """The start of the file name of the list's linked bibliography."""
        return "combined" if self.is_combined else Path(self.sources[0].name).stem[:60]

    @property
    def file_names(self) -> list[str]:
        """Databases give every export the same name, so a repeated one gets a number."""
        return list(_told_apart([source.name for source in self.sources]))

    @property
    def added_last(self) -> list[str]:
        """The names of the files that were last added to it, if any were."""
        first, last = self.sources[0].batch, self.sources[-1].batch
        return [
            name for name, source in zip(self.file_names, self.sources, strict=True) if first < source.batch == last
        ]

    def source_of(self, file_name: str | None) -> Input:
        """`file_name` is a record's `Bibliography.file_of`."""
        return self.sources[self.file_names.index(file_name) if file_name else 0]

    def parse(self) -> Bibliography:
        parsed = [source.parse() for source in self.sources]
        return combine(dict(zip(self.file_names, parsed, strict=True))) if self.is_combined else parsed[0]

    def folder_in(self, folder: Folder) -> Folder:
        """The folder where the list's results and reports are written."""
        return folder.of_search(self.origin) if self.is_search else folder


def write_inputs(folder: Folder, sources: Sequence[Input]) -> None:
    """A search's files, from which it is taken if the journal is lost."""
    for position, source in enumerate(sources):
        place = f"{source.batch:03}-{position:03}" if position else ""
        write_atomically(folder.path / "input" / place / source.name, source.data)


def read_inputs(folder: Folder) -> tuple[Input, ...]:
    batches = {path: 0 for path in folder.path.glob("input/[!.]*") if path.is_file()}
    batches |= {path: int(path.parent.name[:3]) for path in sorted(folder.path.glob("input/*/[!.]*"))}
    return tuple(Input(path.name, path.read_bytes(), batch=batch) for path, batch in batches.items())


def _told_apart(names: list[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        unique = name
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} #{seen[name]}"
        seen[unique] += 1
        yield unique
