"""Speak to the user on a terminal, where text must stay text."""

import io
import logging
import os
import re
import shlex
import sys
from textwrap import wrap
from typing import TextIO


def print_in_utf8() -> None:
    """On Windows, a pipe or a file would get the ANSI code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def printable(text: str) -> str:
    """A stranger's title must not send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def say(*lines: str) -> None:
    """Tell the user on standard error, as standard output may carry a feed, and in a log file, which Scrapyd keeps."""
    logs = [handler.stream for handler in logging.root.handlers if isinstance(handler, logging.FileHandler)]
    for line in lines:
        for stream in filter(None, (sys.stderr, *logs)):
            write_line(printable(line), stream)


def write_line(line: str, stream: TextIO) -> None:
    """A reader that has gone, as after `| head`, must not cost the work that is left."""
    try:
        print(line, file=stream, flush=True)
    except OSError:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


def erase_line(new_text: str = "") -> None:
    """Write over the line that shows progress, if there is a terminal to show it."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{new_text}", end="", file=sys.stderr, flush=True)


def quoted(argument: object) -> str:
    """An argument of a command for the user to copy. Windows' cmd would keep single quotes as part of a path."""
    text = str(argument)
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:\\-]+", text) else f'"{text}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, width: int) -> str:
    """`textwrap.shorten` would leave nothing of a long text without spaces, such as a URL or a Chinese title."""
    text = " ".join(text.split())
    return text if len(text) <= width else f"{wrap(text, width - 1)[0].rstrip()}…"
