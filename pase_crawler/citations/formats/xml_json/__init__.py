"""CSL-JSON, JSON Lines, EndNote XML and DBLP XML."""
