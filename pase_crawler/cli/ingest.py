"""`pase ingest`"""

import json
import sys
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from pase_crawler.cli.options import bad_input_exits, index_options, library_option, take_settings
from pase_crawler.cli.records import encoding_option, report_bad_records
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, erase_line, say

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.citations.reader import Bibliography
    from pase_crawler.library.ingest import Ingested, Ingester
    from pase_crawler.library.offers import Offer
    from pase_crawler.library.place import Place
    from pase_crawler.library.storage.database import Database
    from pase_crawler.model.citation import Citation

_T = TypeVar("_T")
_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("paths", metavar="[FILE|FOLDER]...", nargs=-1, type=_PATH)
@library_option
@click.option("--records", metavar="FILE", multiple=True, type=_PATH, help="Add a citation file's works, without PDFs.")
@click.option("--metadata", metavar="FILE", multiple=True, type=_PATH, help="Records that correct the headers.")
@encoding_option
@click.option("--lookup", is_flag=True, help="Complete the records from the indexes, which get their titles.")
@click.option("--any-kind", is_flag=True, help="Also take what is not a paper or thesis.")
@click.option("--refresh", is_flag=True, help="Extract the stored files again. All ids and decisions stay.")
@click.option("--rebuild", is_flag=True, help="Set a damaged library aside, and restore it from its papers.")
@click.option("--model", metavar="NAME|FOLDER|none", help="The model for search by meaning.  [default: the library's]")
@click.option("--workers", type=int, help="Documents at a time.  [default: one for each processor]")
@index_options
def ingest(
    paths: tuple[Path, ...],
    folder: Path,
    records: tuple[Path, ...],
    metadata: tuple[Path, ...],
    encoding: str | None,
    lookup: bool,
    any_kind: bool,
    refresh: bool,
    rebuild: bool,
    model: str | None,
    workers: int | None,
    **flags: Any,
) -> None:
    """Add papers to the library: your own files, or by default all that the crawls saved.

    It is safe to stop it and to run it again. Prints JSON Lines when not on a terminal. Exits with 1 if a file failed.
    """
    from pase_crawler.library.adding import corrections
    from pase_crawler.library.ingest import Action, Ingester, new_extractor
    from pase_crawler.library.place import Place
    from pase_crawler.library.storage.database import explained
    from pase_crawler.library.storage.records import counts, work_ids

    with bad_input_exits():
        settings = _checked_settings(flags, lookup) if lookup or any(flags.values()) else None
        place, tally = Place.of(folder, settings), _Tally()
        place = replace(place, model=model or place.model or (_model_of(place) if rebuild else ""))
        with explained(place):
            listed = {path: _bibliography(path, encoding) for path in records}
            trusted = [record for path in metadata for record in _records(path, encoding)]
            if rebuild:
                # A bad option must be refused before the library is set aside.
                new_extractor(workers).close()
            named, crawled = _offers(place, paths, has_records=bool(records), rebuild=rebuild)
            with closing(Ingester(place, workers=workers, any_kind=any_kind, embeds=False)) as ingester:
                database = ingester.database
                if refresh:
                    _refresh(ingester, tally)
                _add_files(ingester, named, crawled, tally)
                for path, bibliography in listed.items():
                    tally.report("record", _add_records(database, path, bibliography), len(bibliography.records))
                corrected = corrections.correct_with(database, trusted)
                tally.say()
                if metadata:
                    say(f"The metadata corrected {counted(corrected, 'document')}.")
                if lookup and settings:
                    _look_up(
                        database,
                        list(tally.works) if paths or records else work_ids(database, held_only=True),
                        settings,
                    )
                _embed(database, workers)
                held = counted(counts(database)["works"], "paper")
                say(f"The library {database} has {held}. Try `pase search WORDS` or `pase serve`.")
    sys.exit(any(actions[Action.FAILED] for actions in tally.actions.values()))


@dataclass
class _Tally:
    actions: dict[str, Counter[str]] = field(default_factory=dict)
    """How often each action was taken, for each noun, such as "file" or "record"."""
    works: dict[int, None] = field(default_factory=dict)

    def report(self, noun: str, results: Iterator["Ingested"], count: int) -> None:
        actions = self.actions.setdefault(noun, Counter())
        with closing(_with_bar(results, count, "Ingesting")) as bar:
            for result in bar:
                actions[result.action] += 1
                self.works |= {result.work: None} if result.work else {}
                if not sys.stdout.isatty():
                    click.echo(json.dumps(asdict(result)))
                if result.detail:
                    erase_line()
                    say(f"{result.file}: {result.action}; {result.detail}.")

    def say(self) -> None:
        from pase_crawler.library.ingest import Action

        for noun, actions in self.actions.items():
            if actions or len(self.actions) == 1:
                listed = ", ".join(f"{actions[action]:,} {action}" for action in Action if actions[action])
                say(f"{counted(actions.total(), noun)}: {listed or 'nothing to add'}.")


def _checked_settings(flags: dict[str, Any], lookup: bool) -> "Settings":
    from pase_crawler.sources.registry import chosen_sources

    settings = take_settings(flags)
    if lookup and not chosen_sources(settings):
        raise InputError("There is no index for --lookup to ask: PASE_SOURCES is none.")
    return settings


def _bibliography(path: Path, encoding: str | None) -> "Bibliography":
    from pase_crawler.citations.reader import parse_bibliography, read_citation_file

    return parse_bibliography(read_citation_file(path, encoding), str(path), encoding)


