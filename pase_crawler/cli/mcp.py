"""`pase mcp`"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from pase_crawler.cli.options import bad_input_exits, library_option, set_option, source_options
from pase_crawler.cli.serve import for_crawls
from pase_crawler.errors import InputError
from pase_crawler.terminal import say


@click.command()
@library_option
@click.option(
    "--allow-files",
    "allowed",
    metavar="FOLDER",
    multiple=True,
    help="Let the assistant name bibliographies and drafts in this folder.",
)
@source_options
@set_option
def mcp(folder: Path, allowed: tuple[str, ...], **flags: Any) -> None:
    """Give an assistant tools to find, check, search and read papers, by the Model Context Protocol.

    The assistant starts this command, and speaks to it on standard input and output. Give --dir as a whole path.
    """
    from pase_crawler.assistant.server import serve

    with bad_input_exits():
        folders = [Path(os.path.abspath(os.path.expanduser(name))) for name in allowed]  # noqa: PTH100, PTH111
        if wrong := [name for name, path in zip(allowed, folders, strict=True) if not (name and path.is_dir())]:
            raise InputError(f"--allow-files takes a folder, and {wrong[0]!r} is none.")
        crawl_flags, _ = for_crawls(flags)
        if sys.stdin.isatty():
            say("This command is for an assistant to start; it waits for MCP messages until Ctrl-C.")
        serve(folder, crawl_flags, folders)
