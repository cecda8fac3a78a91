"""The citations that an assistant gives. They are not trusted, since any text that it read may have prompted it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pase_crawler.collection.inputs import Input, load_input
from pase_crawler.errors import InputError
from pase_crawler.locating import as_json_lines
from pase_crawler.service.queue import TooLargeError

# The citations are parsed before the call returns, so their size is limited.
MAX_ITEMS, MAX_CHARACTERS = 500, 500_000
Citations = Annotated[
    list[str] | str,
    Field(description="A list of titles, DOIs, arXiv ids, URLs or references; or the text of a BibTeX or RIS file"),
]
File = Annotated[
    str, Field(max_length=1000, description="Instead, the path of a bibliography, a draft or a paper's PDF")
]


def input_of(citations: list[str] | str, file: str, allowed: Sequence[Path]) -> Input:
    if bool(citations) == bool(file):
        raise InputError("Give either citations or a file.")
    if file:
        return load_input(str(_allowed_path(file, allowed)))
    if (len(citations) if isinstance(citations, str) else sum(map(len, citations))) > MAX_CHARACTERS:
        raise TooLargeError(f"The citations have over {MAX_CHARACTERS:,} characters; give them as a file.")
    if isinstance(citations, list):
        return _of_items(citations)
    return _of_text(citations)


def _of_text(text: str) -> Input:
    return Input("citations.txt", text.encode(errors="replace"))


def _of_items(citations: list[str]) -> Input:
    if len(citations) > MAX_ITEMS:
        raise TooLargeError(f"A list takes up to {MAX_ITEMS} citations; give more as a file.")
    try:
        return _of_text(as_json_lines(citations))
    except InputError:
        # A reference without a title can still be checked, and must not cost the others their results.
        pasted = _of_text("\n\n".join(" ".join(each.split()) for each in citations))
        if all(map(str.strip, citations)) and len(pasted.parse().records) == len(citations):
            return pasted
        raise


def _allowed_path(name: str, allowed: Sequence[Path]) -> Path:
    """A name alone is looked for in each folder. Nothing outside them is touched, not even to see whether it exists."""
    if not allowed:
        raise InputError("No file may be read until the user adds `--allow-files FOLDER` to the `pase mcp` command.")
    for folder in allowed:
        path = Path(os.path.normpath(folder / os.path.expanduser(name)))  # noqa: PTH111
        is_inside = path.is_relative_to(folder) or path.is_relative_to(folder.resolve())
        if is_inside and os.path.isfile(path) and path.resolve().is_relative_to(folder.resolve()):  # noqa: PTH113
            return path
    raise InputError(f"There is no file {name!r} in the folders that may be read: {', '.join(map(str, allowed))}.")
