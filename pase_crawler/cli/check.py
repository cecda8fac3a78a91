"""`pase check`"""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import bad_input_exits, check_writable, index_options, output_file, take_settings
from pase_crawler.cli.records import encoding_option, file_argument, record_line
from pase_crawler.errors import SOME_MISSING, STOPPED_EARLY, InputError
from pase_crawler.terminal import counted, erase_line, printable, say, write_line

if TYPE_CHECKING:
    from pase_crawler.service.check_results import Checked

_COLOURS = {"confirmed": "green", "not_indexed": "yellow", "unchecked": "yellow"}


@click.command()
@file_argument
@encoding_option
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="Write a corrected copy, with DOIs added."
)
@index_options
# Unused, but the server passes --dir to every job.
@click.option("--dir", "folder", hidden=True)
def check(file: Path, encoding: str | None, output: Path | None, **flags: Any) -> None:
    """Check each reference in FILE against the indexes. No paper is downloaded.

    FILE is any bibliography, a list or a draft; - is standard input. Exits with 0 if every reference is confirmed,
    1 if the check stopped early, 2 for bad input, and 3 if some reference is not confirmed.
    """
    from pase_crawler.citations.reader import parse_bibliography, read_citation_file
    from pase_crawler.service.check import check_references
    from pase_crawler.service.check_results import LABELS, corrected_copy, counts

    results: list[Checked] = []

    def report(checked: "Checked") -> None:
        results.append(checked)
        erase_line()
        write_line(_for_people(checked) if sys.stdout.isatty() else json.dumps(checked), sys.stdout)
        erase_line(f"{len(results):,} of {len(bibliography.records):,} checked")

    with bad_input_exits():
        settings = take_settings(flags)
        bibliography = parse_bibliography(read_citation_file(file, encoding), str(file), encoding)
        output = output and _new_file(Path(os.path.expanduser(output)), bibliography.extension)  # noqa: PTH111
        is_whole = check_references(bibliography.records, settings, report)
        erase_line()
        tally = ", ".join(f"{count:,} {LABELS[status]}" for status, count in counts(results).items() if count)
        stopped = "" if is_whole else f"Stopped after {len(results):,} of "
        say(f"{stopped}{counted(len(bibliography.records), 'reference')}{tally and ': '}{tally}.")
        if output:
            with output_file(output) as copy:
                copy.write(corrected_copy(bibliography, results)[0])
            changed = sum(bool(each["corrections"]) for each in results)
            say(f"Wrote {output}, with {counted(changed, 'reference')} changed.")
    is_sound = all(each["status"] == "confirmed" for each in results)
    sys.exit(STOPPED_EARLY if not is_whole else 0 if is_sound else SOME_MISSING)


def _new_file(output: Path, extension: str) -> Path:
    """A draft's input is several files, so no file at all is replaced."""
    if output.suffix.lower() not in (f".{extension}", ".txt"):
        raise InputError(f"The corrected copy of this file is a .{extension} file, so it cannot be named {output}.")
    if os.path.lexists(output):
        raise InputError(f"{output} exists, and a corrected copy replaces no file; choose another name.")
    check_writable(output)
    return output


def _for_people(checked: "Checked") -> str:
    from pase_crawler.service.check_results import LABELS

    cited, status = checked["cited"], checked["status"]
    named = {**(checked["record"] or {}), **{field: value for field, value in cited.items() if value}}
    author = next((name["family"] for name in named.get("authors") or ()), None)
    label = click.style(f"{LABELS[status]:<20}", _COLOURS.get(status, "red"))
    notes = [checked["message"]] if status != "confirmed" or "another version" in checked["message"] else []
    notes += [
        f'Worth a look: {each["source"]} has the {each["field"]} "{each["index"]}".' for each in checked["variants"]
    ]
    title = named.get("title") or cited["doi"] or cited["arxiv_id"]
    heading = record_line(checked["id"], author, named.get("year"), title)
    return "\n".join([f"{label} {heading}", *(f"{'':<21}{printable(note)}" for note in notes)])
