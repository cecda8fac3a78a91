"""Add `file` and `url` to BibTeX entries."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from pase_crawler.citations.formats.bibtex_syntax import RawEntry, Value
from pase_crawler.citations.formats.source import Edit, Source
from pase_crawler.model.citation import Links

# BibTeX has no way to escape these.
_UNSAFE = re.compile(r'[{}"\r\n]')


def link_edits(source: Source, entries: Sequence[RawEntry], links: Sequence[Links | None]) -> Iterator[Edit]:
    """A broken entry stays as it is, since nobody knows where its fields end."""
    for entry, found in zip(entries, links, strict=True):
        if found and entry.last and not entry.problem:
            yield from _edits(source.text, entry, entry.last, found)


def _edits(text: str, entry: RawEntry, last: Value, links: Links) -> Iterator[Edit]:
    url = links.url and escaped_url(links.url)
    added = ""
    for name, value in (("file", links.file and attachment(links.file)), ("url", url)):
        old = entry.fields.get(name)
        if not value:
            continue
        if old is None:
            added += f",{_space_before(text, last)}{name} = {{{value}}}"
        elif not old.text.strip():
            yield Edit(old.start, old.end, f"{{{value}}}")
        elif name == "file" and not _is_attached(links.file or "", old.text):
            is_macro = text[old.end - 1] not in '}"'
            at = old.end if is_macro else old.end - 1
            yield Edit(at, at, f" # {{;{value}}}" if is_macro else f";{value}")
    yield Edit(last.end, last.end, added)


def escaped_url(url: str) -> str:
    return re.sub(r'[{}"\\\s]', lambda unsafe: quote(unsafe[0]), url)


def attachment(file: str) -> str:
    """JabRef's description:path:type, which Zotero reads too."""
    return f":{_escaped(file)}:{'PostScript' if file.endswith(('.ps', '.ps.gz')) else 'PDF'}"


def _escaped(file: str) -> str:
    if _UNSAFE.search(file):
        file = ("" if "://" in file else "file://") + quote(file, safe="/:", errors="surrogateescape")
    return re.sub(r"[\\:;$]", r"\\\g<0>", file)


def _is_attached(file: str, attachments: str) -> bool:
    return f":{_escaped(file)}:" in attachments or file in attachments.split(";")


def _space_before(text: str, value: Value) -> str:
    """The line break and indent of a field, for the next one to follow."""
    space = re.search(r"(?:\r*\n|\r)[ \t]*\Z", text[max(value.name_start - 60, 0) : value.name_start])
    return space[0] if space else " "
