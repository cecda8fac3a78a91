"""A small made-up site for `make demo` and the walk-throughs. The tests make documents with the same functions."""
