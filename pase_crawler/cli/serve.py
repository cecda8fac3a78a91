"""`pase serve`"""

import secrets
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    companions_option,
    library_option,
    set_option,
    source_options,
    take_settings,
)
from pase_crawler.errors import InputError
from pase_crawler.terminal import say
from pase_crawler.user_config import user_settings


@click.command()
@library_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8484, show_default=True, help="0 takes any free one.")
@click.option("--allow-host", "names", metavar="NAME", multiple=True, help="A name that callers reach the server by.")
@click.option("--name", "title", metavar="TEXT", help="The library's name, for harvesters.")
@click.option("--open-only", is_flag=True, help="Hand out only the files and texts that have an open licence.")
@source_options
@companions_option
@set_option
def serve(
    folder: Path, host: str, port: int, names: tuple[str, ...], title: str | None, open_only: bool, **flags: Any
) -> None:
    """Serve the library's pages, its REST API and OAI-PMH, until stopped.

    Beyond loopback, calls that start work need a token: PASE_TOKEN, or one that is printed at the start.
    """
    from pase_crawler.web import app
    from pase_crawler.web.guard import Access, is_loopback
    from pase_crawler.web.site import Keeper

    with bad_input_exits():
        crawl_flags, settings = for_crawls(flags)
        listener = app.listen(host, port)
        address, port = listener.getsockname()[:2]
        is_public = bool(names) or not is_loopback(address)
        token = settings.get("PASE_TOKEN") or (secrets.token_urlsafe(24) if is_public else "")
        access = Access(token, tuple(name.lower() for name in (*names, host)), is_public, open_only)
        keeper = Keeper(title or Keeper.name, settings.get("PASE_EMAIL") or Keeper.email)
        application = app.create_app(folder, access, crawl_flags, keeper)
    shown = "localhost" if address in ("0.0.0.0", "::") else f"[{address}]" if ":" in address else address
    say(f"The library in {folder} is at http://{shown}:{port}/ until Ctrl-C.")
    if token and not settings.get("PASE_TOKEN"):
        say(f"Calls that start work need this token, or set your own in PASE_TOKEN: {token}")
    app.run(application, listener)


def for_crawls(flags: dict[str, Any]) -> tuple[list[str], dict[str, str]]:
    """The flags for `pase find`, checked now and not at the first search, and the settings as they were given."""
    given = [*(f"--seed={seed}" for seed in flags["seeds"]), *(f"--set={text}" for text in flags["overrides"])]
    given += [f"--{name}={flags[name]}" for name in ("sources", "email") if flags[name] is not None]
    given += {True: ["--companions"], False: ["--no-companions"], None: []}[flags.get("companions")]
    if any(text.startswith(("PASE_DIR=", "FILES_STORE=")) for text in flags["overrides"]):
        raise InputError("The server keeps its files in the library's folder; name that with --dir.")
    if any(text.startswith("PASE_LIBRARY_URL=") for text in flags["overrides"]):
        raise InputError("Give PASE_LIBRARY_URL in the environment, or keep it with `pase config`.")
    if not given:
        return [], user_settings()
    from pase_crawler.crawl.arguments import read_options
    from pase_crawler.sources.registry import chosen_sources

    settings = take_settings(flags)
    read_options(flags, settings)
    chosen_sources(settings)
    return given, {name: settings[name] for name in ("PASE_TOKEN", "PASE_EMAIL") if settings[name]}
