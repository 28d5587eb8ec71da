"""The panel that previews and ingests files."""
