"""reStructuredText, as Sphinx shows it."""
