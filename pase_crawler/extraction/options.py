"""How documents are extracted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pase_crawler.pdf.workers import MEMORY_LIMIT_MB


@dataclass(frozen=True, kw_only=True)
class Options:
    only: Sequence[str] = ()
    """The extractors to run, with those that they need. By default, all."""
    use: Mapping[str, str] = field(default_factory=dict)
    """Modules by import path, each in place of the extractor of that name, or beside the others."""
    csv_dir: Path | None = None
    png_dir: Path | None = None
    grobid_url: str | None = None
    """By default, the setting `PASE_GROBID_URL`."""
    workers: int | None = None
    """By default, one for each processor."""
    timeout: float = 120
    """Seconds for each document."""
    memory_mb: int = MEMORY_LIMIT_MB
