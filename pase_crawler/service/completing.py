"""Complete the library's records from the indexes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scrapy.settings import Settings

from pase_crawler.library.adding import documents
from pase_crawler.library.adding.corrections import is_borne_out
from pase_crawler.library.adding.records import venue_type_of
from pase_crawler.library.claims import SOURCE
from pase_crawler.library.model import Row
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.documents import files_of
from pase_crawler.model.questions import Work
from pase_crawler.model.same_work import have_other_dois
from pase_crawler.service.look_up import LookUp, look_up_each


@dataclass
class Completed:
    asked: int = 0
    found: int = 0
    unanswered: int = 0
    """Not found, while an index failed or after the run was stopped."""


def complete(
    database: Database, ids: Iterable[int], settings: Settings, on_progress: Callable[[int, int], None]
) -> Completed:
    """A work that an index has placed is not asked for again. It runs the reactor, so it works once in a process."""
    sought = (work for work in records.works(database, ids) if work.can_be_sought and not work.withdrawn)
    mains = {work.id: (work, files_of(database, work.id)) for work in sought}
    wanted = [(work, files) for work, files in mains.values() if not any(map(_is_looked_up, files))]
    answers: list[LookUp] = []

    def take(look_up: LookUp) -> None:
        answers.append(look_up)
        on_progress(len(answers), len(wanted))

    if wanted:
        look_up_each((work.citation for work, _ in wanted), settings, take)
    done = Completed(len(wanted), unanswered=len(wanted) - len(answers))
    for (work, files), look_up in zip(wanted, answers, strict=False):
        file = max(files, key=lambda file: (file["document"] == work.document, bool(file["kind"])))
        if look_up.best and (found := _record_for(file, look_up)):
            origin = f"{SOURCE}:{look_up.best.source}"
            documents.replace_claim(database, file["sha256"], origin, found.citation, venue_type_of(found.genre))
            done.found += 1
        else:
            done.unanswered += bool(look_up.failures)
    return done


def _is_looked_up(file: Row) -> bool:
    """A crawl's claim does not say what kind of venue it names."""
    return any(origin.startswith(SOURCE) and claim.get("venue_type") for origin, claim in file["claims"].items())


def _record_for(file: Row, look_up: LookUp) -> Work | None:
    """A title and authors are too little for a reference, but enough where the file's first page bears them out."""
    if not (file["location"] and look_up.is_placed and (best := look_up.best)):
        return look_up.publication
    has_rival = any(have_other_dois(best.record, rival.record) for rival in look_up.matches if rival.rank == best.rank)
    found = look_up.publication or (None if has_rival else best.work)
    return found if found and is_borne_out(found.citation, file) else None
