"""What the readers share: a file's text, and turning the fields of a record into a citation."""
