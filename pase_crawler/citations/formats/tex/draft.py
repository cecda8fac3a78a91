"""Read the entries that a LaTeX draft cites."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pase_crawler.citations.formats.common.entries import BadFileError, Entry, ParsedFile
from pase_crawler.citations.formats.common.text_file import LineCounter, TextFile
from pase_crawler.citations.formats.tex import latex
from pase_crawler.citations.formats.tex.bbl import is_bbl
from pase_crawler.citations.formats.tex.bibtex import read_bibtex
from pase_crawler.model.citation import BadRecord

_START = re.compile(r"(?:\s|%[^\r\n]*+)*+\\[A-Za-z]")
_COMMAND = re.compile(
    r"\\(?:documentclass|begin ?\{document\}|(?:sub)*section\*?\{|chapter\*?\{|bibliography\{|addbibresource|bibdata\{)"
)
_CITE = re.compile(
    r"\\(?!citestyle|setcitestyle|citetext|bibcite|Declare|cite(?:name)?font)(?P<name>[A-Za-z]{0,12}[Cc]ite[A-Za-z]{0,12}"
    r"|citation|abx@aux@cite\{\d+\})\*?(?:\([^()]{0,200}\)){0,2}(?:<[^<>]{0,200}>)?"
)
_EMBEDDED = re.compile(
    r"\\begin\{filecontents\*?\}(?:\[[^\]]{0,80}\])?\{[^{}]{0,200}\.bib\}[ \t]*\r?\n?"
    r"(.*?)(?:\\end\{filecontents\*?\}|\Z)",
    re.DOTALL,
)
_UNSET = re.compile(r"\\begin\{(comment|verbatim|lstlisting)\}.*?(?:\\end\{\1\}|\Z)", re.DOTALL)
_MAX_FILES = 500
_T = TypeVar("_T")


def starts_as_draft(text: str) -> bool:
    """An abstract in any format may quote a whole preamble, so only the start of a file tells."""
    return bool(_START.match(text) and (_COMMAND.search(text) or _CITE.search(text))) and not is_bbl(text)


def has_commands(text: str) -> bool:
    """Whether the text has LaTeX commands. A chapter has them, although it starts with prose."""
    return "\\" in text and bool(_COMMAND.search(text) or re.search(r"\\(?:text|paren|auto)?cite[pt]?[\[{]", text))


def with_its_files(text: str, path: Path, read: Callable[[Path], str]) -> str:
    """The draft with its chapters and its .bib files in one text, which can be kept and read again anywhere."""
    parts, seen = [text], {path.resolve()}

    def new_files(source: str, commands: str, extension: str) -> Iterator[str]:
        for (names,) in latex.calls(_typeset(source), commands):
            for name in latex.on_one_line(names).split(","):
                with suppress(OSError, ValueError, RuntimeError):
                    file = (path.parent / (name.strip().removesuffix(extension) + extension)).resolve()
                    if file not in seen and len(seen) < _MAX_FILES and file.is_file():
                        seen.add(file)
                        yield read(file)

    for part in parts:
        parts += list(new_files(part, "input|include|subfile", ".tex"))
    whole = "\n".join(parts)
    bibs = new_files(whole, "bibliography|addbibresource|addglobalbib|bibdata", ".bib")
    return whole + "".join(f"\n\\begin{{filecontents}}{{cited.bib}}\n{bib}\n\\end{{filecontents}}" for bib in bibs)


def read_draft(source: TextFile) -> ParsedFile:
    """The linked copy of a draft is its whole .bib file, with links in the entries that were cited."""
    bib = "".join(_EMBEDDED.findall(source.text))
    if not bib.strip():
        raise BadFileError("is a LaTeX draft whose .bib file is not at hand; give the .bib or .bbl file")
    parsed, cited = read_bibtex(TextFile(bib, "utf-8", b"")), _cited(source.text)
    places = {entry.record.id.lower(): at for at, entry in reversed(list(enumerate(parsed.entries)))}
    if "*" in cited:
        chosen = list(range(len(parsed.entries)))
    else:
        chosen = sorted({places[key.lower()] for key in cited if key.lower() in places})
    missing = [
        Entry(BadRecord(key, "", line, f"the draft cites {key[:80]!r}, which its .bib file does not have"))
        for key, line in cited.items()
        if key != "*" and key.lower() not in places
    ]

    def in_whole(write: Callable[[Sequence[_T | None]], bytes] | None, changes: Sequence[_T | None]) -> bytes:
        assert write
        by_place = dict(zip(chosen, changes, strict=False))
        return write([by_place.get(at) for at in range(len(parsed.entries))])

    entries = [*(_in_bib(parsed.entries[at]) for at in chosen), *missing]
    return ParsedFile(
        "a LaTeX draft", entries, "bib", partial(in_whole, parsed.link), partial(in_whole, parsed.correct)
    )


def _in_bib(entry: Entry) -> Entry:
    if not isinstance(entry.record, BadRecord):
        return entry
    return Entry(replace(entry.record, problem=f"at that line of the .bib file, {entry.record.problem}"))


def _typeset(text: str) -> str:
    """The text without what LaTeX would not print. Lines keep their numbers."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    return _UNSET.sub(blank, latex.without_comments(_EMBEDDED.sub(blank, text)))


def _cited(text: str) -> dict[str, int]:
    """Each key with the line that first cites it."""
    source, cited, done = _typeset(text), dict[str, int](), 0
    lines = LineCounter(source)
    for command in _CITE.finditer(source):
        if command.start() < done:
            continue
        groups, done = latex.arguments(source, command.end(), 100 if command["name"].endswith("cites") else 1)
        for key in map(str.strip, latex.on_one_line(",".join(groups)).split(",")):
            # A macro's definition cites its parameter.
            if re.fullmatch(r"[^#\\{}\s]{1,200}", key):
                cited.setdefault(key, lines.at(command.start()))
    return cited
