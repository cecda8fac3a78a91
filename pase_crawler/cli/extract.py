"""`pase extract`"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.errors import InputError
from pase_crawler.terminal import counted, erase_line, printable

_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNTED = ("authors", "references", "tables", "figures", "algorithms", "equations")


@click.command()
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--only", metavar="NAME,...", multiple=True, help="Run just these extractors, and those they need.")
@click.option("--use", metavar="NAME=MODULE", multiple=True, help="Replace or add an extractor, by import path.")
@click.option("--csv", "csv_dir", type=_FOLDER, help="Save each table as CSV in this folder.")
@click.option("--png", "png_dir", type=_FOLDER, help="Save figures, tables, algorithms and equations as PNG here.")
@click.option("--workers", type=int, help="Documents at a time.  [default: one for each processor]")
@click.option("--timeout", type=float, help="Seconds for each document.  [default: 120]")
@click.option("--memory", "memory_mb", type=int, help="Megabytes for each worker, on Linux.  [default: 2048]")
def extract(paths: tuple[str, ...], only: tuple[str, ...], use: tuple[str, ...], **flags: Any) -> None:
    """Extract the kind, header, references, tables, figures, algorithms and equations of papers.

    Prints a summary on a terminal, and JSON Lines otherwise. Exits with 1 if a file or an extractor failed.
    """
    from pase_crawler.extraction import Options, batch

    if use:
        sys.path.append(str(Path.cwd()))
    with bad_input_exits():
        names = [name.strip() for value in only for name in value.split(",") if name.strip()]
        given = {name: value for name, value in flags.items() if value is not None}
        options = Options(only=names, use=dict(map(_replacement, use)), **given)
        files = batch.find_files(paths)
        if not files:
            raise InputError(f"There is no PDF or PostScript file in {', '.join(paths)}.")
        results = batch.extract(files, options)
    problems = _report(results, len(files))
    sys.exit(1 if problems else 0)


def _replacement(value: str) -> tuple[str, str]:
    name, _, module = value.partition("=")
    if not name or not module:
        raise InputError(f"--use takes NAME=MODULE, not {value!r}.")
    return name, module


def _report(results: Iterator[dict[str, Any]], count: int) -> int:
    """Print the results as they come, and count the problems."""
    problems, has_bar = 0, sys.stderr.isatty()
    with click.progressbar(results, count, "Extracting", show_pos=True, file=sys.stderr, hidden=not has_bar) as bar:
        for result in bar:
            if has_bar and (sys.stdout.isatty() or result["error"] or result["failed"]):
                erase_line()
            click.echo(_summary(result) if sys.stdout.isatty() else json.dumps(result))
            causes = [f"{name} failed: {cause}" for name, cause in result["failed"].items()]
            for problem in [result["error"]["message"]] if result["error"] else causes:
                click.echo(printable(f"{result['file']}: {problem}."), err=True)
                problems += 1
    return problems


def _summary(result: dict[str, Any]) -> str:
    counts = [counted(len(result[name]), name.removesuffix("s")) for name in _COUNTED if result.get(name)]
    parts = (result.get("kind"), result.get("title"), ", ".join(counts))
    return printable(f"{result['file']}  {' · '.join(filter(None, parts))}")
