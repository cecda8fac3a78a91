"""`pase dedupe`"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits, output_file
from pase_crawler.cli.records import citation_line, encoding_option, report_bad_records
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, say

if TYPE_CHECKING:
    from pase_crawler.library.duplicates import Doubt
    from pase_crawler.model.citation import BadRecord, Citation

_JSON_ID = re.compile(r'(?i)"id"\s*:\s*("?)(-?(?:0|[1-9]\d{0,30})(?:\.\d{1,9})?)\1\s*[,}]')


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@encoding_option
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Write each work once, as RIS.")
def dedupe(files: tuple[str, ...], encoding: str | None, output: Path | None) -> None:
    """Find the records in the FILEs that describe the same work. FILE may be - for standard input.

    Doubtful pairs stay apart, and are listed for you to decide.
    """
    from pase_crawler.citations.repeats import group_records
    from pase_crawler.collection.inputs import load_input
    from pase_crawler.collection.lists import CitationList
    from pase_crawler.library.duplicates import cluster_with_doubts
    from pase_crawler.reporting.flow import as_table, flow_of

    with bad_input_exits():
        listed = CitationList.of([load_input(file, encoding) for file in files])
        if output and str(output.resolve()) in (source.origin for source in listed.sources):
            raise InputError(f"{output} is one of the inputs; choose another name for the output.")
        bibliography = listed.parse()
        records, file_of = bibliography.records, bibliography.file_of
        bad_count = sum(
            report_bad_records(
                source.place or source.name, (one for one in records if file_of.get(one.id, name) == name)
            )
            for name, source in zip(listed.file_names, listed.sources, strict=True)
        )
        numbers, doubts = cluster_with_doubts(records)
        works = group_records(records, numbers)
        if output:
            with output_file(output) as file:
                file.write(bibliography.works_as_ris(works, {}))
    if sys.stdout.isatty():
        _show_groups(records, numbers, doubts, file_of)
    elif str(output) != "-":
        is_json = "JSON" in bibliography.format and not listed.is_combined
        _print_lines(records, numbers, doubts, file_of, _numeric_ids(listed.sources[0].data) if is_json else {})
    if listed.is_combined or output:
        flow = flow_of(works, listed.file_names, file_of, {})
        say("For PRISMA:", *as_table([*flow.identification(), ("Works", flow.sought)]))
    if bad_count:
        sys.exit(1)


def _print_lines(
    records: "list[Citation | BadRecord]",
    numbers: list[int],
    doubts: "list[Doubt]",
    file_of: Mapping[str, str],
    as_given: dict[str, float],
) -> None:
    ids = [as_given.get(record.id, record.id) for record in records]
    doubtful = defaultdict[int, list[dict[str, object]]](list)
    for one, other, field in doubts:
        doubtful[one].append({"id": ids[other], "differs_in": field})
        doubtful[other].append({"id": ids[one], "differs_in": field})
    for at, number in enumerate(numbers):
        from_file = {"from_file": file_of[records[at].id]} if file_of else {}
        click.echo(json.dumps({"id": ids[at], "cluster": number, "doubtful": doubtful[at]} | from_file))
    if doubts:
        say(f'{counted(len(doubts), "doubtful pair")} kept apart: see "doubtful" in the output.')


def _numeric_ids(data: bytes) -> dict[str, float]:
    """The reader makes a string of each id, but a script that joins on them needs its numbers back."""
    from pase_crawler.citations.formats.common.text_file import TextFile

    found = _JSON_ID.findall(TextFile.decode(data).text)
    quoted = {digits for quote, digits in found if quote}
    return {digits: json.loads(digits) for _, digits in found if digits not in quoted}


def _show_groups(
    records: "list[Citation | BadRecord]", numbers: list[int], doubts: "list[Doubt]", file_of: Mapping[str, str]
) -> None:
    from pase_crawler.model.citation import Citation

    groups = defaultdict[int, list[Citation]](list)
    for record, number in zip(records, numbers, strict=True):
        if isinstance(record, Citation):
            groups[number].append(record)
    repeated = [group for group in groups.values() if len(group) > 1]
    for group in repeated:
        _show(group, file_of)
    for one, other, field in doubts:
        click.echo(f"Doubtful, and kept apart. Compare the {field}:")
        _show([record for record in (records[one], records[other]) if isinstance(record, Citation)], file_of)
    to_decide = f", {counted(len(doubts), 'doubtful pair')}" if doubts else ""
    click.echo(f"{counted(len(records), 'record')}, {counted(len(repeated), 'group')} of duplicates{to_decide}.")


def _show(records: "list[Citation]", file_of: Mapping[str, str]) -> None:
    for record in records:
        volume = (record.volume or "") + (f"({record.issue})" if record.issue else "")
        details = (record.venue, volume, record.pages, record.doi, record.arxiv_id, file_of.get(record.id))
        click.echo(citation_line(record, *details))
    click.echo()
