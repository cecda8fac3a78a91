"""The SQLite file: its schema, and the SQL that writes and reads it."""
