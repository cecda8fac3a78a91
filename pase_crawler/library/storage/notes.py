"""What the library's folder keeps outside SQLite, so that the library can be rebuilt: copies, and a note of each file.

A note has what cannot be extracted from the file again: where it is, how it was found, and what is claimed of it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pase_crawler.collection.folder import write_atomically
from pase_crawler.errors import InputError
from pase_crawler.library.claims import Provenance
from pase_crawler.library.model import Decision, Row
from pase_crawler.pdf.model import Format

COPIES_FOLDER = "library-files"
NOTES_FOLDER = "library-notes"
NOTE_FORMAT = 1
_COMPLETE = ".complete"
_DECISIONS = "decisions.json"
_NAMED_BY_HASH = re.compile(r"[0-9a-f]{64}\.\w+")


@dataclass(frozen=True)
class Note:
    """What a rebuild needs of one file. A note has no claims if the file's row was lost before it was noted."""

    sha256: str
    location: str
    added: str = ""
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def from_row(cls, file: Row) -> "Note":
        return cls(file["sha256"], file["location"], file["added"], Provenance(file["claims"], file["finds"]))

    @property
    def is_of_record(self) -> bool:
        return not self.location and bool(self.provenance.claims)


def path_of(folder: Path, sha256: str) -> Path:
    return folder / NOTES_FOLDER / f"{sha256}.json"


def write(folder: Path, note: Note) -> None:
    write_atomically(path_of(folder, note.sha256), json.dumps({"format": NOTE_FORMAT} | asdict(note)).encode())


def read(folder: Path, sha256: str) -> Note | None:
    """The file's note. None if there is none, and an empty one if it is damaged."""
    try:
        fields = _load(path_of(folder, sha256))
        return Note(sha256, fields["location"], fields["added"], Provenance(**fields["provenance"]))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        return Note(sha256, "")


def write_decisions(folder: Path, decisions: Iterable[Decision]) -> None:
    fields = {"format": NOTE_FORMAT, "decisions": list(map(asdict, decisions))}
    write_atomically(folder / NOTES_FOLDER / _DECISIONS, json.dumps(fields, indent=1).encode())


def read_decisions(folder: Path) -> list[Decision]:
    path = folder / NOTES_FOLDER / _DECISIONS
    try:
        return [Decision(**each) for each in _load(path)["decisions"]]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged; restore it, or delete it to go on without the decisions.") from None


def _load(path: Path) -> Any:
    fields = json.loads(path.read_bytes())
    if fields["format"] > NOTE_FORMAT:
        raise InputError(f"{path} was written by a newer PaSE; upgrade to read it.")
    return fields


def are_complete(folder: Path) -> bool:
    """Whether every file has a note. The first release wrote none."""
    return (folder / NOTES_FOLDER / _COMPLETE).exists()


def complete(folder: Path, notes: Iterable[Note]) -> None:
    for note in notes:
        if not path_of(folder, note.sha256).exists():
            write(folder, note)
    write_atomically(folder / NOTES_FOLDER / _COMPLETE, b"")


def copies(folder: Path) -> Iterator[Path]:
    return _named_by_hash(folder / COPIES_FOLDER)


def was_held(folder: Path, sha256: str) -> bool:
    possible_copies = (folder / COPIES_FOLDER / f"{sha256}.{form}" for form in Format)
    return any(path.exists() for path in (path_of(folder, sha256), *possible_copies))


def hashes_once_held(folder: Path) -> Iterator[str]:
    """The hashes of the files that have a note or a copy. One with both comes twice."""
    return (path.stem for name in (NOTES_FOLDER, COPIES_FOLDER) for path in _named_by_hash(folder / name))


def _named_by_hash(folder: Path) -> Iterator[Path]:
    return (path for path in folder.glob("*") if _NAMED_BY_HASH.fullmatch(path.name))
