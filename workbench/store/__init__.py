"""SQLite, the record from which all else is derived."""
