"""`pase collaborators`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits, library_option
from pase_crawler.terminal import printable, say

if TYPE_CHECKING:
    from pase_crawler.library.reading.collaborators import Collaborator


@click.command()
@click.argument("name", nargs=-1, required=True)
@library_option
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=10, show_default=True, help="People to show.")
def collaborators(name: tuple[str, ...], folder: Path, limit: int) -> None:
    """Suggest whom an author in the library might write with, best first.

    NAME may be a person's id. Prints JSON Lines when not on a terminal. Exits with 1 if there is nobody to suggest.
    """
    from pase_crawler.library.reading import collaborators as reading
    from pase_crawler.library.storage.database import opened, snapshot

    with bad_input_exits(), opened(folder) as database, snapshot(database):
        person, *namesakes = reading.persons_meant(database, " ".join(name))
        found = reading.collaborators(database, person.id, limit)
    say(printable(f"For {person} (id {person.id}):" if found else f"There is nobody to suggest for {person}."))
    if namesakes:
        say(f"Others of that name have the ids {', '.join(str(each.id) for each in namesakes)}.")
    for each in found:
        click.echo(_readable(each) if sys.stdout.isatty() else json.dumps(asdict(each)))
    sys.exit(not found)


def _readable(suggested: "Collaborator") -> str:
    lines = (
        suggested.through and f"through {', '.join(map(str, suggested.through))}",
        suggested.topics and f"on {', '.join(suggested.topics)}",
        suggested.work.title and f"wrote {suggested.work.title}",
    )
    heading = f"{click.style(printable(suggested.name), bold=True)} · id {suggested.person.id}"
    return "\n  ".join([heading, *(printable(line) for line in lines if line)]) + "\n"
