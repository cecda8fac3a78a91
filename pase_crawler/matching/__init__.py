"""Finding a citation on a page, choosing its link and judging the file."""
