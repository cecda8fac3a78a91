"""The parser of reference strings, which both the citation files and the extractors need."""
