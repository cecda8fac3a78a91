"""What an extractor is given."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.options import Options
from pase_crawler.pdf.model import Document
from pase_crawler.pdf.reader import OpenPdf


@dataclass
class Paper:
    path: Path
    document: Document
    """Every page's lines, as they were drawn."""
    pdf: OpenPdf
    options: Options = field(default_factory=Options)
    fields: dict[str, Any] = field(default_factory=dict)
    """What the extractors before this one gave."""

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.document, self.pdf)

    @property
    def text(self) -> str:
        """The paragraphs in reading order, one on each line."""
        return "\n".join(paragraph.text for paragraph in self.layout.paragraphs)
