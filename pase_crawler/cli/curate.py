"""`pase curate` and `pase copy-library`"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import bad_input_exits, library_option
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, erase_line, printable, say

if TYPE_CHECKING:
    from pase_crawler.library.model import Decision
    from pase_crawler.library.place import Place
    from pase_crawler.library.storage.database import Database

_ID = click.IntRange(1, 10**15)


@click.group()
def curate() -> None:
    """Correct the library. Each decision outlasts a rebuild, and can be undone.

    A WORK is a paper's id, which `pase search` and the paper's page show, or its DOI or arXiv id.
    """


@contextmanager
def _library(folder: Path) -> Iterator["Database"]:
    from pase_crawler.library.storage.database import opened

    with bad_input_exits(), opened(folder) as database:
        yield database


def _work(database: "Database", typed: str) -> int:
    from pase_crawler.library.reading.matching import identified

    if typed.isdecimal() and len(typed) < 16:
        return int(typed)
    if len(found := identified(database, typed)) != 1:
        raise InputError(f"{typed!r} is not a paper's id, nor the DOI or arXiv id of one paper in the library.")
    return found[0]


def _decide(folder: Path, decide: Callable[[Any, "Database"], "Decision"]) -> None:
    from pase_crawler.library import curating

    with _library(folder) as database:
        decision = decide(curating, database)
    if not sys.stdout.isatty():
        click.echo(json.dumps(asdict(decision.shown)))
    say(
        f"Decision {decision.id} is undone: {decision.summary}."
        if decision.undone
        else f"{decision.summary}. `pase curate undo {decision.id}` takes it back."
    )


@curate.command(short_help="Show a work's fields, persons and documents.")
@click.argument("work")
@library_option
def show(work: str, folder: Path) -> None:
    """Show a work's fields and their origins, and the ids of its versions and persons."""
    from pase_crawler.library.curating.fields import as_typed
    from pase_crawler.library.storage import records

    with _library(folder) as database:
        if not (record := records.record(database, _work(database, work))):
            raise InputError(f"There is no paper {work}.")
    lines = [f"Work {record.id}{' (withdrawn)' * record.withdrawn}"]
    for name, value in as_typed(record).items():
        lines += [f"{name}={value}" + (f"  [{record.origins[name]}]" if name in record.origins else "")] * bool(value)
    lines += [f"Person {person}: {name}" for person, name in zip(record.persons, record.authors, strict=False)]
    lines += [f"Document {each.id}: {counted(each.page_count, 'page')}, {each.file}" for each in record.versions]
    lines += [f"Document {each.id}: the record {each.record_id}" for each in record.records]
    click.echo("\n".join(map(printable, lines)))


@curate.command(short_help="Set a work's fields, such as year=2013.")
@click.argument("work")
@click.argument("values", metavar="FIELD=VALUE...", nargs=-1, required=True)
@library_option
def edit(work: str, values: tuple[str, ...], folder: Path) -> None:
    """Set a work's fields, such as year=2013 or "authors=Ada Example; Ben Sample". FIELD= clears one."""
    with bad_input_exits():
        if wrong := [text for text in values if "=" not in text]:
            raise InputError(f"A field is set as FIELD=VALUE, in quotes if it has spaces, not as {wrong[0]!r}.")
    fields = {
        name.strip().lower().replace("-", "_"): value for name, _, value in (text.partition("=") for text in values)
    }
    _decide(folder, lambda curating, database: curating.edit(database, _work(database, work), fields))


@curate.command()
@click.argument("works", metavar="WORK WORK", nargs=2)
@library_option
def merge(works: tuple[str, str], folder: Path) -> None:
    """Merge two works into one."""
    _decide(folder, lambda curating, database: curating.merge(database, *(_work(database, each) for each in works)))


@curate.command()
@click.argument("work")
@click.option("--document", type=_ID, metavar="ID", help="One of its versions, as `pase curate show` lists them.")
@click.option("--citing", metavar="WORK", help="A paper whose reference to it means another work.")
@library_option
def split(work: str, document: int | None, citing: str | None, folder: Path) -> None:
    """Split a version or a reference off as a separate work."""
    _decide(
        folder,
        lambda curating, database: curating.split(
            database, _work(database, work), document, _work(database, citing) if citing else None
        ),
    )


@curate.command()
@click.argument("persons", metavar="PERSON PERSON", nargs=2, type=_ID)
@library_option
def merge_persons(persons: tuple[int, int], folder: Path) -> None:
    """Merge two persons into one. The first keeps the id and the name."""
    _decide(folder, lambda curating, database: curating.merge_persons(database, *persons))


@curate.command()
@click.argument("person", type=_ID)
@click.argument("works", metavar="WORK...", nargs=-1, required=True)
@library_option
def split_person(person: int, works: tuple[str, ...], folder: Path) -> None:
    """Give some of a person's papers to a namesake."""
    _decide(
        folder,
        lambda curating, database: curating.split_person(database, person, [_work(database, each) for each in works]),
    )


@curate.command()
@click.argument("work")
@click.option("--reason", metavar="TEXT", default="", help="It is kept in the history.")
@library_option
def withdraw(work: str, reason: str, folder: Path) -> None:
    """Stop serving a paper's text and files. Nothing is deleted."""
    _decide(folder, lambda curating, database: curating.withdraw(database, _work(database, work), reason))


@curate.command()
@click.argument("decision", type=_ID, required=False)
@library_option
def undo(decision: int | None, folder: Path) -> None:
    """Take a decision back; by default the latest.

    Each run without DECISION undoes one more. After an interrupted run, see `pase curate history` or give the number.
    """
    _decide(folder, lambda curating, database: curating.undo(database, decision))


@curate.command()
@library_option
def history(folder: Path) -> None:
    """List the decisions, newest first. Prints JSON Lines when not on a terminal."""
    from pase_crawler.library.storage import decisions

    with _library(folder) as database:
        made = decisions.history(database)
    for each in made:
        line = f"{each.id:>4}  {each.made[:10]}  {each.summary}{' (undone)' * bool(each.undone)}"
        click.echo(printable(line) if sys.stdout.isatty() else json.dumps(asdict(each.shown)))
    if not made:
        say("No decision has been made.")


@click.command("copy-library")
@click.argument("source")
@click.argument("target")
@library_option
def copy_library(source: str, target: str, folder: Path) -> None:
    """Copy a library, with its ids, decisions and files, into an empty one.

    SOURCE and TARGET are each a folder, or an address such as postgresql://user@host/database. The files of a library
    in PostgreSQL are in FILES_STORE, or without that in --dir. Exits with 1 if a file could not be copied.
    """
    from pase_crawler.library import copying

    with bad_input_exits():
        old, new = (_place(each, folder) for each in (source, target))
        copied = copying.copy_library(old, new, lambda count, total: erase_line(f"{count:,} of {total:,} files"))
    erase_line()
    for file in copied.lacking:
        say(f"{file} is gone or has changed. Its record and text were copied; ingest the file again to mend it.")
    say(f"Copied {counted(copied.works, 'paper')}, with {counted(copied.files, 'file')} in {new.files.address('')}")
    sys.exit(bool(copied.lacking))


def _place(typed: str, folder: Path) -> "Place":
    from pase_crawler.library.place import Place

    if "://" in typed:
        return replace(Place.of(folder), url=typed)
    return Place(Path(os.path.expanduser(typed)).absolute())  # noqa: PTH111
