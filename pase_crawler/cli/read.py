"""`pase read`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.cli.records import citation_line, encoding_option, file_argument, report_bad_records


@click.command()
@file_argument
@encoding_option
def read(file: Path, encoding: str | None) -> None:
    """Show the citations in FILE as the crawl will read them. FILE may be - for standard input."""
    from pase_crawler.citations.reader import read_citations
    from pase_crawler.model.citation import Citation

    with bad_input_exits():
        records = read_citations(file, encoding)
    for record in records:
        if not isinstance(record, Citation):
            report_bad_records(file, [record])
        elif sys.stdout.isatty():
            click.echo(citation_line(record, record.doi, record.arxiv_id, *record.urls))
        else:
            click.echo(json.dumps(asdict(record) | {"title": record.title or None}))
    if not all(isinstance(record, Citation) for record in records):
        sys.exit(1)
