"""`pase doctor`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pase_crawler.cli.options import bad_input_exits
from pase_crawler.programs import (
    CHROMIUM_ADVICE,
    GHOSTSCRIPT_ADVICE,
    TESSERACT_ADVICE,
    find_chromium,
    find_ghostscript,
    find_tesseract,
)
from pase_crawler.terminal import printable

if TYPE_CHECKING:
    from scrapy.settings import Settings

_Row = tuple[str, bool, str]


@click.command()
@click.option("--live", is_flag=True, help="Ask each source one known question, and check its answer.")
def doctor(*, live: bool) -> None:
    """Show which sources and optional programs are ready, and how to get the rest.

    It reads your kept settings and the environment, and contacts nothing without --live. With it, the exit code is 1
    if a source fails.
    """
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("pase_crawler.settings")
    with bad_input_exits():
        sections = {"Sources": list(_sources(settings)), "Programs": list(_programs(settings))}
    for heading, rows in sections.items():
        click.secho(heading, bold=True)
        for name, is_ready, note in rows:
            state = click.style("ready", "green") if is_ready else click.style("off  ", "yellow")
            click.echo(f"  {name:<16} {state}  {note}".rstrip())
    if live and not _show_answers(settings):
        raise SystemExit(1)


def _show_answers(settings: "Settings") -> bool:
    from pase_crawler.service.live_check import check_sources

    click.secho("Answers", bold=True)
    with bad_input_exits():
        checked = check_sources(settings)
    states = {True: click.style("works", "green"), False: click.style("fails", "red"), None: "-    "}
    for name, (passed, note) in checked.items():
        click.echo(f"  {name:<16} {states[passed]}  {printable(note)}".rstrip())
    return all(passed is not False for passed, _ in checked.values())


def _sources(settings: "Settings") -> Iterator[_Row]:
    from pase_crawler.sources.registry import BUILT_IN, chosen_sources, is_ready

    chosen = chosen_sources(settings)
    for source in chosen:
        could_have_key = source.key_setting and not source.key
        yield source.name, True, f"optional: set {source.key_setting} ({source.how_to_get})" if could_have_key else ""
    for name, other in BUILT_IN.items():
        if not any(source.name == name for source in chosen):
            note = "not in PASE_SOURCES" if is_ready(other, settings) else f"set {other.needs} ({other.how_to_get})"
            yield name, False, note


def _programs(settings: "Settings") -> Iterator[_Row]:
    chromium, ghostscript = find_chromium(settings.get("PASE_CHROMIUM", "")), find_ghostscript()
    yield "Chromium", bool(chromium), chromium or f"for pages built by scripts, {CHROMIUM_ADVICE}"
    yield "Ghostscript", bool(ghostscript), ghostscript or f"to check .ps and .ps.gz files, {GHOSTSCRIPT_ADVICE}"
    tesseract = find_tesseract()
    yield "Tesseract", bool(tesseract), tesseract or f"to read scans, {TESSERACT_ADVICE}"
