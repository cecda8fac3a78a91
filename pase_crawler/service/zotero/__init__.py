"""Find the PDFs that the items of a Zotero library lack, and attach them through Zotero's web API."""
