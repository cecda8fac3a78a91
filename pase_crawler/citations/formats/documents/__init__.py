"""Word, OpenDocument and RTF documents, and the reference list in a manuscript."""
