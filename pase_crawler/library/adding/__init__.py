"""What happens to a new document: its work is found, its references are linked, and its authors get persons."""
