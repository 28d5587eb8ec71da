"""The reader for each kind of document."""

from workbench.ingest.documents.plain import read_markdown, read_plain

READERS = {".txt": read_plain, ".md": read_markdown, ".markdown": read_markdown}
