"""The real documents that the classifier of kinds learns from, and the views in which it meets them."""

import csv
import hashlib
import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from pase_crawler.extraction.kind import Kind
from pase_crawler.matching.verdict import OPENING_PAGES
from pase_crawler.pdf.model import Document, UnreadableError
from pase_crawler.pdf.reader import read_document

_LABELS = Path(__file__).with_name("kind_labels.toml")
_USUAL_LENGTHS = {
    Kind.PAPER: (4, 6, 8, 8, 10, 10, 12, 12, 14, 16, 18, 20, 24, 28, 32, 40, 50, 70),
    Kind.THESIS: (45, 70, 100, 150, 220),
    Kind.SLIDES: (10, 20, 30, 60),
    Kind.POSTER: (2,),
}


class Example(NamedTuple):
    document: Document
    kind: Kind
    collection: str
    """`kinds`, `papers`, `web`, `made`, or `cited` for the files of the web that a citation must find."""
    source: str
    """The site or repository, whose documents resemble each other and so share a fold."""
    name: str


def read_examples(folder: Path) -> list[Example]:
    examples = [*_read_set(folder / "kinds"), *_read_set(folder / "papers"), *_read_web(folder / "web")]
    return [example for example in examples if any(page.has_text for page in example.document.pages)]


def views(example: Example) -> dict[str, Document]:
    """The file itself, what the crawl reads of it, and the file as if it had been cut to two pages."""
    document, length = example.document, example.document.page_count
    if length == 2 and example.collection in ("web", "cited"):
        # These were cut, so they are given a length. Without long papers, length alone would make a thesis.
        length = Random(example.name).choice(_USUAL_LENGTHS.get(example.kind, (3, 4, 6, 10, 20, 40)))
    return {
        "whole": document,
        "opening": Document(document.pages[:OPENING_PAGES], length),
        "cut": Document(document.pages[:2], min(document.page_count, 2)),
    }


def _read_set(folder: Path) -> Iterator[Example]:
    for row in map(json.loads, (folder / "truth.jsonl").read_bytes().splitlines()):
        document = read_document((folder / row["file"]).read_bytes())
        yield Example(document, Kind(row.get("kind", "paper")), folder.name, row["source"]["repo"], row["file"])


def _read_web(folder: Path) -> Iterator[Example]:
    labels = {
        digest: kind
        for kind, digests in tomllib.loads(_LABELS.read_text("utf-8")).items()
        for digest in digests.split()
    }
    sources = csv.reader((folder / "sources.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    repositories = {address: repository for repository, _, _, address, *_ in sources}
    cases = map(json.loads, (folder / "cases.jsonl").read_bytes().splitlines())
    cited = {unquote(address) for case in cases for address in case["gold"]}
    for site, name, data in _site_pdfs(folder / "sites"):
        kind = labels.get(hashlib.sha256(data).hexdigest()[:10], "paper")
        if kind != "unclear":
            with suppress(UnreadableError):
                collection = "cited" if site + name in cited else "web"
                yield Example(read_document(data), Kind(kind), collection, repositories[site], site + name)


def _site_pdfs(folder: Path) -> Iterator[tuple[str, str, bytes]]:
    for path in sorted(folder.glob("*.zip")):
        with ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if name.lower().endswith(".pdf"):
                    yield archive.comment.decode(), name, archive.read(name)
