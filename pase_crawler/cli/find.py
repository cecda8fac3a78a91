"""`pase find`"""

import json
import os
import re
import sys
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    folder_option,
    retry_option,
    search_options,
    set_option,
    take_settings,
)
from pase_crawler.errors import SOME_MISSING, InputError

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.crawl.list_job import ListJob

_FILE_NAME = re.compile(
    r"(?i).*\.(?:txt|bib|bbl|tex|ris|nbib|enw|xml|jsonl?|[ct]sv|xlsx?|pdf|ciw|docx?|md)$|[~.]{0,2}[/\\]|[\w.-]+/\S*$"
)


@click.command()
@click.argument("what", metavar="FILE|TITLE|DOI|URL", nargs=-1, required=True)
@folder_option
@search_options
@retry_option
@set_option
def find(what: tuple[str, ...], **flags: Any) -> None:
    """Find, check and save an open copy of each paper in FILE, or of one paper.

    FILE is any bibliography, a list or a paper's PDF; - is standard input. Exits with 0 if every paper was found,
    1 if the crawl stopped early, 2 for bad input, and 3 if some paper is missing.
    """
    from pase_crawler.commands.crawl import crawl_with

    with bad_input_exits():
        settings = take_settings(flags)
        job = _job(what, flags, settings)
    code = crawl_with(settings, job)
    missing = _print_results(job)
    sys.exit(code or missing)


def _job(what: tuple[str, ...], flags: dict[str, Any], settings: "Settings") -> "ListJob":
    from pase_crawler.crawl.list_job import ListJob
    from pase_crawler.reporting.inputs import ONE_CITATION, Input

    if len(what) > 1:
        raise InputError("Give one file, or one title in quotes.")
    if _names_file(what[0]):
        return ListJob(flags | {"citations": what[0]}, settings)
    if not what[0].strip():
        raise InputError("The title is empty.")
    return ListJob(flags, settings, Input(ONE_CITATION, " ".join(what[0].split()).encode(errors="replace")))


def _names_file(text: str) -> bool:
    """A mistyped file name must not be searched for as a title."""
    from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi

    if text == "-" or os.path.lexists(text):
        return True
    is_address = "://" in text or text.startswith("www.") or parse_doi(text) or parse_arxiv_id(text)
    return bool(_FILE_NAME.match(text)) and not is_address


def _print_results(job: "ListJob") -> int:
    """Print JSON Lines unless on a terminal, and return the exit code that the statuses call for."""
    results = job.folder.results()
    for record in () if sys.stdout.isatty() else job.records:
        if result := results.get(record.id):
            click.echo(json.dumps(job.folder.with_locations(result)))
    return 0 if all(result["status"] == "found" for result in results.values()) else SOME_MISSING
