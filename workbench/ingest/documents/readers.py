"""The reader for each kind of document."""

from workbench.ingest.documents.note import read_markdown
from workbench.ingest.documents.notebook import read_notebook
from workbench.ingest.documents.pdf import read_pdf
from workbench.ingest.documents.plain import read_plain
from workbench.ingest.documents.restructured import read_restructured
from workbench.ingest.documents.web_page import read_html
from workbench.ingest.documents.word import read_docx

READERS = {
    **dict.fromkeys((".txt", ".text"), read_plain),
    ".rst": read_restructured,
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".ipynb": read_notebook,
}
