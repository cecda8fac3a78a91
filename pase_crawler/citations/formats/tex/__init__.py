"""BibTeX, and the bibliographies that LaTeX typesets."""
