"""The formats that start each field with a tag: RIS, PubMed, EndNote and Web of Science."""
