"""`pase harvest`"""

import sys
from argparse import Namespace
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
    from scrapy.crawler import AsyncCrawlerProcess

    from pase_crawler.commands.crawl import Command

    with bad_input_exits():
        settings = take_settings(flags)
        if not flags["seeds"]:
            raise InputError("Give a site's address, or a file of addresses.")
    command = Command()
    command.crawler_process = AsyncCrawlerProcess(settings)
    command.run(["harvest"], Namespace(spargs=flags))
    sys.exit(command.exitcode)
