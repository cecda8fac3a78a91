"""Read a citation file into records that each have an id of their own, and write it back with links."""

import gc
import hashlib
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from pase_crawler.citations.formats.common.corrections import corrected_link
from pase_crawler.citations.formats.common.entries import BadFileError, Details, Entry, ParsedFile
from pase_crawler.citations.formats.common.files import linked_paths
from pase_crawler.citations.formats.common.text_file import TextFile, tidy
from pase_crawler.citations.formats.detection import MAX_BYTES, read_any
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.citations.formats.tex import draft
from pase_crawler.citations.repeats import CitedWork
from pase_crawler.decoding import is_text
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Citation, Links
from pase_crawler.model.similarity import squash

_CHUNK_BYTES = 2**24
_DRAFT_START = 100_000
_TOO_LARGE = f"is larger than {MAX_BYTES // 10**6:,} MB; split it into several files"


@dataclass(frozen=True)
class Bibliography:
    """`records` have unique ids and are in the file's order. `format` is a name for people."""

    records: list[Citation | BadRecord]
    format: str
    _parsed: ParsedFile = field(repr=False)
    _subject: str = field(repr=False)
    file_of: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The name of each record's file, by id, if there are several."""

    @property
    def extension(self) -> str:
        """The file extension of the corrected copy."""
        return self._parsed.extension

    def entries(self) -> list[Entry]:
        return [Entry(record, entry.details) for record, entry in zip(self.records, self._parsed.entries, strict=True)]

    def with_links(self, links: Mapping[str, Links]) -> tuple[bytes, str]:
        """A copy of the file with the links of each record id, and its extension."""
        found = [links.get(record.id) for record in self.records]
        if self._parsed.link:
            with _about(self._subject):
                return self._parsed.link(found), self._parsed.extension
        return write_ris(self.entries(), found), "ris"

    @property
    def keeps_format(self) -> bool:
        """Whether `with_links` edits the file itself."""
        return self._parsed.link is not None

    def linked_paths(self) -> dict[str, tuple[str, ...]]:
        """The paths of the files that each record links, by its id."""
        paths = (linked_paths(entry.details.links) for entry in self._parsed.entries)
        return {record.id: own for record, own in zip(self.records, paths, strict=True) if own}

    def works_as_ris(self, works: Sequence[CitedWork | BadRecord], links: Mapping[str, Links]) -> bytes:
        return write_ris(*self.work_entries(works, links))

    def work_entries(
        self, works: Sequence[CitedWork | BadRecord], links: Mapping[str, Links]
    ) -> tuple[list[Entry], list[Links | None]]:
        """An entry for each work, with all that its records say, and the links of its first record's id."""
        details = {one.id: entry.details for one, entry in zip(self.records, self._parsed.entries, strict=True)}

        def entry(work: CitedWork) -> Entry:
            columns = zip(*(details[record.id] for record in work.records), strict=True)
            fullest = Details(*(max(values, key=bool) for values in columns))
            files = dict.fromkeys(filter(None, (self.file_of.get(record.id) for record in work.records)))
            return Entry(work.citation, fullest._replace(database=f"From {'; '.join(files)}" if files else ""))

        entries = [entry(work) if isinstance(work, CitedWork) else Entry(work) for work in works]
        return entries, [links.get(one.record.id) for one in entries]

    def with_corrections(self, corrections: Mapping[str, Citation]) -> tuple[bytes, str]:
        """A copy of the file, and its extension. Each record id's correction has only the fields to change."""
        changes = [corrections.get(record.id) for record in self.records]
        if self._parsed.correct:
            with _about(self._subject):
                return self._parsed.correct(changes), self._parsed.extension
        entries = [
            entry._replace(record=_corrected(record, new) if new else record)
            for entry, record, new in zip(self._parsed.entries, self.records, changes, strict=True)
        ]
        return write_ris(entries, [None] * len(entries)), "ris"


def combine(files: Mapping[str, Bibliography]) -> Bibliography:
    """The records of several files, by their names. A file that is added later changes no earlier id."""
    records, file_of = [], dict[str, str]()
    for name, bibliography in files.items():
        keys = list(_numbered([record.id for record in bibliography.records], file_of.keys()))
        records += [replace(record, id=key) for record, key in zip(bibliography.records, keys, strict=True)]
        file_of |= dict.fromkeys(keys, name)
    formats = ", ".join(dict.fromkeys(one.format for one in files.values()))
    entries = [entry for one in files.values() for entry in one._parsed.entries]
    return Bibliography(records, formats, ParsedFile(formats, entries), "The list", file_of)


def _corrected(record: Citation | BadRecord, correction: Citation) -> Citation:
    if isinstance(record, BadRecord):
        return replace(correction, id=record.id)
    urls = tuple(corrected_link(url, correction) or url for url in record.urls)
    return replace(correction.completed_by(record), id=record.id, urls=urls)


def describe(name: Path | str, what: str = "citations file") -> str:
    """How a sentence about the input starts."""
    return "Standard input" if str(name) == "-" else f"The {what} {name}"


