"""Words, names and sentences, with no model."""
