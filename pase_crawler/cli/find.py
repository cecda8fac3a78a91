"""`pase find`"""

import json
import os
import re
import sys
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.errors import InputError

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.crawl.job import Job

SOME_MISSING = 3
_FILE_NAME = re.compile(
    r"(?i).*\.(?:txt|bib|bbl|tex|ris|nbib|enw|xml|jsonl?|[ct]sv|xlsx?|pdf|ciw|docx?|md)$|[~.]{0,2}[/\\]|[\w.-]+/\S*$"
)
folder_option = click.option(
    "-d", "--dir", "folder", metavar="FOLDER", help="Where the results are.  [default: pase-data]"
)
set_option = click.option("-s", "--set", "overrides", metavar="NAME=VALUE", multiple=True, help="Any other setting.")


@click.command()
@click.argument("what", metavar="FILE|TITLE|DOI|URL", nargs=-1, required=True)
@folder_option
@click.option("--seed", "seeds", metavar="URL|FILE", multiple=True, help="A page to start from, or a file of them.")
@click.option("--sources", metavar="NAME,...", help="Ask only these services; `pase doctor` lists them.")
@click.option("--email", metavar="ADDRESS", help="For the services' polite pools, and for Unpaywall.")
@click.option("--copies", metavar="N", default="1", help="How many different copies to look for.  [default: 1]")
@click.option("--strategy", metavar="best|bfs|dfs|random", default="best", help="The order of links.  [default: best]")
@click.option("--matcher", metavar="block|distance", default="block", help="How a link is chosen.  [default: block]")
@click.option(
    "--retry", metavar="not_found|all", default="incomplete", help="Also search again for misses, or for all."
)
@click.option("--verify/--no-verify", default=True, help="Open each file to prove that it is the paper.")
@click.option("--download/--no-download", default=True, help="Keep the files.")
@set_option
def find(what: tuple[str, ...], folder: str | None, overrides: tuple[str, ...], **flags: Any) -> None:
    """Find, check and save an open copy of each paper in FILE, or of one paper.

    FILE is any bibliography, a list or a paper's PDF; - is standard input. Exits with 0 if every paper was found,
    1 if the crawl stopped early, 2 for bad input, and 3 if some paper is missing.
    """
    from scrapy.crawler import AsyncCrawlerProcess

    from pase_crawler.commands.crawl import BAD_INPUT, run_job

    try:
        named = {"PASE_DIR": folder, "PASE_SOURCES": flags.pop("sources"), "PASE_EMAIL": flags.pop("email")}
        settings = load_settings(overrides, named)
        job = _job(what, flags, settings)
    except InputError as error:
        click.echo(error, err=True)
        sys.exit(BAD_INPUT)
    process = AsyncCrawlerProcess(settings)
    code = run_job(process, process.create_crawler("pase"), job)
    missing = _print_results(job) if job.folder.results_path.exists() else 0
    sys.exit(code or missing)


def load_settings(overrides: tuple[str, ...], named: dict[str, str | None]) -> "Settings":
    from scrapy.settings import Settings

    if wrong := [text for text in overrides if "=" not in text]:
        raise InputError(f"--set takes NAME=VALUE, not {wrong[0]!r}.")
    settings = Settings()
    settings.setmodule("pase_crawler.settings", "project")
    settings.setdict(dict(text.split("=", 1) for text in overrides), "cmdline")
    settings.setdict({name: value for name, value in named.items() if value is not None}, "cmdline")
    return settings


def _job(what: tuple[str, ...], flags: dict[str, Any], settings: "Settings") -> "Job":
    from pase_crawler.crawl.job import Job
    from pase_crawler.crawl.options import read_seeds
    from pase_crawler.reporting.folder import Input

    if len(what) > 1:
        raise InputError("Give one file, or one title in quotes.")
    flags["seeds"] = " ".join(seed for value in flags["seeds"] for seed in read_seeds(value))
    if _names_file(what[0]):
        return Job.load(flags | {"citations": what[0]}, settings)
    if not what[0].strip():
        raise InputError("The title is empty.")
    return Job.load(flags, settings, Input("citation.txt", " ".join(what[0].split()).encode(errors="replace")))


def _names_file(text: str) -> bool:
    """A mistyped file name must not be searched for as a title."""
    from pase_crawler.identifiers import parse_arxiv_id, parse_doi

    if text == "-" or os.path.lexists(text):
        return True
    is_address = "://" in text or text.startswith("www.") or parse_doi(text) or parse_arxiv_id(text)
    return bool(_FILE_NAME.match(text)) and not is_address


def _print_results(job: "Job") -> int:
    """Print JSON Lines unless on a terminal, and return the exit code that the statuses call for."""
    results = job.folder.results()
    for record in () if sys.stdout.isatty() else job.records:
        if result := results.get(record.id):
            for holder in (result, *result["copies"]):
                holder["file"] = holder["file"] and job.folder.location_of(holder["file"])
            click.echo(json.dumps(result))
    return 0 if all(result["status"] == "found" for result in results.values()) else SOME_MISSING