def _records(path: Path, encoding: str | None) -> list["Citation"]:
    from pase_crawler.model.citation import Citation

    report_bad_records(path, records := _bibliography(path, encoding).records)
    return [record for record in records if isinstance(record, Citation)]


def _offers(
    place: "Place", paths: tuple[Path, ...], *, has_records: bool, rebuild: bool
) -> tuple[list["Offer"], list["Offer"] | None]:
    """The named files, and the crawls' files, or None if those are not wanted. A rebuild empties the library here."""
    from pase_crawler.collection.folder import Folder
    from pase_crawler.library import offers, recovery
    from pase_crawler.library.storage.database import is_lost

    named = offers.offers_for(paths, Folder(place.folder)) if paths else []
    if paths and not named:
        raise InputError(f"There is no PDF or PostScript file to add in {', '.join(map(str, paths))}.")
    rebuild = is_lost(place) or (rebuild and place.may_exist)
    if (paths or has_records) and not rebuild:
        return named, None
    crawled = offers.saved_by_crawls(Folder(place.folder))
    if not (crawled or rebuild or place.may_exist):
        raise InputError(f"No crawl has saved a verified paper in {place.folder}; name the files or folders to add.")
    if rebuild and (kept := recovery.start_over(place, crawled)):
        say(f"The old file is kept as {kept}, which you can delete afterwards.")
    return named, crawled


def _refresh(ingester: "Ingester", tally: _Tally) -> None:
    from pase_crawler.library.storage.documents import all_files

    files = all_files(ingester.database)
    tally.report("stored file", ingester.extractor.in_order(ingester.refresh, files), len(files))


def _add_files(ingester: "Ingester", named: list["Offer"], crawled: list["Offer"] | None, tally: _Tally) -> None:
    from pase_crawler.library import recovery

    offered, gone = ([], []) if crawled is None else recovery.with_lacking(ingester.database, crawled)
    results = ingester.extractor.in_order(ingester.ingest, offered + named)
    lost = recovery.not_restored(ingester.database, gone)
    tally.report("file", chain(results, lost), len(offered) + len(named) + len(gone))


def _add_records(database: "Database", path: Path, bibliography: "Bibliography") -> Iterator["Ingested"]:
    from pase_crawler.library.adding.records import add_records, note_of
    from pase_crawler.library.ingest import Action, Ingested
    from pase_crawler.model.citation import BadRecord, Citation

    def is_usable(record: Citation | BadRecord) -> bool:
        return isinstance(record, Citation) and bool(record.title or record.doi or record.arxiv_id)

    usable = (entry for entry in bibliography.entries() if is_usable(entry.record))
    added = add_records(database, (note_of(each, details) for each, details in usable if isinstance(each, Citation)))
    for record in bibliography.records:
        if is_usable(record):
            work, is_new, has_changed = next(added)
            action = Action.ADDED if is_new else Action.UPDATED if has_changed else Action.UNCHANGED
            yield Ingested(str(path), action, work, record_id=record.id)
        else:
            problem = (
                f"line {record.line}: {record.problem}"
                if isinstance(record, BadRecord)
                else f"{record.id} has no title, DOI or arXiv id"
            )
            yield Ingested(str(path), Action.FAILED, detail=problem, record_id=record.id)


def _look_up(database: "Database", works: list[int], settings: "Settings") -> None:
    from pase_crawler.service.completing import complete

    done = complete(database, works, settings, lambda count, total: erase_line(f"{count:,} of {total:,} looked up"))
    erase_line()
    again = f" {done.unanswered:,} got no answer from some index; run it again for those." if done.unanswered else ""
    say(f"The indexes have a record of {done.found:,} of the {counted(done.asked, 'paper')} that lacked one.{again}")


def _model_of(place: "Place") -> str:
    """A rebuild must not forget a model that the user chose once. A damaged library may not be able to tell."""
    from pase_crawler.library.semantic import DEFAULT_MODEL, embedding, is_installed
    from pase_crawler.library.storage.database import opened

    with suppress(InputError), opened(place) as database:
        if is_installed() and (model := embedding.stored_model(database)) != DEFAULT_MODEL:
            return model
    return ""


def _embed(database: "Database", workers: int | None) -> None:
    """A model that the user chose is always loaded, and only such a model is an error if it cannot be."""
    from pase_crawler.library.semantic import UnavailableError, embedding
    from pase_crawler.library.storage.vectors import pending

    if not embedding.is_wanted(database) or (not database.place.model and embedding.is_up_to_date(database)):
        return
    try:
        embedder = embedding.chosen_embedder(database, may_download=True)
    except UnavailableError as error:
        if database.place.model:
            raise
        say(f"{error} Until `pase ingest` can load it, the new papers are found by their words alone.")
        return
    if embedding.adopt(database, embedder):
        say(f"The library's vectors were of another model, and are made again with {embedder.model}.")
    documents = pending(database)
    embedded = _with_bar(embedding.embed(database, embedder, documents, workers), len(documents), "Embedding")
    if count := sum(1 for _ in embedded):
        say(f"{counted(count, 'document')} embedded for search by meaning.")


def _with_bar(items: Iterator[_T], count: int, label: str) -> Generator[_T]:
    is_hidden = not (sys.stderr.isatty() and count)
    with click.progressbar(items, count, label, show_pos=True, file=sys.stderr, hidden=is_hidden) as bar:
        yield from bar
