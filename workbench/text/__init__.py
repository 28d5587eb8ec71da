"""Words, names, sentences and vectors."""
