"""`pase chemicals`"""

import json
import sys
from pathlib import Path

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import encoding_option, file_argument, lines_of
from pase_crawler.terminal import printable


@click.command()
@file_argument
@encoding_option
def chemicals(file: Path, encoding: str | None) -> None:
    """Tag the chemical names and formulae in each line of FILE, which may be - for standard input.

    Prints each line with its chemicals on a terminal, and JSON Lines otherwise.
    """
    from pase_crawler.chemistry.tagger import Tagger

    with bad_input_exits():
        lines = lines_of(file, encoding, "chemicals")
    tagger = Tagger()
    for text in lines:
        spans = tagger.spans(text)
        if sys.stdout.isatty():
            click.echo("\n".join(map(printable, (text, *(f"  {text[start:end]}" for start, end in spans)))))
        else:
            click.echo(json.dumps({"text": text, "spans": [[*span, "chemical"] for span in spans]}))
