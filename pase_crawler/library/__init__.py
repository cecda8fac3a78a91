"""The library of papers: storage and search, and apart from them, de-duplication and author disambiguation."""
