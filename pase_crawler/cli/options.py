"""The flags that several commands share, and what they make of them."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from pase_crawler.errors import BAD_INPUT, InputError
from pase_crawler.terminal import printable
from pase_crawler.user_config import user_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.service.lists import OpenList

_SETTINGS = {
    "folder": "PASE_DIR",
    "sources": "PASE_SOURCES",
    "email": "PASE_EMAIL",
    "redis": "REDIS_URL",
    "run": "PASE_RUN",
    "companions": "PASE_COMPANIONS",
}
_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def all_of(*options: _Decorator) -> _Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _library_folder(_context: click.Context, _option: click.Parameter, name: str | None) -> Path:
    with bad_input_exits():
        name = user_settings().get("PASE_DIR", "pase-data") if name is None else name
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111


folder_option = click.option("-d", "--dir", "folder", metavar="FOLDER", help="Where results go.  [default: pase-data]")
library_option = click.option(
    "-d",
    "--dir",
    "folder",
    metavar="FOLDER",
    callback=_library_folder,
    help="Where the library is.  [default: pase-data]",
)
set_option = click.option(
    "-s", "--set", "overrides", metavar="NAME=VALUE", multiple=True, help="Give any other setting."
)
seed_option = click.option(
    "--seed", "seeds", metavar="URL|FILE", multiple=True, help="A page to start from, or a file of them."
)
retry_option = click.option(
    "--retry", metavar="not_found|all", default="incomplete", help="Also search again for misses, or for all."
)
_service_options = all_of(
    click.option("--sources", metavar="NAME,...", help="Ask only these services; `pase doctor` lists them."),
    click.option("--email", metavar="ADDRESS", help="Your address; it turns on Unpaywall and speeds up Crossref."),
)
source_options = all_of(seed_option, _service_options)
index_options = all_of(_service_options, set_option)
companions_option = click.option(
    "--companions/--no-companions", default=None, help="Also keep the papers' slides, posters and supplements."
)
search_options = all_of(
    source_options,
    click.option("--copies", metavar="N", default="1", help="How many different copies to look for.  [default: 1]"),
    click.option(
        "--strategy", metavar="best|bfs|dfs|random", default="best", help="The order of links.  [default: best]"
    ),
    click.option(
        "--matcher", metavar="block|distance", default="block", help="How a link is chosen.  [default: block]"
    ),
    click.option("--verify/--no-verify", default=True, help="Open each file to prove that it is the paper."),
    click.option("--download/--no-download", default=True, help="Keep the files."),
    companions_option,
    click.option("--ingest", is_flag=True, help="Add the papers to the library as they are found."),
)
redis_options = all_of(
    click.option("--redis", metavar="URL", help="The Redis server.  [default: REDIS_URL]"),
    click.option("--run", metavar="NAME", help="Use a separate queue and results under this name."),
    set_option,
)


@contextmanager
def bad_input_exits() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        click.echo(printable(str(error)), err=True)
        sys.exit(BAD_INPUT)


@contextmanager
def writing_to(path: Path) -> Iterator[Path]:
    try:
        yield Path(os.path.expanduser(path))  # noqa: PTH111
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None


def check_writable(path: Path) -> None:
    """Before long work whose result goes there."""
    with writing_to(path) as target:
        folder = next(each for each in target.absolute().parents if each.exists())
        if target.is_dir() or not (target.exists() or (folder.is_dir() and os.access(folder, os.W_OK))):
            raise InputError(f"{path} cannot be written; name a file in a folder that you may write to.")


@contextmanager
def output_file(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears once it is whole, or standard output for none or "-"."""
    from pase_crawler.collection.folder import replacing

    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.flush()
        return
    with writing_to(path) as target:
        # A pipe or a device, such as /dev/stdout, must not be replaced.
        is_special = target.exists() and not target.is_file()
        with target.open("wb") if is_special else replacing(target.resolve()) as file:
            yield file


def open_folder_list(settings: "Settings", search_id: str | None = None) -> "AbstractContextManager[OpenList]":
    """The list of the last run in `PASE_DIR`, or a search that the server ran there."""
    from pase_crawler.collection.folder import Folder
    from pase_crawler.configuration import text
    from pase_crawler.reporting.access import Access
    from pase_crawler.service.lists import open_list

    folder = Folder(Path(text(settings, "PASE_DIR")).expanduser().absolute())
    return open_list(folder, search_id, access=Access.from_settings(settings))


def take_settings(flags: dict[str, Any]) -> "Settings":
    """Take the flags that stand for settings out of `flags`, which is left with the spider's arguments."""
    from scrapy.settings import Settings

    from pase_crawler.crawl.arguments import read_seeds

    overrides, named = flags.pop("overrides"), {name: flags.pop(flag, None) for flag, name in _SETTINGS.items()}
    if wrong := [text for text in overrides if "=" not in text]:
        raise InputError(f"--set takes NAME=VALUE, not {wrong[0]!r}.")
    if "seeds" in flags:
        flags["seeds"] = " ".join(seed for value in flags["seeds"] for seed in read_seeds(value))
    settings = Settings()
    settings.setmodule("pase_crawler.settings", "project")
    settings.setdict(dict(text.split("=", 1) for text in overrides), "cmdline")
    if settings["LOG_LEVEL"] not in logging.getLevelNamesMapping():
        raise InputError(f"LOG_LEVEL must be DEBUG, INFO, WARNING, ERROR or CRITICAL, not {settings['LOG_LEVEL']!r}.")
    settings.setdict({name: value for name, value in named.items() if value is not None}, "cmdline")
    return settings
