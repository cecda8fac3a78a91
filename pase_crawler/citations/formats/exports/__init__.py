"""The text exports that are laid out for people to read: those of PubMed and Scopus."""
