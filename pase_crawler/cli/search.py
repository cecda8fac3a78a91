"""`pase search` and `pase export`"""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pase_crawler.cli.options import all_of, bad_input_exits, library_option, output_file, writing_to
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, printable, say

if TYPE_CHECKING:
    from pase_crawler.library.model import Hit, SearchQuery
    from pase_crawler.library.storage.database import Database

_KINDS = ("paper", "thesis", "slides", "poster", "cv", "course", "supplement", "other")
_WITHIN = ("tables", "figures", "algorithms", "equations", "acknowledgements", "slides", "posters", "supplements")
MODES = click.Choice(("keyword", "semantic", "hybrid"))
limit_option = click.option(
    "-n", "--limit", type=click.IntRange(1, 10**9), default=10, show_default=True, help="Results to show."
)
_query_options = all_of(
    click.argument("words", nargs=-1),
    library_option,
    click.option("--author", metavar="NAME", default="", help="A surname, or a full name."),
    click.option("--year", metavar="2019|2015-2019", default="", help="A year, or a range that may be open."),
    click.option("--kind", type=click.Choice(_KINDS), metavar="paper|thesis|...", help="A kind of document."),
    click.option(
        "--within",
        type=click.Choice(_WITHIN),
        metavar="PARTS",
        help=f"Search only these: {', '.join(_WITHIN)}.",
    ),
    click.option(
        "--mode",
        type=MODES,
        default="keyword",
        help="Search by words, by meaning, or by both.  [default: keyword]",
    ),
)


def _query(words: tuple[str, ...], filters: dict[str, Any]) -> "SearchQuery":
    from pase_crawler.library.model import SearchQuery

    return SearchQuery(" ".join(words), **{name: value for name, value in filters.items() if value})


@contextmanager
def reading(folder: Path) -> Iterator["Database"]:
    from pase_crawler.library.storage.database import opened, snapshot

    with bad_input_exits(), opened(folder) as database, snapshot(database):
        yield database


@click.command()
@_query_options
@limit_option
def search(words: tuple[str, ...], folder: Path, limit: int, **filters: str | None) -> None:
    """Search the library's full text, best match first.

    Quote the query to use "a phrase", prefix*, one OR other, or NOT unwanted. Prints JSON Lines when not on a terminal.
    Exits with 1 if nothing matches.
    """
    from pase_crawler.library.reading.search import search as search_library
    from pase_crawler.library.storage import records

    with reading(folder) as database:
        query = _query(words, filters)
        found = search_library(database, query, limit)
        if found.hits and not found.has_all_words and query.mode == "keyword":
            say("Few papers or none have all the words, so these results have only some of them.")
        if found.unembedded:
            say(f"{counted(found.unembedded, 'document')} cannot be found by meaning until you run `pase ingest`.")
        if found.undated:
            say(f"--year hid {counted(found.undated, 'result')} without a year.")
        for hit in found.hits:
            held = records.document(database, hit.document or 0)
            location = (hit.part and hit.part.file) or (held and held[0].file)
            file = location and database.place.files.address(location)
            click.echo(_readable(hit, file or "") if sys.stdout.isatty() else json.dumps(asdict(hit) | {"file": file}))
    if sys.stdout.isatty() or not found.hits:
        say(f"{len(found.hits):,} of {counted(found.total, 'result')}." if found.hits else "Nothing matches.")
    sys.exit(not found.hits)


def _readable(hit: "Hit", file: str) -> str:
    names = ", ".join(name.family for name in hit.authors[:4]) + " et al." * (len(hit.authors) > 4)
    page = f"page {hit.page}" + f" of document {hit.version}" * (hit.version != hit.document)
    facts = (
        names,
        hit.year,
        hit.venue,
        hit.cited_by and f"cited by {hit.cited_by:,}",
        hit.page and page,
        f"id {hit.id}",
    )
    part = hit.part and f"{hit.part.label}: "
    snippet = printable(hit.snippet)
    for start, end in reversed(hit.marks):
        snippet = f"{snippet[:start]}\x02{snippet[start:end]}\x03{snippet[end:]}"
    wrapped = textwrap.wrap(printable(part or "") + snippet, min(shutil.get_terminal_size().columns, 120) - 2)
    lines = [
        printable(" · ".join(str(fact) for fact in facts if fact)),
        *(line.replace("\x02", "\x1b[1m").replace("\x03", "\x1b[22m") for line in wrapped),
        click.style(printable(file), dim=True),
    ]
    return "\n  ".join(filter(None, [click.style(printable(hit.title or "(no title)"), bold=True), *lines])) + "\n"


@click.command()
@_query_options
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(("bibtex", "ris", "csl-json", "jsonl", "markdown", "text", "tei", "parquet")),
    default="bibtex",
    help="The last four have each paper's text and provenance. jsonl is the whole dump, with the works that are only "
    "cited.  [default: by the ending of --output, or bibtex]",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option(
    "--output-dir", type=click.Path(file_okay=False, path_type=Path), help="Write a file for each paper there."
)
def export(
    words: tuple[str, ...], folder: Path, form: str, output: Path | None, output_dir: Path | None, **filters: str | None
) -> None:
    """Print the library's papers, or those that match a search, for a reference manager or as a corpus."""
    from pase_crawler.library.reading import export as exports
    from pase_crawler.library.reading.search import matching_works

    if output and click.get_current_context().get_parameter_source("form") == ParameterSource.DEFAULT:
        endings = {Path(f"a.{each.extension}").suffix: name for name, each in exports.FORMATS.items()}
        form = endings.get(output.suffix.lower(), form)
    with reading(folder) as database:
        if output and output_dir:
            raise InputError("Give --output for one file or --output-dir for many, not both.")
        if form == "parquet" and not (output or output_dir) and sys.stdout.isatty():
            raise InputError("Parquet is not text; name a file with --output.")
        works = matching_works(database, _query(words, filters), with_missing=form == "jsonl")
        if output_dir:
            with writing_to(output_dir) as target:
                exports.export_each(database, works, form, folder, target)
        else:
            with output_file(output) as file:
                file.writelines(exports.export(database, works, form, folder))
    say(f"Exported {counted(len(works), 'work')}.")
