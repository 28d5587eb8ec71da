"""Text and Markdown files."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from workbench.graph.records import Node
from workbench.ingest.batch import Batch
from workbench.ingest.chunking import Section
from workbench.ingest.documents.markdown import Markdown
from workbench.ingest.file import File
from workbench.ingest.textfile import read_text

_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
# A rule, a fence or the end of a comment that a cut left on its own.
_MARKUP_ONLY = re.compile(r"[-*_`~<>!\s]+")


def passages(file: File, text: str, sections: list[Section]) -> Iterator[Node]:
    """Chunks whose source is "file:first-last", in lines."""
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    whole = Node(id="", text=text, document=file.document, origin="document")
    for chunk in file.options.chunker.chunks(whole, sections):
        start, end = chunk.span or (0, 1)
        first, last = bisect_right(line_starts, start), bisect_right(line_starts, end - 1)
        lines = f"{first}" if first == last else f"{first}-{last}"
        yield replace(chunk, source=file.source(lines))


def read_plain(file: File) -> Batch:
    text = read_text(file.path)
    nodes = passages(file, text, [Section(file.path.stem, 0, len(text))])
    return Batch(nodes=list(nodes))


def read_markdown(file: File) -> Batch:
    text = read_text(file.path)
    markdown = Markdown(text)
    nodes = []
    for node in passages(file, text, markdown.sections(file.path.stem)):
        if _MARKUP_ONLY.fullmatch(node.text):
            continue
        links = {_link_from(file.path, address) for address in markdown.links_in(node.text)}
        nodes.append(replace(node, links=tuple(sorted(filter(None, links)))))
    return Batch(nodes=nodes)


def _link_from(path: Path, address: str) -> str | None:
    """A relative link as "document#heading"."""
    target, _, anchor = (unquote(part) for part in address.partition("#"))
    if _HAS_SCHEME.match(address) or "\0" in target or not (target or anchor):
        return None
    linked = path.parent / target if target else path
    if target and linked.suffix == "" and linked.name not in ("", ".."):
        linked = linked.with_suffix(".md")
    return f"{Path(os.path.realpath(linked)).as_posix()}#{anchor.replace('#', '')}"
