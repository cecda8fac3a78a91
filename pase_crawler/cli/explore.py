"""`pase similar`, `pase experts` and `pase thanked`"""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from pase_crawler.cli.options import library_option
from pase_crawler.cli.search import MODES, limit_option, reading
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, printable, say

if TYPE_CHECKING:
    from pase_crawler.library.model import Mode, ThankedKind, Work


@click.command()
@click.argument("work", type=click.IntRange(0, 10**15))
@library_option
@limit_option
def similar(work: int, folder: Path, limit: int) -> None:
    """List the papers that are nearest in meaning to the one with the id WORK, which `pase search` shows.

    Prints JSON Lines when not on a terminal. Exits with 1 if there are none.
    """
    from pase_crawler.library.semantic.neighbours import similar as similar_to
    from pase_crawler.library.storage import records

    with reading(folder) as database:
        if not (known := records.works(database, [work])):
            raise InputError(f"The library has no work {work}; `pase search` shows the ids.")
        found = similar_to(database, known[0], limit)
    show(found, lambda each: f"{each.similarity:.2f}  {_named(each)}", "No paper is like it.")


@click.command()
@click.argument("topic", nargs=-1, required=True)
@library_option
@click.option("--mode", type=MODES, help="[default: hybrid, if the library can be searched by meaning]")
@limit_option
def experts(topic: tuple[str, ...], folder: Path, mode: "Mode | None", limit: int) -> None:
    """List the authors who have written most on a topic.

    Prints JSON Lines when not on a terminal. Exits with 1 if there are none.
    """
    from pase_crawler.library.reading.experts import experts as experts_on

    with reading(folder) as database:
        found = experts_on(database, " ".join(topic), limit, mode)
    show(
        found,
        lambda each: f"{each.person}: {counted(len(each.works), 'paper')}, such as {_named(each.works[0])}",
        "No paper is on that topic.",
    )


@click.command()
@click.argument("name", nargs=-1)
@library_option
@click.option("--kind", type=click.Choice(("funders", "people", "grants")), default="funders", show_default=True)
@limit_option
def thanked(name: tuple[str, ...], folder: Path, kind: "ThankedKind", limit: int) -> None:
    """List those whom the most papers thank, or with a NAME the papers that thank it.

    Prints JSON Lines when not on a terminal. Exits with 1 if there are none.
    """
    from pase_crawler.library.storage.thanks import most_thanked, works_thanking

    with reading(folder) as database:
        works = works_thanking(database, kind, " ".join(name), limit) if name else []
        most = [] if name else most_thanked(database, kind, limit)
    if name:
        show(works, _named, f"That name is not among the {kind} that papers thank; see --kind.")
    show(most, lambda each: f"{each.papers:>6,}  {each.name}", f"No paper thanks any {kind}.")


def show(rows: Sequence[Any], readable: Callable[[Any], str], if_none: str) -> NoReturn:
    for row in rows:
        click.echo(printable(readable(row)) if sys.stdout.isatty() else json.dumps(asdict(row)))
    if not rows:
        say(if_none)
    sys.exit(not rows)


def _named(work: "Work") -> str:
    return f"{work.title or '(no title)'} ({f'{work.year}, ' if work.year else ''}id {work.id})"
