"""What a caller can read of one list, and decide about it. No path that the caller names is ever opened."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import IO

from pase_crawler.collection.folder import FolderInUseError
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.errors import InputError
from pase_crawler.model.result import Result, saved_files
from pase_crawler.service.list_rows import ListRows, RowStatus
from pase_crawler.service.lists import OpenList, open_list, parsed
from pase_crawler.service.queue import State, unavailable
from pase_crawler.service.searches import Search, Searches
from pase_crawler.terminal import shortened


class NotThePaperError(InputError):
    """The file is not the paper, but can be attached by force."""


@dataclass(frozen=True)
class PlacedFile:
    """`action` is placed, held or unplaced. `id` is its citation's, or for an unplaced file the nearest one's."""

    file: str
    action: str
    id: str | None
    detail: str


class ServedList:
    """A search, or the list that `pase find` last ran in the folder."""

    def __init__(self, searches: Searches, listed: CitationList, search: Search | None = None) -> None:
        self._searches, self.listed, self._search = searches, listed, search
        # The folder's list is known by its path. A page of one that has been replaced must not act on the next.
        self.key = search.id if search else hashlib.sha256(listed.origin.encode()).hexdigest()[:16]
        self.name, self.library = search.name if search else listed.name, searches.library

    @classmethod
    def of_folder(cls, searches: Searches) -> "ServedList | None":
        listed = searches.list_of(None) if searches.library.results_path.exists() else None
        return cls(searches, listed) if listed else None

    @classmethod
    def named(cls, searches: Searches, key: str, *, with_folders: bool) -> "ServedList | None":
        if (search := searches.get(key)) and (listed := searches.list_of(key)):
            return cls(searches, listed, search)
        own = cls.of_folder(searches) if with_folders else None
        return own if own and own.key == key else None

    @cached_property
    def search(self) -> Search:
        if self._search:
            return self._search
        folder, state = self.library, State.DONE
        if self.rows.counts[RowStatus.WAITING]:
            try:
                folder.lock().close()
                state = State.STOPPED
            except FolderInUseError:
                state = State.RUNNING
        changed = datetime.fromtimestamp(folder.results_path.stat().st_mtime, UTC).isoformat()
        return Search(self.key, self.name, len(self.rows.bibliography.records), [], changed, state)

    @cached_property
    def results(self) -> list[Result]:
        if self._search:
            return self._searches.results(self._search)
        with unavailable():
            return self._searches.collection.results(self.listed.origin)

    @cached_property
    def rows(self) -> ListRows:
        by_id = {result["id"]: result for result in self.results}
        with unavailable():
            return ListRows(self.listed, parsed(self.listed), by_id, self._searches.access())

    def file(self, sha256: str) -> Path | None:
        """The file of one of the list's copies, verified or not, or of a companion."""
        files = (file for result in self.results for file, own in saved_files(result) if own == sha256)
        return next((path for file in files if (path := self.library.path / file).is_file()), None)

    def stop(self) -> None:
        self._searches.stop(self._own().id)

    def rename(self, name: str) -> None:
        self._searches.rename(self._own().id, name)

    def name_after_first_row(self) -> None:
        """Pasted citations have no file to go by."""
        first, *others = self.rows.bibliography.records
        title = shortened(self.rows.row(first).title, 60)
        self.rename(f"{title} and {len(others):,} more" if others else title)

    def add(self, sources: Sequence[Input]) -> None:
        self._searches.add(self._own().id, sources)

    def try_again(self) -> str:
        """Returns the key of the search that does so. The folder's list is copied to a new one."""
        if not self._search:
            return self._searches.start(self.listed.sources, name=self.name).id
        self._searches.again(self.key)
        return self.key

    def attach(self, wanted: str, upload: IO[bytes], *, force: bool = False) -> Result:
        from pase_crawler.service.attach import OtherPaperError, TurnedDownError, attach

        try:
            with _saved([upload]) as (path,), self.opened() as opened:
                result = attach(opened, wanted, path, self._searches.settings, force=force)
        except TurnedDownError as error:
            raise (NotThePaperError if isinstance(error, OtherPaperError) else InputError)(str(error)) from None
        self._searches.ingest([result])
        return result

    def place(self, uploads: Sequence[tuple[str, IO[bytes]]]) -> list[PlacedFile]:
        """Each upload comes with its file name, which is used only in messages."""
        from pase_crawler.service.placing import Action, place_files

        with _saved([file for _, file in uploads]) as paths, self.opened() as opened:
            placements, results = place_files(opened, paths, self._searches.settings), opened.results()
        self._searches.ingest([results[one.id] for one in placements if one.id and one.action is not Action.UNPLACED])
        named = zip(uploads, placements, strict=True)
        return [PlacedFile(name, one.action.value, one.id, one.detail) for (name, _), one in named]

    def judge(self, wanted: str, *, is_the_paper: bool) -> Result:
        """Accept or reject an unverified copy."""
        from pase_crawler.service.attach import accept, reject

        with self.opened() as opened:
            result = accept(opened, wanted, self._searches.settings) if is_the_paper else reject(opened, wanted)
        self._searches.ingest([result])
        return result

    @contextmanager
    def opened(self) -> Iterator[OpenList]:
        searches = self._searches
        with open_list(self.library, self.key if self._search else None, searches.access()) as opened:
            yield opened

    def _own(self) -> Search:
        if not self._search:
            raise InputError(
                "This list was run in a terminal, and is changed there. Trying it again makes a copy here."
            )
        return self._search


@contextmanager
def _saved(uploads: Sequence[IO[bytes]]) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
        # Messages call a file by its name.
        paths = [Path(scratch, str(number), "The file") for number in range(len(uploads))]
        with unavailable():
            for upload, path in zip(uploads, paths, strict=True):
                path.parent.mkdir()
                with path.open("wb") as file:
                    shutil.copyfileobj(upload, file)
        yield paths
