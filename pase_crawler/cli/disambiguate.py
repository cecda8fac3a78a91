"""`pase disambiguate`"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import file_argument, record_line
from pase_crawler.terminal import counted, printable, say

if TYPE_CHECKING:
    from pase_crawler.library.authors.reader import MentionLine


@click.command()
@file_argument
def disambiguate(file: Path) -> None:
    """Tell which author mentions in FILE are the same person. FILE may be - for standard input.

    Each line is a JSON object with id and name, and any of title, coauthors, venue, year and affiliation.
    Prints the persons on a terminal, and JSON Lines of id and person otherwise.
    """
    from pase_crawler.library import authors
    from pase_crawler.library.authors.reader import read_mentions

    with bad_input_exits():
        lines, problems = read_mentions(file)
    mentions = [line.mention for line in lines]
    say(*problems)
    for key, size in authors.oversized_blocks(mentions).items():
        say(
            f"The {size:,} mentions of {key!r} are too many to compare at once, so they are cut into parts; "
            "a person who is in two parts gets two numbers."
        )
    persons = authors.disambiguate(mentions)
    if sys.stdout.isatty():
        click.echo("\n".join(map(printable, _readable(lines, persons))))
    else:
        for line, person in zip(lines, persons, strict=True):
            click.echo(json.dumps({"id": line.id, "person": person}))
    if problems:
        sys.exit(1)


def _readable(lines: "list[MentionLine]", persons: list[int]) -> Iterator[str]:
    groups = defaultdict(list)
    for line, person in zip(lines, persons, strict=True):
        groups[person].append(line)
    for person, group in groups.items():
        fullest = max((str(line.mention.name) for line in group), key=len)
        yield f"Person {person}: {fullest}, {counted(len(group), 'mention')}"
        for key, mention in group:
            yield "  " + record_line(key, mention.name, mention.year, mention.title, mention.venue)
        yield ""
    yield f"{counted(len(lines), 'mention')}, {counted(len(groups), 'person')}."