def read_input(path: Path, what: str = "citations file") -> bytes:
    """The bytes of a user's file, or of standard input for "-". `what` names the file in errors."""
    with _about(describe(path, what)):
        try:
            if str(path) == "-":
                if sys.stdin is None:
                    raise BadFileError("is closed")
                return _read_within_limit(sys.stdin.buffer)
            if path.expanduser().stat().st_size > MAX_BYTES:
                raise BadFileError(_TOO_LARGE)
            with path.expanduser().open("rb") as file:
                return _read_within_limit(file)
        except (FileNotFoundError, RuntimeError, ValueError):
            # The last two stand for an unknown ~user and for a name that no file can have.
            raise BadFileError("does not exist") from None
        except OSError as error:
            raise BadFileError(f"cannot be read: {error.strerror}") from None


def read_text(path: Path, what: str) -> str:
    """The text of a user's file, in any common encoding. `what` names the file in errors."""
    data = read_input(path, what)
    text = TextFile.decode(data).text
    if data.startswith(b"%PDF-") or not is_text(text):
        raise InputError(f"{describe(path, what)} is not a text file.")
    return tidy(text)


def check_encoding(name: str | None) -> None:
    try:
        b"\xe9".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise InputError(f"{name!r} is not an encoding; name one such as utf-8, cp1250 or gb18030.") from None


def read_citation_file(path: Path, encoding: str | None = None) -> bytes:
    """As `read_input`, but a LaTeX draft brings the files that it names."""
    check_encoding(encoding)
    data = read_input(path)
    if str(path) == "-" or b"\\" not in data[:_DRAFT_START]:
        return data
    if not draft.starts_as_draft(TextFile.decode(data[:_DRAFT_START], encoding).text):
        return data

    def read(file: Path) -> str:
        return tidy(TextFile.decode(read_input(file, "file"), encoding).text)

    text = tidy(TextFile.decode(data, encoding).text)
    # The mark outranks `encoding`.
    return draft.with_its_files(text, path.expanduser(), read).encode("utf-8-sig")


def read_citations(path: Path, encoding: str | None = None) -> list[Citation | BadRecord]:
    return parse_bibliography(read_citation_file(path, encoding), str(path), encoding).records


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Each collection would walk all the records read so far, and find nothing to free."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parse_bibliography(data: bytes, name: str, encoding: str | None = None) -> Bibliography:
    """The format is told by the content. `name` is only for messages."""
    check_encoding(encoding)
    with _about(describe(name)):
        if len(data) > MAX_BYTES:
            raise BadFileError(_TOO_LARGE)
        with _without_garbage_collection():
            parsed = read_any(data, encoding)
        if not parsed.entries:
            is_blank = parsed.format == "plain text"
            raise BadFileError("is empty" if is_blank else f"is empty: it is {parsed.format} without any record")
    records = _with_unique_ids([entry.record for entry in parsed.entries])
    return Bibliography(records, parsed.format, parsed, describe(name))


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except BadFileError as error:
        raise InputError(f"{subject} {error}.") from None
    except MemoryError:
        raise InputError(f"{subject} does not fit into memory; split it into several files.") from None


def _read_within_limit(file: BinaryIO) -> bytes:
    """A pipe or a device does not tell its size, and may never end."""
    chunks, size = [], 0
    while chunk := file.read(_CHUNK_BYTES):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_BYTES:
            raise BadFileError(_TOO_LARGE)
        # A short read is the end, and a terminal would wait for a second Ctrl-D.
        if len(chunk) < _CHUNK_BYTES:
            break
    return b"".join(chunks)


def _with_unique_ids(records: list[Citation | BadRecord]) -> list[Citation | BadRecord]:
    keys = [record.id or _content_id(record) for record in records]
    return [replace(record, id=key) for record, key in zip(records, _numbered(keys), strict=True)]


def _numbered(keys: list[str], earlier: Collection[str] = ()) -> Iterable[str]:
    """Add -2, -3 to a repeated key, passing over the keys that other records have."""
    taken, last_suffix = {*keys, *earlier}, dict.fromkeys(earlier, 1)
    for key in keys:
        if key not in last_suffix:
            last_suffix[key] = 1
            yield key
            continue
        while (numbered := f"{key}-{last_suffix[key] + 1}") in taken:
            last_suffix[key] += 1
        taken.add(numbered)
        yield numbered


def _content_id(record: Citation | BadRecord) -> str:
    if isinstance(record, BadRecord):
        content = [record.title, record.problem]
    else:
        surnames = [squash(name.family) for name in record.authors]
        # An address counts only where there is nothing else, so that a written-back record keeps its id.
        address = "" if record.title or record.doi else record.arxiv_id or "".join(record.urls[:1])
        address = address or ("" if record.title or record.doi else record.pmid or record.pmcid or "")
        content = [squash(record.title), *surnames, record.doi or "", address]
    return hashlib.sha256("\n".join(content).encode(errors="replace")).hexdigest()[:10]
