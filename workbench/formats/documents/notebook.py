"""Jupyter notebooks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import Block, declared_title
from workbench.formats.documents.html.reader import html_blocks
from workbench.formats.documents.html.tree import Tree
from workbench.formats.documents.markdown.reader import markdown_blocks
from workbench.formats.documents.passages import passages
from workbench.formats.file import File, read_json

_LONGEST_OUTPUT = 1000
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}+={0,2}(?:\\?n|\n)?)++")
_SHORTEST_BASE64 = 200
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|^[^\n]*\r(?!$)|[\0\b\r]", re.MULTILINE)
# What stands for a figure, a widget or an object without a text of its own.
_PLACEHOLDER = re.compile(r"\[?<[^\n]*>\]?")


def read_notebook(file: File) -> Batch:
    notebook = read_json(file.path)
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise InvalidInputError(
            f"{file.path} has no list of cells, so it is no notebook of format 4. Open it in "
            "Jupyter and save it again."
        )
    metadata, tally = notebook.get("metadata") or {}, Tally()
    language = str((metadata.get("language_info") or {}).get("name", ""))[:20]
    blocks: list[Block] = []
    for place, cell in enumerate(notebook["cells"], 1):
        source = _joined(cell.get("source")).replace("\r\n", "\n")
        if cell.get("cell_type") == "markdown":
            # Here, %% starts the name of a cell magic.
            found = markdown_blocks(file, source + "\n", tally, has_comments=False)
            blocks += _in_cell(found, place)
            continue
        output = _without_base64("\n".join(_outputs(cell)))
        if len(output) > _LONGEST_OUTPUT:
            output = output[:_LONGEST_OUTPUT].rsplit("\n", 1)[0] + "\n…"
            tally.add(f"Outputs cut to {_LONGEST_OUTPUT:,} characters")
        code = _fenced(_without_base64(source), language if cell.get("cell_type") == "code" else "")
        blocks += [Block(text, place) for text in (code, _fenced(output, "output")) if text]
        for page in _pages(cell):
            blocks += _in_cell(html_blocks(Tree(file, page, tally), lambda _: ()), place)
    title = declared_title(_joined(metadata.get("title")))
    return Batch(nodes=passages(file, blocks, title, "cell"), notes=tally.notes())


def _in_cell(blocks: list[Block], place: int) -> list[Block]:
    return [replace(block, place=place, last=place, counts_lines=False) for block in blocks]


def _joined(text: Any) -> str:
    """JSON may hold half of a surrogate pair, which cannot be stored."""
    whole = "".join(text) if isinstance(text, list) else str(text or "")
    return whole.encode(errors="replace").decode()


def _outputs(cell: dict[str, Any]) -> Iterator[str]:
    for output in cell.get("outputs") or ():
        data = output.get("data") or {}
        if output.get("output_type") == "error":
            text = _joined(f"{output.get('ename')}: {output.get('evalue')}")
        elif output.get("name") == "stderr" or any("widget" in k or "image/" in k for k in data):
            continue
        else:
            text = _joined(output.get("text") or data.get("text/markdown", data.get("text/plain")))
        text = _TERMINAL_CODE.sub("", text).rstrip()
        if text and not (data and _PLACEHOLDER.fullmatch(text)):
            yield text


def _pages(cell: dict[str, Any]) -> Iterator[str]:
    """The outputs that say nothing but in HTML, such as a styled table."""
    for output in cell.get("outputs") or ():
        data = output.get("data") or {}
        is_mute = _PLACEHOLDER.fullmatch(_joined(data.get("text/plain")).strip() or "<>")
        if is_mute and data.keys() - {"text/plain"} == {"text/html"}:
            yield _joined(data["text/html"])


def _without_base64(text: str) -> str:
    return _BASE64.sub(lambda run: "…" if len(run[0]) >= _SHORTEST_BASE64 else run[0], text)


def _fenced(text: str, language: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```\n\n" if text.strip() else ""
