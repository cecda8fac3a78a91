"""Chemical formulae and names in text."""
