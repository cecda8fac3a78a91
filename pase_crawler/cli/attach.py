"""`pase attach`"""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import bad_input_exits, folder_option, open_folder_list, set_option, take_settings
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, erase_line, printable, say, write_line

if TYPE_CHECKING:
    from scrapy.settings import Settings


@click.command()
@click.argument("key", metavar="ID|FOLDER")
@click.argument("place", metavar="[FILE|URL]", required=False)
@folder_option
@click.option("--force", is_flag=True, help="Record the file as unverified although it fails the check.")
@click.option("--watch", is_flag=True, help="Go on placing the files that arrive in FOLDER, until Ctrl-C.")
@click.option("--accept", is_flag=True, help="The unverified file of ID is the paper.")
@click.option("--reject", is_flag=True, help="The unverified copy of ID is not the paper.")
@set_option
def attach(key: str, place: str | None, force: bool, watch: bool, accept: bool, reject: bool, **flags: Any) -> None:
    """Check a copy that you found, and record it for the citation ID, which may also be a DOI or a title.

    Given only a FOLDER or a file, it matches each PDF to its citation by content. The results, the report and the
    linked bibliography are brought up to date. Exits with 0 if every copy was recorded, 1 if one was turned down,
    and 2 for bad input.
    """
    with bad_input_exits():
        if [bool(place), watch, accept, reject].count(True) > 1 or (force and not place):
            raise InputError("Give an ID with a file, with --accept or with --reject, or else a FOLDER alone.")
        settings = take_settings(flags)
        if place or accept or reject:
            sys.exit(_decide(key, place, settings, force=force, is_accepted=accept))
        sys.exit(_place(Path(key).expanduser(), settings, watch=watch))


def _decide(key: str, place: str | None, settings: "Settings", *, force: bool, is_accepted: bool) -> int:
    from pase_crawler.service import attach as service

    try:
        with open_folder_list(settings) as opened:
            if place:
                copy = place if "://" in place else Path(place).expanduser()
                result = service.attach(opened, key, copy, settings, force=force)
            else:
                result = service.accept(opened, key, settings) if is_accepted else service.reject(opened, key)
    except service.TurnedDownError as error:
        say(f"{error}{' --force records it as unverified.' * isinstance(error, service.OtherPaperError)}")
        return 1
    saved = f", saved as {result['file']}" if result["file"] else ""
    click.echo(printable(f"{result['id']}: {result['status']}{saved}"))
    say(*([result["reason"]["message"]] if result["reason"] else []), *opened.problems)
    return 0


def _place(place: Path, settings: "Settings", *, watch: bool) -> int:
    from pase_crawler.service.placing import arrivals, documents_in

    with open_folder_list(settings) as opened:
        own = opened.collection.folder.path
    if not place.exists():
        raise InputError(f"{place} does not exist. For one citation, give its id and then the file.")
    if not watch:
        if not (paths := documents_in(place, own)):
            raise InputError(f"There is no PDF in {place}.")
        return _place_batch(paths, settings)
    say(f"Watching {place} until Ctrl-C.")
    with suppress(KeyboardInterrupt):
        for paths in arrivals(place, own):
            _place_batch(paths, settings)
    return 0


def _place_batch(paths: list[Path], settings: "Settings") -> int:
    from pase_crawler.service.placing import Action, place_files

    read = count(1)
    with open_folder_list(settings) as opened:
        placements = place_files(opened, paths, settings, lambda: erase_line(f"Read {next(read):,} of {len(paths):,}"))
        erase_line()
        missing = sum(opened.flow().not_retrieved.values())
    for one in sorted(placements, key=lambda one: list(Action).index(one.action)):
        line = json.dumps(asdict(one) | {"path": str(one.path)})
        write_line(_readable(one.action, one.path, one.id, one.detail) if sys.stdout.isatty() else line, sys.stdout)
    actions = Counter(one.action for one in placements)
    say(f"{_summary(actions.items())} {counted(missing, 'work')} still without a copy.", *opened.problems)
    return int(Action.UNPLACED in actions)


def _readable(action: str, path: Path, key: str | None, detail: str) -> str:
    ending = (f"{detail}; the nearest is {key}" if key else detail) if detail else key
    return printable(f"{action:<9}{path.name}: {ending}")


def _summary(counts: Iterable[tuple[str, int]]) -> str:
    labels = {"placed": "placed", "held": "held already", "unplaced": "not placed"}
    return f"{', '.join(f'{number:,} {labels[action]}' for action, number in counts)}."
