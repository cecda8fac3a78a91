"""`pase ingest`"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits, library_option
from pase_crawler.cli.records import encoding_option, report_bad_records
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, erase_line, say

if TYPE_CHECKING:
    from pase_crawler.library.ingest import Ingested
    from pase_crawler.model.citation import Citation

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("paths", metavar="[FILE|FOLDER]...", nargs=-1, type=_PATH)
@library_option
@click.option("--metadata", metavar="FILE", multiple=True, type=_PATH, help="Records that correct the headers.")
@encoding_option
@click.option("--any-kind", is_flag=True, help="Also take what is not a paper or thesis.")
@click.option("--rebuild", is_flag=True, help="Set a damaged library aside, and restore it from its papers.")
@click.option("--workers", type=int, help="Documents at a time.  [default: one for each processor]")
def ingest(
    paths: tuple[Path, ...],
    folder: Path,
    metadata: tuple[Path, ...],
    encoding: str | None,
    any_kind: bool,
    rebuild: bool,
    workers: int | None,
) -> None:
    """Add papers to the library: your own files, or by default all that the crawls saved.

    It is safe to stop it and to run it again. Prints JSON Lines when not on a terminal. Exits with 1 if a file failed.
    """
    from pase_crawler.collection.folder import Folder
    from pase_crawler.library import offers, recovery
    from pase_crawler.library.adding import corrections
    from pase_crawler.library.ingest import Action, Ingester
    from pase_crawler.library.storage import records
    from pase_crawler.library.storage.database import FILE_NAME, explained, is_lost

    with bad_input_exits(), explained(folder):
        trusted = [record for path in metadata for record in _records(path, encoding)]
        named = offers.offers_for(paths, Folder(folder)) if paths else []
        if paths and not named:
            raise InputError(f"There is no PDF or PostScript file to add in {', '.join(map(str, paths))}.")
        rebuild = is_lost(folder) or (rebuild and (folder / FILE_NAME).exists())
        takes_all = rebuild or not paths
        crawled = offers.saved_by_crawls(Folder(folder)) if takes_all else []
        if not (named or crawled or rebuild or (folder / FILE_NAME).exists()):
            raise InputError(f"No crawl has saved a verified paper in {folder}; name the files or folders to add.")
        if rebuild and (kept := recovery.start_over(folder, crawled)):
            say(f"The old file is kept as {kept}, which you can delete afterwards.")
        with closing(Ingester(folder, workers=workers, any_kind=any_kind)) as ingester:
            offered, gone = recovery.with_lacking(ingester.database, crawled) if takes_all else ([], [])
            results = ingester.extractor.in_order(ingester.ingest, offered + named)
            actions = _report(
                chain(results, recovery.not_restored(ingester.database, gone)), len(offered) + len(named) + len(gone)
            )
            corrected = corrections.correct_with(ingester.database, trusted)
            held = records.counts(ingester.database)["works"]
    listed = ", ".join(f"{actions[action]:,} {action}" for action in Action if actions[action])
    say(f"{counted(actions.total(), 'file')}: {listed or 'nothing to add'}.")
    if metadata:
        say(f"The metadata corrected {counted(corrected, 'document')}.")
    say(f"The library in {folder} has {counted(held, 'paper')}. Try `pase search WORDS` or `pase serve`.")
    sys.exit(actions[Action.FAILED] > 0)


def _records(path: Path, encoding: str | None) -> list["Citation"]:
    from pase_crawler.citations.reader import read_citations
    from pase_crawler.model.citation import Citation

    records = read_citations(path, encoding)
    report_bad_records(path, records)
    return [record for record in records if isinstance(record, Citation)]


def _report(results: Iterator["Ingested"], count: int) -> Counter[str]:
    actions, has_bar = Counter[str](), sys.stderr.isatty()
    with click.progressbar(results, count, "Ingesting", show_pos=True, file=sys.stderr, hidden=not has_bar) as bar:
        for result in bar:
            actions[result.action] += 1
            if not sys.stdout.isatty():
                click.echo(json.dumps(asdict(result)))
            if result.detail:
                erase_line()
                say(f"{result.file}: {result.action}; {result.detail}.")
    return actions
