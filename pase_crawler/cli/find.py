"""`pase find`"""

import json
import os
import re
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Any, cast

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    folder_option,
    retry_option,
    search_options,
    set_option,
    take_settings,
)
from pase_crawler.cli.records import encoding_option
from pase_crawler.errors import SOME_MISSING, InputError
from pase_crawler.terminal import write_line

if TYPE_CHECKING:
    from scrapy.settings import Settings

_FILE_NAME = re.compile(
    r"(?i).*\.(?:txt|bib|bbl|tex|ris|nbib|enw|xml|jsonl?|[ct]sv|xlsx?|pdf|ciw|docx?|md|rtf|rdf|od[st]|ovd|aux)$|[~.]{0,2}[/\\]|[\w.-]+/\S*$"
)


@click.command()
@click.argument("what", metavar="FILE...|TITLE|DOI|URL", nargs=-1, required=True)
@click.option("--add", "adds", is_flag=True, help="Add the files to the list of the last run in the folder.")
@encoding_option
@folder_option
@search_options
@retry_option
@set_option
@click.option(
    "--search", "is_search", is_flag=True, hidden=True, help="For `pase serve`: the id of one of its searches."
)
def find(what: tuple[str, ...], adds: bool, is_search: bool, encoding: str | None, **flags: Any) -> None:
    """Find, check and save an open copy of each paper in FILE, or of one paper.

    FILE is a bibliography in any common format, a typed list, or a paper's PDF; - is standard input. Several files
    are read as one list, without duplicates. After Ctrl-C, the same command goes on where it stopped.

    Exits with 0 if every paper was found, 1 if the crawl stopped early, 2 for bad input, and 3 if some paper is
    missing.
    """
    from pase_crawler.commands.crawl import crawl_with
    from pase_crawler.crawl.local_tasks import ListTasks

    with bad_input_exits():
        settings = take_settings(flags)
        code, spider = crawl_with(
            "pase",
            settings,
            flags | {"encoding": encoding or ""} | _input(what, settings, adds=adds, is_search=is_search),
        )
    tasks = cast(ListTasks, spider.tasks)
    for record in () if sys.stdout.isatty() else tasks.bibliography.records:
        if result := tasks.results.get(record.id):
            write_line(json.dumps(spider.store.folder.with_locations(result)), sys.stdout)
    sys.exit(code or (0 if all(result["status"] == "found" for result in tasks.results.values()) else SOME_MISSING))


def _input(what: tuple[str, ...], settings: "Settings", *, adds: bool, is_search: bool) -> dict[str, object]:
    """The spider's arguments that name its citations."""
    from pase_crawler.collection.folder import Folder
    from pase_crawler.collection.inputs import ONE_CITATION, Input
    from pase_crawler.collection.lists import CitationList
    from pase_crawler.collection.opening import open_collection

    if is_search:
        with closing(open_collection(Folder.writable(settings["PASE_DIR"]))) as collection:
            return {"citations": "", "_list": collection.find_list(what[0])}
    if all(map(_names_file, what)):
        return {"citations": "", "_files": what, "_adds": adds}
    if adds or what[1:]:
        wrong = next(text for text in what if not _names_file(text))
        raise InputError(f"There is no file {wrong!r}. Give files, or else one title in quotes and no --add.")
    if not what[0].strip():
        raise InputError("The title is empty.")
    source = Input(ONE_CITATION, " ".join(what[0].split()).encode(errors="replace"), encoding="utf-8")
    return {"citations": "", "_list": CitationList(ONE_CITATION, (source,))}


def _names_file(text: str) -> bool:
    """A mistyped file name must not be searched for as a title."""
    from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi

    if text == "-" or os.path.lexists(text):
        return True
    is_address = "://" in text or text.startswith("www.") or parse_doi(text) or parse_arxiv_id(text)
    return bool(_FILE_NAME.match(text)) and not is_address
