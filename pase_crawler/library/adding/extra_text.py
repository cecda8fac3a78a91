"""An extractor for the library: text that the other extractors leave out, and that searches and corrections need."""

import re
from typing import Any

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.statements import stated_licence
from pase_crawler.pdf.model import Box

NEEDS = ("sections", "tables", "figures", "algorithms")
_LABELS = {"tables": r"Tab(?:le|\.)", "figures": r"Fig(?:ure|\.)", "algorithms": r"Alg(?:orithm|\.)"}
_SENTENCE_END = re.compile(r"(?<=[a-z)\]\d][.?!])\s+(?=[A-Z][a-z ])|\n")
_MOST_MENTIONS = 3
_FIRST_PAGE_CHARACTERS = 1500


def extract(paper: Paper) -> dict[str, Any]:
    """The pages' texts, the top of the first, and each float's `text`: what is in it, and sentences that name it."""
    sentences = _SENTENCE_END.split(paper.fields["body"] or "")
    found = {name: paper.fields[name] for name in _LABELS}
    for name, items in found.items():
        referring = [sentence for sentence in sentences if re.search(_LABELS[name], sentence, re.IGNORECASE)]
        for item in items:
            label = re.compile(rf"{_LABELS[name]} ?{re.escape(item['number'] or '')}(?!\.?\d|[IVX])", re.IGNORECASE)
            mentions = list(filter(label.search, referring))[:_MOST_MENTIONS] if item["number"] else []
            item["text"] = "\n".join([*_inside(paper, item), *mentions])
    first_page = paper.layout.join(paper.layout.pages[0].lines)[:_FIRST_PAGE_CHARACTERS]
    licence = stated_licence(paper.layout.join(paper.layout.pages[0].lines))
    return found | {"first_page": first_page, "page_texts": _page_texts(paper.layout), "licence": licence}


def _page_texts(layout: Layout) -> list[str]:
    """A line for each paragraph, and then what is printed sideways."""
    pages = [list[str]() for _ in layout.pages]
    for paragraph in layout.paragraphs:
        pages[paragraph.page].append(paragraph.text)
    turned = ([line.text for line in page.lines if line.turned] for page in layout.pages)
    return ["\n".join([*upright, *sideways]) for upright, sideways in zip(pages, turned, strict=True)]


def _inside(paper: Paper, item: dict[str, Any]) -> list[str]:
    if item.get("cells") or not item["box"]:
        return [" · ".join(filter(None, row)) for row in item.get("cells") or ()]
    return [text for place in (item, *item.get("continued", ())) for text in _lines_at(paper, place)]


def _lines_at(paper: Paper, place: dict[str, Any]) -> list[str]:
    box, lines = Box(*place["box"]).padded(3), paper.layout.pages[place["page"] - 1].lines
    return [line.text for line in lines if (part := line.box.within(box)) and part.area > line.box.area / 2]
