"""`pase collaborators`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.explore import show
from pase_crawler.cli.options import library_option
from pase_crawler.cli.search import reading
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
    from pase_crawler.library.reading.collaborators import collaborators as suggested_for
    from pase_crawler.library.reading.collaborators import persons_meant

    with reading(folder) as database:
        person, *namesakes = persons_meant(database, " ".join(name))
        found = suggested_for(database, person.id, limit)
    say(printable(f"For {person} (id {person.id}):"))
    if namesakes:
        say(f"Others of that name have the ids {', '.join(str(each.id) for each in namesakes)}.")
    show(found, _readable, "There is nobody to suggest.")


def _readable(suggested: "Collaborator") -> str:
    reasons = {"through": ", ".join(map(str, suggested.through)), "on": ", ".join(suggested.topics)}
    said = "; ".join(f"{label} {text}" for label, text in reasons.items() if text) or f"wrote {suggested.work.title}"
    return f"{suggested.name} (id {suggested.person.id}): {said}"
