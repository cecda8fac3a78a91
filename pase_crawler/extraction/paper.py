"""What an extractor is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.options import Options
from pase_crawler.pdf.model import Document
from pase_crawler.pdf.reader import OpenPdf

_T = TypeVar("_T")


@dataclass
class Paper:
    path: Path
    document: Document
    """Every page's lines, as they were drawn."""
    pdf: OpenPdf
    options: Options = field(default_factory=Options)
    fields: dict[str, Any] = field(default_factory=dict)
    """What the extractors before this one gave."""
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, work: Callable[["Paper"], _T]) -> _T:
        """The result of work that several extractors need."""
        if work not in self._shared:
            self._shared[work] = work(self)
        return cast(_T, self._shared[work])

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.document, self.pdf)

    @property
    def text(self) -> str:
        """The paragraphs in reading order, one on each line."""
        return "\n".join(paragraph.text for paragraph in self.layout.paragraphs)
