"""`pase read`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from pase_crawler.cli.options import bad_input_exits


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False, allow_dash=True))
def read(file: Path) -> None:
    """Show the citations in FILE as the crawl will read them. FILE may be - for standard input."""
    from pase_crawler.citations.model import BadRecord
    from pase_crawler.citations.reader import read_citations

    with bad_input_exits():
        records = read_citations(file)
    for record in records:
        if isinstance(record, BadRecord):
            click.echo(
                f"{'Standard input' if str(file) == '-' else file}, line {record.line}: {record.problem}.", err=True
            )
        elif sys.stdout.isatty():
            authors = ", ".join(name.family for name in record.authors)
            parts = (authors, record.year, record.title, record.doi, record.arxiv_id, *record.urls)
            click.echo(f"{record.id}  {' · '.join(str(part) for part in parts if part)}")
        else:
            click.echo(json.dumps(asdict(record) | {"title": record.title or None}))
    if any(isinstance(record, BadRecord) for record in records):
        sys.exit(1)
