"""Work out which files to ingest, and what the crawls know of each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.opening import saved_lines
from pase_crawler.errors import InputError
from pase_crawler.extraction.batch import find_files
from pase_crawler.library.adding.companions import as_found
from pase_crawler.library.claims import CITATION, HARVEST, REFERENCES, SOURCE, Provenance

FROM_REFERENCES = "pase-missing-"
"""How the id of a citation starts that was parsed from references, and so is not the user's word."""
_COPY_FIELDS = ("url", "date", "version", "licence", "trail", "evidence")
_ENTRY_FIELDS = ("venue", "year", "doi")


@dataclass(frozen=True)
class Offer:
    location: str
    """An absolute path, or an address in a remote store."""
    sha256: str | None = None
    """Of the file that `provenance` speaks of. The one at `location` may have been replaced since."""
    provenance: Provenance = field(default_factory=Provenance)
    companions: dict[str, str] = field(default_factory=dict)
    """Where the crawl kept the paper's slides and the like, by their hashes."""


def offers_of(line: Mapping[str, Any], folder: Folder) -> list[Offer]:
    """The saved files of a result or of a harvest's line. One that is not verified may be another paper."""
    # One that was fetched and turned down is not this paper's.
    beside = [each for each in line.get("companions") or () if each.get("status") != "not_found"]
    companions = {"companions": list(map(as_found, beside))} | ({"retracted": True} if line.get("retracted") else {})
    copies: list[dict[str, Any]]
    if "site" in line:
        steps = [{"url": line["page"], "via": line["block"] or ""}] if line["page"] else []
        trail = {"source": "harvest", "query": line["site"], "rank": None, "steps": steps}
        entry = {name: line[name] for name in _ENTRY_FIELDS if line.get(name)}
        copies, claims = [dict(line) | {"trail": trail}], {HARVEST: entry} if entry else {}
    else:
        copies, claims = line["copies"] if line["status"] == "found" else [], _claims(line)
    return [
        Offer(
            folder.location_of(copy["file"]),
            copy["sha256"],
            Provenance(claims, [{name: copy.get(name) for name in _COPY_FIELDS} | companions]),
            {each["sha256"]: folder.location_of(each["path"]) for each in beside if each.get("path")},
        )
        for copy in copies
        if copy["file"]
    ]


def _claims(result: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    origin = REFERENCES if result["id"].startswith(FROM_REFERENCES) else CITATION
    claims = {origin: result.get("cited") or {"title": result["title"]}}
    return claims | ({f"{SOURCE}:{record['source']}": record} if (record := result.get("record")) else {})


def saved_by_crawls(folder: Folder) -> list[Offer]:
    """One offer for each file of this run and the earlier ones, with all that they say of it."""
    offers: dict[str | None, Offer] = {}
    for offer in (offer for line in saved_lines(folder) for offer in offers_of(line, folder)):
        known = offers.get(offer.sha256, Offer(offer.location))
        location = offer.location if Path(offer.location).exists() else known.location
        provenance = known.provenance.joined_with(offer.provenance)
        offers[offer.sha256] = Offer(location, offer.sha256, provenance, known.companions | offer.companions)
    return list(offers.values())


def offers_for(paths: Iterable[Path], own: Folder) -> list[Offer]:
    """The offers for the named files and folders.

    A folder with results is read as a crawl's. For other files, the crawls in `own` may know how they were found.
    """
    known = {Path(offer.location).resolve(): offer for offer in saved_by_crawls(own)}
    offers = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if path.is_dir() and (crawl := Folder(path.absolute())).result_files():
            offers += saved_by_crawls(crawl)
        else:
            files = (file for file in find_files(path) if not _is_unverified(file) or _is_unverified(path))
            offers += [known.get(file.resolve()) or Offer(str(file.absolute())) for file in files]
    return offers


def _is_unverified(path: Path) -> bool:
    """Whether it is a crawl's folder of unverified files, or a file in it."""
    folder = (path if path.is_dir() else path.parent).resolve()
    return folder.parts[-2:] == ("papers", "unverified")
