"""The `pase` command. Each subcommand imports what it needs when it runs, so that `pase --help` is quick."""

import io
import sys

import click

from pase_crawler import __version__
from pase_crawler.cli.attach import attach
from pase_crawler.cli.bundle import bundle
from pase_crawler.cli.check import check
from pase_crawler.cli.chemicals import chemicals
from pase_crawler.cli.collaborators import collaborators
from pase_crawler.cli.config import config
from pase_crawler.cli.curate import copy_library, curate
from pase_crawler.cli.dedupe import dedupe
from pase_crawler.cli.disambiguate import disambiguate
from pase_crawler.cli.doctor import doctor
from pase_crawler.cli.explore import experts, similar, thanked
from pase_crawler.cli.extract import extract
from pase_crawler.cli.find import find
from pase_crawler.cli.fleet import collect, enqueue, schedule, status, worker
from pase_crawler.cli.ingest import ingest
from pase_crawler.cli.mcp import mcp
from pase_crawler.cli.parse_references import parse_references
from pase_crawler.cli.read import read
from pase_crawler.cli.search import export, search
from pase_crawler.cli.serve import serve
from pase_crawler.cli.snowball import snowball
from pase_crawler.cli.zotero import zotero

_SECTIONS = {
    "Finding papers": {
        find: "Find, check and save the papers of a bibliography.",
        attach: "Check and record the copies that you found.",
        bundle: "Pack the papers and reports into one zip.",
        zotero: "Attach the PDFs that your Zotero items lack.",
        check: "Check references against the indexes, and correct them.",
        snowball: "List what a list's works cite, and what cites them.",
        read: "Show a bibliography as PaSE reads it.",
        config: "Keep a setting for all your runs.",
        doctor: "Show which sources and programs are ready.",
    },
    "The library": {
        ingest: "Add what was found, or your own files.",
        search: "Search the full text, by words or by meaning.",
        similar: "List the papers that are like one.",
        experts: "List the authors who know a topic.",
        collaborators: "Suggest whom an author might write with.",
        thanked: "List the most thanked funders and people.",
        serve: "Serve the pages, the REST API and OAI-PMH.",
        mcp: "Give an assistant tools to find and read papers.",
        export: "Write a bibliography, a corpus or a whole dump.",
        curate: "Edit, merge, split or withdraw, and undo it.",
        copy_library: "Copy a library to PostgreSQL, or back.",
    },
    "Single steps": {
        extract: "Extract header, references, tables and figures.",
        parse_references: "Split reference strings into fields.",
        chemicals: "Tag chemical names and formulae in text.",
        dedupe: "Find the records that describe one work.",
        disambiguate: "Tell which authors are one person.",
    },
    "Redis workers": {
        worker: "Take citations and sites from the queue.",
        enqueue: "Queue the citations of a file.",
        schedule: "Queue the sites and misses that are due.",
        status: "Show the jobs and the workers.",
        collect: "Write the workers' results into a folder.",
    },
}


class _GroupInSections(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<16}", summary) for command, summary in commands.items()])


@click.group(
    cls=_GroupInSections,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="pase")
def main() -> None:
    """Find, check and save open copies of cited papers, and make a searchable library of them."""
    if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe or a file would get the ANSI code page, which lacks most letters.
        sys.stdout.reconfigure(encoding="utf-8")
