"""The live graph of a recall or a memory, and its export to files."""
