"""What `PASE_DIR` remembers: citations, their lists, every attempt to find them, and the files."""
