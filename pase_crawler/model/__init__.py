"""The values that every other package speaks in: citations, names, leads, causes and results."""
