"""Extract a paper's kind, header, references, tables, figures and algorithms."""

from pase_crawler.extraction.batch import extract
from pase_crawler.extraction.options import Options
from pase_crawler.extraction.paper import Paper

__all__ = ["Options", "Paper", "extract"]
