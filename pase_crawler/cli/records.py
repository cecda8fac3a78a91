"""What the commands that read a file of records share: its argument, and how a record is shown."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.errors import InputError
from pase_crawler.terminal import printable, say

if TYPE_CHECKING:
    from pase_crawler.model.citation import BadRecord, Citation

file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False, allow_dash=True))
encoding_option = click.option("--encoding", metavar="NAME", help="The file's encoding, if it is guessed wrongly.")


def lines_of(file: Path, encoding: str | None, wanted: str) -> list[str]:
    """The lines as they were given. `read_text` would normalise them, and the output has offsets into them."""
    from pase_crawler.citations.reader import check_encoding, describe, read_input
    from pase_crawler.decoding import COLOUR_CODE, DOS_END, decode, is_text

    check_encoding(encoding)
    name, data = describe(file, f"{wanted} file"), read_input(file, f"{wanted} file")
    if data.startswith(b"%PDF-"):
        raise InputError(f"{name} is a PDF, whose {wanted} `pase extract` reads.")
    text = COLOUR_CODE.sub("", decode(data, encoding)).rstrip(DOS_END)
    if not is_text(text):
        raise InputError(f"{name} is not a text file.")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return [line for line in re.split(r"\r\n?|\n", text) if line.strip()]


def report_bad_records(place: Path | str, records: "Iterable[Citation | BadRecord]") -> int:
    """Name each record that could not be read, and count them."""
    from pase_crawler.model.citation import BadRecord

    bad = [record for record in records if isinstance(record, BadRecord)]
    say(*(f"{_name_of(str(place))}, line {record.line}: {record.problem}." for record in bad))
    return len(bad)


def _name_of(place: str) -> str:
    from pase_crawler.model.urls import host_of

    if place.startswith(("http://", "https://")):
        # The address may hold a password.
        return f"The file from {host_of(place)}"
    return "Standard input" if place == "-" else place


def citation_line(record: "Citation", *details: str | None) -> str:
    return record_line(
        record.id, ", ".join(name.family for name in record.authors), record.year, record.title, *details
    )


def record_line(key: object, *parts: object) -> str:
    """For a terminal. Empty parts are left out."""
    return printable(f"{key}  {' · '.join(str(part) for part in parts if part)}")
