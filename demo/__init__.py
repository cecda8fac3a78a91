"""A small made-up site for `make demo`. The tests make their documents with the same functions."""
