"""The library's schema, and all the SQL that writes and reads it, for SQLite and PostgreSQL."""
