"""Made-up documents of the sorts that the real data lacks: office papers, upright slides, terse CVs and others."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from textwrap import wrap
from tomllib import loads
from typing import Any

from pase_crawler.extraction.kind import Kind
from pase_crawler.pdf.model import Document, Line, PdfPage
from training.kind_data import Example

_RECIPES = loads(Path(__file__).with_name("kind_samples.toml").read_text("utf-8"))
_COPIES = 12
_MARGIN = 60
# In type sizes.
_LETTER_WIDTH = 0.48
_PAGE_SIZES = ((612, 792), (595, 842))


def made_examples() -> Iterator[Example]:
    for genre, recipe in _RECIPES["genres"].items():
        for copy in range(_COPIES):
            name = f"{genre} {copy}"
            yield Example(_document(recipe, Random(name)), Kind(recipe["kind"]), "made", genre, name)


def _document(recipe: dict[str, Any], random: Random) -> Document:
    """A few pages stand for a longer document, as they do in the crawl."""
    page_count, type_size = random.choice(recipe["pages"]), random.choice(recipe.get("type_sizes", (10, 11, 12)))
    page_size, body = random.choice(recipe.get("page_sizes", _PAGE_SIZES)), recipe["body"]
    head = [part for place, part in enumerate(recipe["head"]) if place < 2 or random.random() < 0.7]
    pages = []
    for number in range(min(page_count, 3)):
        parts = [*([] if number else head), *random.choices(body, k=random.randint(len(body), 3 * len(body)))]
        pages.append(_page("\n".join(_fill(part, random) for part in parts), page_size, type_size, random))
    return Document(tuple(pages), page_count)


def _fill(part: str, random: Random) -> str:
    def choose(slot: re.Match[str]) -> str:
        if slot[1] == "n":
            return str(random.randint(1, 12))
        if slot[1] == "year":
            return str(random.randint(1995, 2025))
        return _fill(random.choice(_RECIPES["slots"].get(slot[1], slot[1]).split("|")).strip(), random)

    return re.sub(r"\{([^{}]*)\}", choose, part)


def _page(text: str, page_size: tuple[int, int], type_size: float, random: Random) -> PdfPage:
    (width, height), lines = page_size, []
    scales, is_bold = {"#": random.uniform(1.2, 2), "##": random.uniform(1, 1.3)}, random.random() < 0.7
    tops = count(_MARGIN, 1.5 * type_size)
    for paragraph in text.split("\n"):
        mark = paragraph.partition(" ")[0]
        size = round(type_size * scales.get(mark, 1), 1)
        for row in wrap(paragraph.lstrip("# "), int((width - 2 * _MARGIN) / (_LETTER_WIDTH * size))):
            if (top := next(tops)) < height - _MARGIN:
                right = _MARGIN + _LETTER_WIDTH * size * len(row)
                lines.append(Line(row, size, is_bold and mark in scales, _MARGIN, top, right, top + size))
    return PdfPage(width, height, tuple(lines))
