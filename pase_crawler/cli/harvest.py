"""`pase harvest`"""

import sys
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits, folder_option, set_option, take_settings
from pase_crawler.errors import InputError


@click.command()
@click.argument("seeds", metavar="URL|FILE...", nargs=-1, required=True)
@folder_option
@click.option("--blocklist", metavar="FILE", default="", help="Hosts and addresses to stay away from.")
@click.option("--ingest", is_flag=True, help="Add the new papers to the library.")
@set_option
def harvest(**flags: Any) -> None:
    """Save every paper and thesis that whole sites link to.

    Give the sites' addresses, or a file with one address on each line. A later run saves only what is new.
    Exits with 1 if the crawl stopped early, and 2 for bad input.
    """
    from pase_crawler.commands.crawl import crawl_with

    with bad_input_exits():
        settings = take_settings(flags)
        if not flags["seeds"]:
            raise InputError("Give a site's address, or a file of addresses.")
        sys.exit(crawl_with("harvest", settings, flags)[0])
