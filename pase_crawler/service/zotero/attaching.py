"""Attach the files that were found to their items. A run may end after any request, and the next goes on from there."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from http import HTTPStatus
from pathlib import Path

from pase_crawler.collection.store import Collection
from pase_crawler.model.result import Result, Status
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import Format
from pase_crawler.service.zotero.api import Item, Library, ZoteroError
from pase_crawler.service.zotero.items import PDF, Selection, attachment_keys, has_pdf, is_unfinished

# These concern one item. After any other refusal, more tries would only leave more attachments without a file.
_OF_ONE_ITEM = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.PRECONDITION_FAILED)


class Action(StrEnum):
    ATTACHED = "attached"
    WOULD_ATTACH = "would_attach"
    SKIPPED = "skipped"
    MISSING = "missing"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """`id` is the item's key."""

    id: str
    title: str | None
    action: Action
    file: str | None
    detail: str | None


class _SkippedError(Exception):
    """Why an item is to be left as it is."""


class Attacher:
    def __init__(self, library: Library, collection: Collection, *, dry_run: bool) -> None:
        self._library, self._collection, self._dry_run = library, collection, dry_run
        self._obstacle, self._obstructed_from = "", math.inf
        """What keeps out the files of that many bytes or more."""

    def attach_all(self, selection: Selection, results: Mapping[str, Result]) -> Iterator[Outcome]:
        """Small files go first, so that the most fit into a quota. Those that were begun go before them."""
        waiting = []
        for result in map(self._collection.folder.with_locations, results.values()):
            if result["status"] != Status.FOUND:
                reason = result["reason"]
                # The line number refers to a generated file that the user has never seen.
                why = reason and reason["message"].replace(f" at line {reason.get('line')}", "")
                yield Outcome(result["id"], result["title"], Action.MISSING, None, why)
            else:
                file = Path(result["file"] or "")
                size = file.stat().st_size if file.is_file() else 0
                waiting.append((result["id"] not in selection.unfinished, size, result["id"], file, result))
        for _, size, key, file, result in sorted(waiting):
            action, detail = self._try(result, file, size)
            yield Outcome(key, result["title"], action, result["file"], detail)

    def _try(self, result: Result, file: Path, size: int) -> tuple[Action, str | None]:
        if size >= self._obstructed_from:
            return Action.FAILED, self._obstacle
        try:
            return self._attach(result, file), None
        except _SkippedError as error:
            return Action.SKIPPED, str(error)
        except OSError as error:
            return Action.FAILED, f"The file cannot be read: {error.strerror}."
        except ZoteroError as error:
            if error.status not in _OF_ONE_ITEM:
                is_full = error.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
                self._obstacle, self._obstructed_from = str(error), size if is_full else 0
            return Action.FAILED, str(error)

    def _attach(self, result: Result, file: Path) -> Action:
        parent, data = result["id"], file.read_bytes()
        if hashlib.sha256(data).hexdigest() != result["copies"][0]["sha256"]:
            raise _SkippedError("The file has changed since it was verified.")
        if detect_format(data) != Format.PDF:
            raise _SkippedError("The copy is PostScript or compressed, and Zotero could not show it.")
        # The search may have taken hours, so the item is read again.
        if not self._library.item(parent):
            raise _SkippedError("The item has been deleted.")
        if has_pdf(children := self._library.children(parent)):
            raise _SkippedError("The item has a PDF by now.")
        md5, note = hashlib.md5(data, usedforsecurity=False).hexdigest(), f"{self._library.address}/items/{parent}"
        if md5 in (self._collection.note(note), *(child.get("md5") for child in children)):
            raise _SkippedError("The item had this very file, and it was removed.")
        if self._dry_run:
            return Action.WOULD_ATTACH
        key = next((one["key"] for one in children if is_unfinished(one)), None) or self._create(result, file, children)
        try:
            self._library.upload(key, file)
        except ZoteroError as error:
            # The upload may have gone through, and only its reply have been lost.
            if error.status != HTTPStatus.PRECONDITION_FAILED or not (self._library.item(key) or {}).get("md5"):
                raise
        self._collection.put_note(note, md5)
        return Action.ATTACHED

    def _create(self, result: Result, file: Path, children: list[Item]) -> str:
        """The key of a new attachment, which has no file yet."""
        parent, taken = result["id"], {child["key"] for child in children}
        for key in (key for key in attachment_keys(parent) if key not in taken):
            try:
                self._library.create(_attachment(result, file) | {"key": key})
                return key
            except ZoteroError as error:
                if error.status != HTTPStatus.PRECONDITION_FAILED:
                    raise
            # Either it has just been made, or the user has moved an earlier one to another item.
            if (self._library.item(key) or {}).get("parentItem") == parent:
                return key
        raise ZoteroError("Zotero took no new attachment for the item.", HTTPStatus.PRECONDITION_FAILED)


def _attachment(result: Result, file: Path) -> Item:
    """Zotero shows no evidence, so the title says which version the copy is."""
    version = result["copies"][0]["version"]
    return {
        "itemType": "attachment",
        "parentItem": result["id"],
        "linkMode": "imported_url" if result["url"] else "imported_file",
        "title": f"PDF ({version} version)" if version else "PDF",
        "url": result["url"] or "",
        "contentType": PDF,
        "filename": file.name,
        "tags": [],
        "relations": {},
    }
