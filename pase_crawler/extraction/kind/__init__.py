"""The kind of a document: a paper, or one of the things that are found beside papers."""

from typing import TYPE_CHECKING

from pase_crawler.extraction.kind.model import SCHOLARLY, Classification, Kind, classify

if TYPE_CHECKING:
    from pase_crawler.extraction.paper import Paper

__all__ = ["SCHOLARLY", "Classification", "Kind", "classify", "extract", "kind_of"]


def kind_of(paper: "Paper") -> Classification:
    return classify(paper.document)


def extract(paper: "Paper") -> dict[str, object]:
    found = paper.once(kind_of)
    return {"kind": found.kind.value, "kind_confidence": round(found.confidence, 3)}
