"""`pase zotero`"""

import json
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, cast

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    folder_option,
    retry_option,
    set_option,
    source_options,
    take_settings,
)
from pase_crawler.errors import SOME_MISSING, STOPPED_EARLY, InputError
from pase_crawler.terminal import counted, say, write_line

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.model.result import Result
    from pase_crawler.service.zotero.attaching import Outcome


@click.command()
@click.argument("collection", required=False)
@click.option("--group", metavar="NAME|ID", help="A group's library, and not your own.")
@click.option("--dry-run", is_flag=True, help="Search, and say what would be attached. Zotero is only read.")
@folder_option
@source_options
@click.option("--ingest", is_flag=True, help="Add the papers to PaSE's library as they are found.")
@retry_option
@set_option
def zotero(collection: str | None, group: str | None, dry_run: bool, **flags: Any) -> None:
    """Find the PDFs that your Zotero items lack, and attach them.

    COLLECTION is a name, a path such as Thesis/Methods, or a key, and includes its subcollections. Without it, the
    whole library is taken. The key is the setting PASE_ZOTERO_KEY. Exits with 0 if no item is left to do, 1 if the
    crawl or the uploads stopped early, 2 for bad input, and 3 if some paper is missing.
    """
    from pase_crawler.collection.folder import Folder
    from pase_crawler.collection.opening import open_collection
    from pase_crawler.configuration import text
    from pase_crawler.service.zotero.api import Library
    from pase_crawler.service.zotero.attaching import Attacher
    from pase_crawler.service.zotero.items import select

    with bad_input_exits():
        settings = take_settings(flags)
        if "://" in text(settings, "FILES_STORE").removeprefix("file://"):
            raise InputError("Files go to Zotero from this computer, so FILES_STORE must be a folder.")
        if group is not None:
            # Other people have written the addresses of a group's items, and can read what is attached.
            settings.set("PASE_TRUST_INPUT", False, "project")
        with closing(Library(settings, group)) as library:
            if not dry_run:
                library.check_write_access()
            say(f"Reading {library.name} from Zotero.")
            chosen = select(library, collection)
            say(
                f"{chosen.name}: {counted(len(chosen.wanting), 'item')} without a PDF, {chosen.with_pdf:,} with one, "
                f"and {chosen.passed_over:,} passed over as no paper."
            )
            if not chosen.wanting:
                return
            code, results = _search(settings, flags | {"citations": "", "_list": chosen.as_list()})
            with closing(open_collection(Folder.writable(text(settings, "PASE_DIR")))) as journal:
                ending = _tell(Attacher(library, journal, dry_run=dry_run).attach_all(chosen, results), dry_run)
    sys.exit(code or ending)


def _search(settings: "Settings", arguments: dict[str, object]) -> tuple[int, dict[str, "Result"]]:
    from pase_crawler.commands.crawl import crawl_with
    from pase_crawler.crawl.local_tasks import ListTasks

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    code, spider = crawl_with("pase", settings, arguments)
    # Scrapy leaves its own in place, with which Ctrl-C would not stop the uploads.
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if spider.tasks.is_stopping:
        say("Nothing was attached. The same command goes on from here.")
        sys.exit(STOPPED_EARLY)
    say("Do not import the linked file into Zotero, which would double the items.")
    return code, cast(ListTasks, spider.tasks).results


def _tell(outcomes: Iterable["Outcome"], dry_run: bool) -> int:
    """Returns the exit code."""
    from pase_crawler.service.zotero.attaching import Action

    counts, failures = Counter[Action](), Counter[str | None]()
    for outcome in outcomes:
        counts[outcome.action] += 1
        if not sys.stdout.isatty():
            write_line(json.dumps(asdict(outcome)), sys.stdout)
        if outcome.action == Action.FAILED:
            failures[outcome.detail] += 1
        elif outcome.action != Action.MISSING:
            label = outcome.action.replace("_", " ").capitalize()
            say(f"{label} {outcome.id}: {outcome.title}" + (f" ({outcome.detail})" if outcome.detail else ""))
    done = counted(counts[Action.WOULD_ATTACH if dry_run else Action.ATTACHED], "PDF")
    say(
        f"Zotero:  {done} {'would be ' * dry_run}attached, {counts[Action.SKIPPED]:,} skipped, "
        f"{counts[Action.MISSING]:,} without a verified copy.",
        *(f"{counted(count, 'PDF')} left for the next run. {cause}" for cause, count in failures.items()),
    )
    return STOPPED_EARLY if failures else SOME_MISSING if counts[Action.MISSING] else 0
