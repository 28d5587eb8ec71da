"""HTML files."""

import re

from workbench.ingest.batch import Batch
from workbench.ingest.documents.blocks import passages
from workbench.ingest.documents.html_blocks import html_blocks
from workbench.ingest.documents.links import Links
from workbench.ingest.documents.titles import declared_title
from workbench.ingest.file import File
from workbench.ingest.textfile import decoded, read_bytes

_CHARSET = re.compile(
    rb"""<(?:meta\b[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*["']?\s*([\w-]+)""", re.IGNORECASE
)
_HEAD_BYTES = 8192


def read_html(file: File) -> Batch:
    data = read_bytes(file.path)
    declared = _CHARSET.search(data, 0, _HEAD_BYTES)
    text = decoded(file.path, data, declared[1].decode() if declared else None)
    page = html_blocks(file, text, Links(file))
    batch = Batch(nodes=passages(file, page.blocks, declared_title(page.title)))
    if text.rfind("<!--") > text.rfind("-->"):
        batch.notes.append("A comment is never closed, which may hide the rest of the page.")
    return batch
