"""Read a citation file into records that each have an id of their own."""

import hashlib
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pase_crawler.citations.model import BadRecord, Citation, Links
from pase_crawler.citations.tagged import read_tagged
from pase_crawler.decoding import decode
from pase_crawler.errors import InputError
from pase_crawler.similarity import squash

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
# Read a line at a time, these would give a search for every line of markup.
_OTHER_FORMATS = {
    "BibTeX": r"^\s*@[A-Za-z]+\s*\{",
    "RIS": r"^TY {1,2}- ",
    "PubMed": r"^PMID- ",
    "EndNote": r"^%0 ",
    "Web of Science": r"^PT [JBSC]\s*$",
    "JSON": r'\A\s*(?:\[\s*)?\{\s*"',
    "XML or HTML": r"\A\s*<(?:\?xml|!(?i:doctype)|html|xml)",
    "a table": r'(?i:\A(?:[^\n]*[,;\t])?"?title"?[,;\t]|\A[^\n]*[,;\t]"?title"?\r?$)',
}


@dataclass(frozen=True)
class Bibliography:
    """`records` have unique ids and are in the file's order. `format` is a name for people."""

    records: list[Citation | BadRecord]
    format: str

    def with_links(self, links: Mapping[str, Links]) -> tuple[bytes, str]:
        """A copy of the file with the links of each record id, and its extension."""
        lines = []
        for record in self.records:
            found = links.get(record.id, Links("", None, None))
            fields = {"TY": "GEN", "ID": record.id, "TI": record.title, "UR": found.url, "L1": found.file}
            lines += [f"{tag}  - {value}" for tag, value in fields.items() if value] + ["ER  - ", ""]
        return "\n".join(lines).encode(), "ris"


def read_input(path: Path, what: str = "citations file") -> bytes:
    """The bytes of a user's file, or of standard input for "-". `what` names the file in errors."""
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.expanduser().read_bytes()
    except FileNotFoundError:
        raise InputError(f"The {what} {path} does not exist.") from None
    except OSError as error:
        raise InputError(f"The {what} {path} cannot be read: {error.strerror}.") from None


def read_text(path: Path, what: str) -> str:
    """The text of a user's file, in any common encoding. `what` names the file in errors."""
    return _text(read_input(path, what), f"The {what} {path}")


def _text(data: bytes, subject: str) -> str:
    text = unicodedata.normalize("NFC", _COLOUR_CODE.sub("", decode(data))).rstrip("\x1a")
    if data.startswith(b"%PDF-") or re.search(r"[\x00-\x08]", text):
        raise InputError(f"{subject} is not a text file.")
    return text


def read_citations(path: Path) -> list[Citation | BadRecord]:
    return parse_bibliography(read_input(path), str(path)).records


def parse_bibliography(data: bytes, name: str) -> Bibliography:
    """The format is told by the content. `name` is only for messages."""
    text = _text(data, f"The citations file {name}")
    for format, pattern in _OTHER_FORMATS.items():
        if re.search(pattern, text[:20_000], re.MULTILINE):
            raise InputError(f"The citations file {name} looks like {format}, which PaSE does not read.")
    records = _with_unique_ids(list(read_tagged(text)))
    if not records:
        raise InputError(f"The citations file {name} is empty.")
    return Bibliography(records, "plain text")


def _with_unique_ids(records: list[Citation | BadRecord]) -> list[Citation | BadRecord]:
    keys = [record.id or _content_id(record) for record in records]
    return [replace(record, id=key) for record, key in zip(records, _numbered(keys), strict=True)]


def _numbered(keys: list[str]) -> Iterable[str]:
    """Add -2, -3 to a repeated key, passing over the keys that other records have."""
    taken, last_suffix = set(keys), dict[str, int]()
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
        content = [squash(record.title), *surnames, record.doi or "", record.arxiv_id or "", *record.urls]
    return hashlib.sha256("\n".join(content).encode()).hexdigest()[:10]
