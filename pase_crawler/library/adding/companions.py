"""Keep a paper's slides, poster and supplements in the library, and index their text."""

import hashlib
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pase_crawler.library.model import Row
from pase_crawler.library.place import Place
from pase_crawler.library.storage import documents
from pase_crawler.library.storage.database import Database, transaction
from pase_crawler.library.text import PAGE_BREAK, for_index, storable
from pase_crawler.pdf.companion_files import companion_text
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.pdf.workers import WorkerPool

FOLDER = "library-companions"


def as_found(companion: Mapping[str, Any]) -> dict[str, Any]:
    """What a document's find says of a result's companion. One that the crawl kept has a `file` in the library."""
    link = {"kind": companion["kind"], "url": companion["url"]}
    if not (companion.get("path") and companion.get("sha256")):
        return link
    file = f"{FOLDER}/{companion['sha256']}{PurePosixPath(companion['path']).suffix}"
    return link | {"file": file, "sha256": companion["sha256"], "status": companion["status"]}


def lacking(database: Database, file: Row) -> list[dict[str, Any]]:
    """The kept companions of a stored file that are not among its parts yet."""
    kept = {each["sha256"]: each for find in file["finds"] for each in find["companions"] if each.get("file")}
    held = {row["fields"]["sha256"] for row in documents.companions_of(database, [file["document"]])} if kept else ()
    return [each for sha256, each in kept.items() if sha256 not in held]


def keep(place: Place, companion: Mapping[str, Any], address: str | None, pool: WorkerPool) -> list[str]:
    """Copy it from the crawl's `address`, unless the library has it. Returns its pages, or raises `UnreadableError`."""
    own = place.files.address(companion["file"])
    for source in filter(None, (own, address)):
        data = b""
        with suppress(OSError):
            data = place.read(source)
        if hashlib.sha256(data).hexdigest() == companion["sha256"]:
            break
    else:
        raise UnreadableError("the file is gone or has changed")
    if source != own:
        place.files.write(companion["file"], data)
    with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
        (path := Path(scratch, "companion")).write_bytes(data)
        return companion_text(path, pool)


def add(database: Database, sha256: str, companion: Mapping[str, Any], pages: list[str]) -> None:
    """Add it as a part of the stored file with this hash, unless another program has just done so."""
    text = PAGE_BREAK.join(for_index(" ".join(storable(page).split())) for page in pages)
    with transaction(database):
        if (file := documents.stored_file(database, sha256)) and companion in lacking(database, file):
            fields = {name: value for name, value in companion.items() if name != "kind"}
            documents.add_part(database, file["document"], companion["kind"], fields, {"caption": "", "body": text})
