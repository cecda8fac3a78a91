"""The `pase` command. Each subcommand imports what it needs when it runs, so that `pase --help` is quick."""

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
from pase_crawler.cli.harvest import harvest
from pase_crawler.cli.ingest import ingest
from pase_crawler.cli.mcp import mcp
from pase_crawler.cli.parse_references import parse_references
from pase_crawler.cli.read import read
from pase_crawler.cli.search import export, search
from pase_crawler.cli.serve import serve
from pase_crawler.cli.snowball import snowball
from pase_crawler.cli.zotero import zotero
from pase_crawler.terminal import print_in_utf8

_SECTIONS = {
    "Get the papers that you cite": {
        find: "Find, verify and save the papers of a bibliography.",
        attach: "Match the PDFs that you got by hand to their citations.",
        bundle: "Pack the papers and reports into one zip.",
        zotero: "Attach the PDFs that your Zotero items lack.",
    },
    "Work on a bibliography": {
        read: "Show a bibliography as PaSE reads it.",
        check: "Check references against the indexes, and correct them.",
        dedupe: "Find and remove duplicate records.",
        snowball: "List what your papers cite, and what cites them.",
    },
    "Build a library": {
        harvest: "Save all the papers that whole sites link to.",
        ingest: "Add the saved papers, or your own files, to the library.",
        curate: "Correct, merge, split or withdraw papers and authors.",
        copy_library: "Copy a library to PostgreSQL, or back.",
    },
    "Use the library": {
        search: "Search the full text, by words or by meaning.",
        similar: "List the papers that are most like a given one.",
        experts: "List the authors who know a topic.",
        collaborators: "Suggest whom an author might write with.",
        thanked: "List the most thanked funders and people.",
        export: "Export the papers as a bibliography, a corpus or a dump.",
    },
    "Work in a browser or with an assistant": {
        serve: "Serve the web pages, the REST API and OAI-PMH.",
        mcp: "Give an AI assistant tools to find and read papers.",
    },
    "Extract data from papers and text": {
        extract: "Extract a PDF's metadata, references, tables and figures.",
        parse_references: "Split reference strings into fields.",
        chemicals: "Tag chemical names and formulae in text.",
        disambiguate: "Tell which author names belong to one person.",
    },
    "Share the work between machines (needs Redis)": {
        worker: "Take citations and sites from the queue.",
        enqueue: "Queue the citations of a file.",
        schedule: "Queue the sites and misses that are due.",
        status: "Show the jobs and the workers.",
        collect: "Write the workers' results into a folder.",
    },
    "Set up": {
        doctor: "Show which sources and programs are ready.",
        config: "Save a setting, such as your e-mail address or a key.",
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
    """Find, check and save open copies of cited papers, and make a searchable library of them.

    Start with `pase find FILE`, where FILE is your bibliography. `pase COMMAND --help` explains a command.
    """
    print_in_utf8()
