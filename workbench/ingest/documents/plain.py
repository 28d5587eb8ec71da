"""Text files."""

from workbench.ingest.batch import Batch
from workbench.ingest.documents.blocks import Block, passages
from workbench.ingest.file import File
from workbench.ingest.textfile import read_text


def read_plain(file: File) -> Batch:
    return Batch(nodes=passages(file, [Block(read_text(file.path), 1, counts_lines=True)], None))
