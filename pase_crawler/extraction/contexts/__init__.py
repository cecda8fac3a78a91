"""Give each reference the sentences that cite it.

Only the references' fields are used, so they may come from another extractor.
"""

from typing import Any

from pase_crawler.extraction.contexts.by_label import LabelIndex
from pase_crawler.extraction.contexts.by_name import NameIndex
from pase_crawler.extraction.contexts.passages import passages
from pase_crawler.extraction.paper import Paper

NEEDS = ("references",)


def extract(paper: Paper) -> dict[str, Any]:
    references = paper.fields.get("references") or []
    pages_by_sentence: list[dict[str, int]] = [{} for _ in references]
    if references:
        labels, names = LabelIndex(references, paper), NameIndex(references)
        for passage in passages(paper, references, labels.as_bracketed):
            for place, cited in sorted([*labels.citations(passage), *names.citations(passage.text)]):
                pages_by_sentence[cited].setdefault(passage.sentence_at(place), passage.page_at(place) + 1)
    return {
        "references": [
            reference | {"contexts": [{"text": text, "page": page} for text, page in found.items()]}
            for reference, found in zip(references, pages_by_sentence, strict=True)
        ]
    }
