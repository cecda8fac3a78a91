"""`pase snowball`"""

import json
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    check_writable,
    folder_option,
    index_options,
    open_folder_list,
    output_file,
    take_settings,
)
from pase_crawler.cli.records import (
    citation_line,
    encoding_option,
    report_bad_records,
)
from pase_crawler.errors import SOME_MISSING, STOPPED_EARLY, InputError
from pase_crawler.terminal import counted, erase_line, say, write_line

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.service.snowball import Seed

_SHOWN = 30


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False, allow_dash=True))
@click.option(
    "--direction",
    type=click.Choice(["both", "backward", "forward"]),
    default="both",
    help="Backward is what the works cite, and forward what cites them.  [default: both]",
)
@click.option(
    "--max-citing",
    metavar="N",
    type=click.IntRange(1, 10_000),
    default=200,
    help="How many citing works to take for each seed, the most cited first.  [default: 200]",
)
@click.option(
    "--min-seeds",
    metavar="N",
    type=click.IntRange(1),
    default=1,
    help="Keep only the works that N seeds lead to.  [default: 1]",
)
@click.option("-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="Write them to this file.")
@click.option("-f", "--format", "form", type=click.Choice(["ris", "jsonl"]), default="ris", help="[default: ris]")
@click.option("--find", "finds", is_flag=True, help="Go on to search for them.")
@encoding_option
@folder_option
@index_options
@click.option("--search", "search_id", hidden=True, help="For `pase serve`: the id of one of its searches.")
@click.option("--notes", type=click.Path(path_type=Path), hidden=True, help="For `pase serve`: where the notes go.")
def snowball(
    file: Path | None,
    direction: str,
    max_citing: int,
    min_seeds: int,
    output: Path | None,
    form: str,
    finds: bool,
    encoding: str | None,
    search_id: str | None,
    notes: Path | None,
    **flags: Any,
) -> None:
    """List the works that those of a list cite, and that cite them, less those that the list has.

    The list is FILE, or else that of the last run in the folder. Works that most of its works, the seeds, lead to
    come first. Exits with 1 if it was stopped, 2 for bad input, and 3 if OpenAlex left something unanswered.
    """
    from pase_crawler.service import snowball as service
    from pase_crawler.service.candidates import as_ris

    with bad_input_exits():
        settings = take_settings(flags)
        seeds = _seeds_of_file(file, encoding, settings) if file else _seeds_of_list(settings, search_id)
        if output:
            check_writable(output)
            if file and output.exists() and file.exists() and output.samefile(file):
                raise InputError(f"{output} is the input; choose another name.")
        ways = {"backward": direction != "forward", "forward": direction != "backward"}
        outcome = service.snowball(seeds, settings, **ways, most_citing=max_citing, progress=erase_line)
        erase_line()
        found = [each for each in outcome.candidates if each["seeds"] >= min_seeds]
        if output or not (finds or sys.stdout.isatty()):
            with output_file(output) as written:
                written.write(as_ris(found) if form == "ris" else _json_lines(found))
        elif not finds:
            _show(found)
        stopped = ["It was stopped, so some works are missing."] if outcome.is_stopped else []
        said = [*stopped, *outcome.gaps, *outcome.notes]
        say(f"{counted(len(found), 'new work')} from {counted(len(seeds), 'seed')}.", *said)
        if notes:
            with output_file(notes) as written:
                written.write("".join(f"{line}\n" for line in said).encode(errors="replace"))
        code = STOPPED_EARLY if outcome.is_stopped else SOME_MISSING if outcome.gaps else 0
        if finds and found and not outcome.is_stopped:
            code = _find(as_ris(found), settings, adds=not file) or code
    sys.exit(code)


def _seeds_of_list(settings: "Settings", search_id: str | None) -> "list[Seed]":
    from pase_crawler.service.snowball import seeds_of_list

    with open_folder_list(settings, search_id) as opened:
        return seeds_of_list(opened)


def _seeds_of_file(file: Path, encoding: str | None, settings: "Settings") -> "list[Seed]":
    from pase_crawler.citations.reader import parse_bibliography, read_citation_file
    from pase_crawler.configuration import text
    from pase_crawler.crawl.arguments import is_on
    from pase_crawler.service.snowball import seeds_of_file

    bibliography = parse_bibliography(read_citation_file(file, encoding), str(file), encoding)
    report_bad_records(file, bibliography.records)
    is_trusted = is_on("PASE_TRUST_INPUT", text(settings, "PASE_TRUST_INPUT") or "0")
    return seeds_of_file(bibliography, file.expanduser() if is_trusted and str(file) != "-" else None)


def _json_lines(found: list[dict[str, Any]]) -> bytes:
    return "".join(f"{json.dumps(each)}\n" for each in found).encode()


def _show(found: list[dict[str, Any]]) -> None:
    from pase_crawler.model.citation import Citation

    for each in found[:_SHOWN]:
        work = Citation.from_fields(
            each | {"id": counted(each["seeds"], "seed").rjust(9), "authors": each["authors"][:3]}
        )
        write_line(citation_line(work, work.doi, "retracted" if work.is_retracted else None), sys.stdout)
    if found:
        say("Use --output to get them all as RIS, or --find to search for them.")


def _find(ris: bytes, settings: "Settings", *, adds: bool) -> int:
    """In a process of its own, as this one's reactor has run. The file stays, since the list names it."""
    from scrapy.settings import SETTINGS_PRIORITIES

    from pase_crawler.collection.folder import Folder
    from pase_crawler.locating import pase_command, passed_on

    path = Folder.writable(settings["PASE_DIR"]).path / f"snowball-{datetime.now():%Y%m%d-%H%M%S}.ris"
    with output_file(path) as file:
        file.write(ris)
    given = (str(name) for name in settings if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"])
    flags, variables = passed_on({name: str(settings[name]) for name in given})
    command, environment = pase_command(["find", *flags, *(["--add"] if adds else []), "--", str(path)])
    with subprocess.Popen(command, env=environment | variables) as search:
        # Ctrl-C reaches the search too, which says how it ended.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: search.terminate())
        return search.wait()
