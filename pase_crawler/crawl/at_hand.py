"""The copies that the user has already: those that a record links, and those in the folder's library."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pase_crawler.errors import InputError
from pase_crawler.library.place import Place
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import CERTAIN, PLAUSIBLE, Lead
from pase_crawler.model.result import LIBRARY, LINKED_FILE
from pase_crawler.search.documents import File
from pase_crawler.search.frontier import Origin, Visit

logger = logging.getLogger(__name__)


class AtHand:
    """It reads the disk, so call it in a thread and not on the reactor."""

    def __init__(self, library: Place, largest: float) -> None:
        self._library, self._largest, self._one_reader = library, largest, threading.Lock()
        self.has_library = library.may_exist and not library.files.is_remote

    def files(self, citation: Citation, linked: Sequence[Path]) -> list[tuple[File, Visit]]:
        own = ((path, Visit(Lead("", CERTAIN, True, "the record's own file"), Origin(LINKED_FILE))) for path in linked)
        files = []
        for path, visit in (*own, *self._held(citation)):
            with suppress(OSError):
                if path.stat().st_size <= self._largest and (file := File.read(path, visit.lead.url)):
                    files.append((replace(file, name=path.name), visit))
        return files

    def _held(self, citation: Citation) -> Iterator[tuple[Path, Visit]]:
        if not self.has_library:
            return
        from pase_crawler.library.reading.holdings import documents_of
        from pase_crawler.library.storage.database import opened

        try:
            with self._one_reader, opened(self._library) as database:
                documents = documents_of(database, citation)
        except InputError as error:
            if self.has_library:
                logger.warning("The library's papers are not used. %s", error)
            self.has_library = False
            return
        for document, work in documents:
            find = next(iter(document.finds), {})
            lead = Lead(
                find.get("url") or "", PLAUSIBLE, True, "the library's copy", find.get("version"), find.get("licence")
            )
            companions = tuple((one["url"], Cause(one["kind"])) for one in find.get("companions") or ())
            visit = Visit(lead, Origin(LIBRARY), companions=companions, is_retracted=work.retracted)
            yield Path(self._library.files.address(document.file)), visit
