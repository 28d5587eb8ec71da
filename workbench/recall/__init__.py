"""The stages of a recall, and its trace."""
