"""What recall reads: structures derived from the store and kept in step with its change log."""
