"""`pase parse-references`"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import encoding_option, file_argument
from pase_crawler.errors import InputError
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
        lines = _lines(file, encoding)
    for reference in parse_lines(lines):
        fields = reference.as_dict()
        click.echo(_readable(fields) if sys.stdout.isatty() else json.dumps(fields))


def _lines(file: Path, encoding: str | None) -> list[str]:
    """Each line stays as it was given, since the spans point into it. So `read_text`, which normalises, will not do."""
    from pase_crawler.citations.reader import check_encoding, describe, read_input
    from pase_crawler.decoding import COLOUR_CODE, DOS_END, decode, is_text

    check_encoding(encoding)
    name, data = describe(file, "references file"), read_input(file, "references file")
    if data.startswith(b"%PDF-"):
        raise InputError(f"{name} is a PDF, whose references `pase extract` reads.")
    text = COLOUR_CODE.sub("", decode(data, encoding)).rstrip(DOS_END)
    if not is_text(text):
        raise InputError(f"{name} is not a text file.")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return [line for line in re.split(r"\r\n?|\n", text) if line.strip()]


def _readable(fields: dict[str, Any]) -> str:
    for role in ("authors", "editors"):
        fields[role] = "; ".join(", ".join(filter(None, (name["family"], name["given"]))) for name in fields[role])
    rows = [f"  {name:<10} {value}" for name, value in fields.items() if value and name not in ("text", "spans")]
    return "\n".join(map(printable, (fields["text"], *rows))) + "\n"
