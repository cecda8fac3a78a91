"""The `pase` command. Each subcommand imports what it needs when it runs, so that `pase --help` is quick."""

import click

from pase_crawler import __version__
from pase_crawler.cli.attach import attach
from pase_crawler.cli.doctor import doctor
from pase_crawler.cli.extract import extract
from pase_crawler.cli.find import find
from pase_crawler.cli.fleet import collect, enqueue, schedule, status, worker
from pase_crawler.cli.parse_references import parse_references
from pase_crawler.cli.read import read


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pase")
def main() -> None:
    """Find, check and save open copies of cited papers, and extract what is in them."""


for command in (attach, collect, doctor, enqueue, extract, find, parse_references, read, schedule, status, worker):
    main.add_command(command)
