"""`pase dedupe`"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import citation_line, encoding_option, file_argument, report_bad_records
from pase_crawler.terminal import counted, say

if TYPE_CHECKING:
    from pase_crawler.library.duplicates import Doubt
    from pase_crawler.model.citation import BadRecord, Citation

_JSON_ID = re.compile(r'(?i)"id"\s*:\s*("?)(-?(?:0|[1-9]\d{0,30})(?:\.\d{1,9})?)\1\s*[,}]')


@click.command()
@file_argument
@encoding_option
def dedupe(file: Path, encoding: str | None) -> None:
    """Find the records in FILE that describe the same work. FILE may be - for standard input.

    Doubtful pairs stay apart, and are listed for you to decide.
    """
    from pase_crawler.citations.reader import parse_bibliography, read_citation_file

    with bad_input_exits():
        data = read_citation_file(file, encoding)
        bibliography = parse_bibliography(data, str(file), encoding)
    records = bibliography.records
    bad_count = report_bad_records(file, records)
    numbers, doubts = _cluster(records)
    if sys.stdout.isatty():
        _show_groups(records, numbers, doubts)
    else:
        as_given = _numeric_ids(data) if "JSON" in bibliography.format else {}
        ids = [as_given.get(record.id, record.id) for record in records]
        doubtful = defaultdict[int, list[dict[str, object]]](list)
        for one, other, field in doubts:
            doubtful[one].append({"id": ids[other], "differs_in": field})
            doubtful[other].append({"id": ids[one], "differs_in": field})
        for at, number in enumerate(numbers):
            click.echo(json.dumps({"id": ids[at], "cluster": number, "doubtful": doubtful[at]}))
        if doubts:
            say(f'{counted(len(doubts), "doubtful pair")} kept apart: see "doubtful" in the output.')
    if bad_count:
        sys.exit(1)


def _cluster(records: "list[Citation | BadRecord]") -> "tuple[list[int], list[Doubt]]":
    from pase_crawler.library.duplicates import cluster_with_doubts
    from pase_crawler.model.citation import Citation

    # An empty citation matches nothing.
    return cluster_with_doubts([record if isinstance(record, Citation) else Citation() for record in records])


def _numeric_ids(data: bytes) -> dict[str, float]:
    """The reader makes a string of each id, but a script that joins on them needs its numbers back."""
    from pase_crawler.citations.formats.common.text_file import TextFile

    found = _JSON_ID.findall(TextFile.decode(data).text)
    quoted = {digits for quote, digits in found if quote}
    return {digits: json.loads(digits) for _, digits in found if digits not in quoted}


def _show_groups(records: "list[Citation | BadRecord]", numbers: list[int], doubts: "list[Doubt]") -> None:
    from pase_crawler.model.citation import Citation

    groups = defaultdict[int, list[Citation]](list)
    for record, number in zip(records, numbers, strict=True):
        if isinstance(record, Citation):
            groups[number].append(record)
    repeated = [group for group in groups.values() if len(group) > 1]
    for group in repeated:
        _show(group)
    for one, other, field in doubts:
        click.echo(f"Doubtful, and kept apart. Compare the {field}:")
        _show([record for record in (records[one], records[other]) if isinstance(record, Citation)])
    to_decide = f", {counted(len(doubts), 'doubtful pair')}" if doubts else ""
    click.echo(f"{counted(len(records), 'record')}, {counted(len(repeated), 'group')} of duplicates{to_decide}.")


def _show(records: "list[Citation]") -> None:
    for record in records:
        volume = (record.volume or "") + (f"({record.issue})" if record.issue else "")
        click.echo(citation_line(record, record.venue, volume, record.pages, record.doi, record.arxiv_id))
    click.echo()
