"""The store as one SQLite file, or in RAM. All of our own SQL is in this folder."""
