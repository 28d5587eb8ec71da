"""The manual's pages and the notebooks' prose, read as GitHub reads them."""

import json
import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_NOT_RUN = re.compile(r"<!-- not run: \S.* -->")


@dataclass(frozen=True)
class Block:
    """Fenced code. `prints` is the `text` block right after it, if there is one."""

    page: Path
    line: int
    language: str
    source: str
    runs: bool
    prints: str | None

    def compiled(self):
        """Padded, so that a traceback gives the line in the page."""
        return compile("\n" * self.line + self.source, self.page, "exec")

    def commands(self):
        """The arguments of each `workbench` line."""
        lines = self.source.replace("\\\n", " ").splitlines()
        words = (shlex.split(line, comments=True) for line in lines)
        return [each[1:] for each in words if each[:1] == ["workbench"]]


def name_of(page):
    return page.name


def _tokens(page):
    text = page.read_text("utf-8")
    if page.suffix == ".ipynb":
        cells = (cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown")
        text = "\n\n".join("".join(cell["source"]) for cell in cells)
    return _MARKDOWN.parse(text)


def _inline(page, *types):
    return [part for token in _tokens(page) for part in token.children or () if part.type in types]


def blocks(page):
    tokens = _tokens(page)
    return [
        Block(
            page,
            token.map[0] + 1,
            token.info,
            token.content,
            runs=not (before and _NOT_RUN.match(before.content)),
            prints=after.content if after and after.info == "text" else None,
        )
        for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False)
        if token.type == "fence"
    ]


def code_spans(page):
    return [part.content for part in _inline(page, "code_inline")]


def rows(page, heading):
    """The body of the table with this column. A cell is given as the code spans in it."""
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text("utf-8"), re.MULTILINE):
        headings, _, *body = table.splitlines()
        if f"| {heading} |" in headings:
            return [[re.findall("`(.+?)`", cell) for cell in row.split("|")[1:-1]] for row in body]
    raise LookupError(f"{page.name} has no table with the column {heading}")


def links(page):
    parts = _inline(page, "link_open", "image")
    return [part.attrs.get("href", part.attrs.get("src")) for part in parts]


def anchors(page):
    """GitHub's, where a repeated heading gets a number. Jupyter's keep case and punctuation."""
    tokens, seen = _tokens(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children).replace(" ", "-")
            slug = re.sub(r"[^\w-]", "", text.lower())
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            if page.suffix == ".ipynb":
                yield text
