"""From files and records to nodes."""
