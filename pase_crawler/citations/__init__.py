"""Citations, and the readers of citation files."""
