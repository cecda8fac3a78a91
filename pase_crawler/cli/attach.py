"""`pase attach`"""

import sys
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits, folder_option, set_option, take_settings
from pase_crawler.terminal import printable


@click.command()
@click.argument("key", metavar="ID")
@click.argument("place", metavar="FILE|URL")
@folder_option
@click.option("--force", is_flag=True, help="Record the file as unverified although it fails the check.")
@set_option
def attach(key: str, place: str, force: bool, **flags: Any) -> None:
    """Check a copy that you found, and record it for the citation ID.

    The results, the report and the linked bibliography are brought up to date. Exits with 0 if the copy was
    recorded, 1 if it was turned down, and 2 for bad input.
    """
    from pase_crawler.service.attach import TurnedDownError, attach_copy

    try:
        with bad_input_exits():
            result, problems = attach_copy(key, place, take_settings(flags), force=force)
    except TurnedDownError as error:
        click.echo(printable(str(error)), err=True)
        sys.exit(1)
    click.echo(printable(f"{result['id']}: {result['status']}, saved as {result['file']}"))
    for note in [*([result["reason"]["message"]] if result["reason"] else []), *problems]:
        click.echo(printable(note), err=True)
