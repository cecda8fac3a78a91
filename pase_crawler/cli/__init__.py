"""The `pase` command. Each subcommand imports what it needs when it runs, so that `pase --help` is quick."""

import click

from pase_crawler import __version__
from pase_crawler.cli.attach import attach
from pase_crawler.cli.dedupe import dedupe
from pase_crawler.cli.disambiguate import disambiguate
from pase_crawler.cli.doctor import doctor
from pase_crawler.cli.extract import extract
from pase_crawler.cli.find import find
from pase_crawler.cli.fleet import collect, enqueue, schedule, status, worker
from pase_crawler.cli.ingest import ingest
from pase_crawler.cli.parse_references import parse_references
from pase_crawler.cli.read import read
from pase_crawler.cli.search import export, search
from pase_crawler.cli.serve import serve


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pase")
def main() -> None:
    """Find, check and save open copies of cited papers, and make a searchable library of them."""


_FINDING = (find, attach, read, doctor)
_WORKERS = (worker, enqueue, status, collect, schedule)
_LIBRARY = (extract, parse_references, ingest, search, export, serve, dedupe, disambiguate)
for command in (*_FINDING, *_WORKERS, *_LIBRARY):
    main.add_command(command)
