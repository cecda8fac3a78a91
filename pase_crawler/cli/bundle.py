"""`pase bundle`"""

import sys
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    folder_option,
    open_folder_list,
    output_file,
    set_option,
    take_settings,
)
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, say


@click.command()
@click.argument("target", metavar="[ZIP]", required=False, type=click.Path(path_type=Path))
@folder_option
@set_option
def bundle(target: Path | None, **flags: Any) -> None:
    """Write the last run's papers, reports and bibliography as one zip that works on another computer.

    Without ZIP, it is NAME-papers.zip, after the list. "-" is standard output.
    """
    from pase_crawler.service.bundle import Bundle

    with bad_input_exits():
        if str(target) == "-" and sys.stdout.isatty():
            raise InputError("A zip cannot be shown in a terminal; name a file, or redirect the output.")
        if target and target.is_file() and target.suffix.lower() != ".zip":
            raise InputError(f"{target} exists, and would be replaced; name a .zip file for the bundle.")
        with open_folder_list(take_settings(flags)) as opened:
            results = opened.results()
            made = Bundle(opened.collection.folder, opened.listed, opened.bibliography, results, opened.access)
        target = target or Path(f"{made.stem}-papers.zip")
        with output_file(target) as file:
            made.write(file)
    others = f" and {counted(len(made.companions), 'companion')}" if made.companions else ""
    say(f"Bundled {counted(len(made.files), 'paper')}{others}{f' in {target}' * (str(target) != '-')}.")
    for fault in made.left_out:
        say(f"Left out: {fault}.")
    if waiting := len(opened.bibliography.records) - len(results):
        say(f"The search has not ended for {counted(waiting, 'record')}.")
