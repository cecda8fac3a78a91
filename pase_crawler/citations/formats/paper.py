"""Read everything that a paper's PDF cites."""

from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pase_crawler.errors import InputError
from pase_crawler.extraction import Options, extract
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.names import Name
from pase_crawler.references.lists import as_record, id_of
from pase_crawler.references.parser import ParsedReference

_PASTE = "paste its references into a text file"
_FIXES = {
    "encrypted": "save a copy without the password",
    "damaged": f"download it again, or {_PASTE}",
    "no_text_layer": "try a copy that is not a scan",
}


def read_paper(data: bytes) -> list[Citation | BadRecord]:
    """A PDF has no lines, so a bad record's `line` is the reference's place in the list."""
    return as_records(_references(data))


def as_records(references: list[dict[str, Any]]) -> list[Citation | BadRecord]:
    """Make records of the references that the extractor gives."""
    return [as_record(_reference(found), id_of(found.get("label")), at) for at, found in enumerate(references, 1)]


def _references(data: bytes) -> list[dict[str, Any]]:
    with TemporaryDirectory(prefix="pase-") as folder:
        path = Path(folder, "paper.pdf")
        path.write_bytes(data)
        (result,) = extract(path, Options(only=["references"], workers=1))
    if error := result["error"]:
        raise InputError(f"The paper cannot be read: {error['message']}; {_FIXES.get(error['code'], _PASTE)}.")
    if "references" not in result:
        raise InputError(f"The paper's references cannot be read: {result['failed']['references']}; {_PASTE}.")
    if not result["references"]:
        raise InputError(f"No reference list was found in the paper; {_PASTE}.")
    return list(result["references"])


def _reference(found: dict[str, Any]) -> ParsedReference:
    values: dict[str, Any] = {"text": ""}
    values |= {field.name: found[field.name] for field in fields(ParsedReference) if found.get(field.name)}
    for role in ("authors", "editors"):
        values[role] = tuple(Name(name["given"] or "", name["family"]) for name in values.get(role, ()))
    return ParsedReference(**values)
