"""Extract a paper's kind, header, references, tables, figures and algorithms."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Options", "Paper", "extract"]
_MODULES = {"Options": "options", "Paper": "paper", "extract": "batch"}

if TYPE_CHECKING:
    from pase_crawler.extraction.batch import extract
    from pase_crawler.extraction.options import Options
    from pase_crawler.extraction.paper import Paper
else:

    def __getattr__(name: str) -> object:
        """The crawl imports the classifier of kinds from this package, and should not load PDFium with it."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
