"""`pase parse-references`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import encoding_option, file_argument, lines_of
from pase_crawler.terminal import printable


@click.command("parse-references")
@file_argument
@encoding_option
def parse_references(file: Path, encoding: str | None) -> None:
    """Split each line of FILE, a reference in any style, into its fields. FILE may be - for standard input.

    Prints the fields on a terminal, and JSON Lines otherwise.
    """
    from pase_crawler.references.lists import parse_lines

    with bad_input_exits():
        lines = lines_of(file, encoding, "references")
    for reference in parse_lines(lines):
        fields = reference.as_dict()
        click.echo(_readable(fields) if sys.stdout.isatty() else json.dumps(fields))


def _readable(fields: dict[str, Any]) -> str:
    for role in ("authors", "editors"):
        fields[role] = "; ".join(", ".join(filter(None, (name["family"], name["given"]))) for name in fields[role])
    rows = [f"  {name:<10} {value}" for name, value in fields.items() if value and name not in ("text", "spans")]
    return "\n".join(map(printable, (fields["text"], *rows))) + "\n"
