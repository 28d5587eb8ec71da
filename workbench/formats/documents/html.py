"""HTML files, without what surrounds a page's content."""

import re
from collections.abc import Mapping
from dataclasses import replace

from workbench.files import read_text
from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import Block, Reference, declared_title, row_of
from workbench.formats.documents.links import Links
from workbench.formats.documents.passages import passages
from workbench.formats.file import MAX_NESTING, File, too_deep

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_PARAGRAPHS = frozenset(
    """
    address article aside blockquote body caption center details div dl fieldset figcaption figure
    footer form header hr main ol p pre section summary table ul
    """.split()
).union(_HEADINGS)
_LINES = frozenset({"br", "dd", "dt", "li", "tr"})
_UNSEEN = frozenset("script style template noscript svg iframe nav button select title".split())
_AROUND_CONTENT = frozenset(
    """
    navigation banner contentinfo search navbar navheader navfooter nav-panel breadcrumb
    breadcrumbs sphinxsidebar headerlink skip-link skip-to-content toc mw-editsection
    """.split()
)
_CONTENT = ("main", "article", "blockquote", "section")
# Beyond this, a row of paragraphs is a page's layout.
_LONGEST_ROW = 500
_PAGER = re.compile(r"\s*(Next|Previous): [^\n]{1,200}, Up: ")
_PERMALINK = re.compile(r"\s*[#¶§🔗]\s*")


class _Page:
    """Takes the parser's events. A tree would lose what follows </html>, and late line numbers."""

    def __init__(self, file: File, links: Links, first_line: int) -> None:
        self.blocks: list[Block] = []
        self.title = ""
        self.line_fed = self._line = self._first = self._last = first_line
        self._file, self._links = file, links
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._parts: list[str] = []
        self._length = 0
        self._references: list[Reference] = []
        self._cells: list[str] | None = None
        self._marker = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._line = self.line_fed
        if len(self._open) > MAX_NESTING + 1:
            raise too_deep(self._file.path)
        # A <main> ends a menu that was never closed.
        if tag == "main" or (self._hidden_from is None and self._is_hidden(tag, attributes)):
            self._hidden_from = None if tag == "main" else len(self._open)
        if self._hidden_from is None:
            self._begin(tag, attributes)
        self._open.append(tag)

    def end(self, tag: str) -> None:
        self._line = self.line_fed
        if self._hidden_from is None:
            self._finish(tag)
        del self._open[-1:]
        if self._hidden_from == len(self._open):
            self._hidden_from = None

    def data(self, text: str) -> None:
        first, self._line = self._line, min(self._line + text.count("\n"), self.line_fed)
        if self._hidden_from is not None:
            self.title += text if self._open[-1] == "title" and "svg" not in self._open else ""
            return
        if self._open[-1:] == ["a"] and _PERMALINK.fullmatch(text):
            return
        if text.strip():
            if not self._length:
                self._first = first + text.count("\n", 0, len(text) - len(text.lstrip()))
            self._last = self._line - text.count("\n", len(text.rstrip()))
            self._length += len(" ".join(text.split()))
        self._parts.append(text)

    def comment(self, _text: str) -> None:
        self._line = self.line_fed

    def close(self) -> None:
        self._flush("\n\n")

    def _is_hidden(self, tag: str, attributes: Mapping[str, str]) -> bool:
        is_furniture = tag == "footer" or (tag in ("ul", "ol") and "header" in self._open)
        if tag in _UNSEEN or (is_furniture and not any(t in self._open for t in _CONTENT)):
            return True
        if not attributes or tag in ("html", "body", "article", *_HEADINGS):
            return False
        roles = " ".join(attributes.get(key, "") for key in ("role", "class", "summary")).lower()
        # A section's id often comes from its heading, which may well be "Search".
        is_menu = attributes.get("id") == "toc" or not _AROUND_CONTENT.isdisjoint(roles.split())
        is_styled_away = "display:none" in attributes.get("style", "").replace(" ", "")
        return is_menu or is_styled_away or "hidden" in attributes

    def _begin(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "a":
            found = self._links.to_address(attributes.get("href", "").strip())
            self._references += [(self._length, link) for link in found]
        elif tag in ("table", "pre", "tr", *_HEADINGS):
            # A row that holds one of these lays out the page, and is no row of data.
            self._flush("\n" if tag == "tr" else "\n\n")
            self._cells = [] if tag == "tr" else None
        else:
            self._part_at(tag)
            if tag == "li" and self._cells is None:
                self._marker = "  " * (self._open.count("li")) + "- "

    def _finish(self, tag: str) -> None:
        if tag in ("td", "th") and self._cells is not None:
            self._cells.append("".join(self._parts))
            self._parts = []
        elif tag == "tr":
            self._flush("\n")
            self._cells = None
        elif tag != "br":
            self._part_at(tag)
            self._marker = "" if tag == "li" else self._marker

    def _part_at(self, tag: str) -> None:
        if tag not in _PARAGRAPHS and tag not in _LINES and tag not in ("td", "th"):
            return
        if self._cells is not None and tag in ("p", "div") and self._length > _LONGEST_ROW:
            self._flush("\n\n")
            self._cells = None
        if tag != "pre" and "pre" in self._open:
            self._parts.append("\n" if tag == "br" else "")
        elif self._cells is not None or (tag not in _HEADINGS and self._level()):
            self._parts.append(" ")
        else:
            self._flush("\n" if tag in _LINES or "li" in self._open else "\n\n")

    def _level(self) -> int:
        return next((_HEADINGS[tag] for tag in self._open[-4:] if tag in _HEADINGS), 0)

    def _flush(self, ending: str) -> None:
        raw, self._parts = "".join(self._parts), []
        if self._length:
            if not (self._references and _PAGER.match(raw)):
                self.blocks.append(self._block(raw, ending))
            self._length, self._references, self._marker = 0, [], ""
        elif self.blocks and ending == "\n\n" and not self.blocks[-1].text.endswith(ending):
            self.blocks[-1] = replace(self.blocks[-1], text=self.blocks[-1].text + "\n")

    def _block(self, raw: str, ending: str) -> Block:
        if self._cells:
            text = row_of([*self._cells, raw] if raw.strip() else self._cells)
        elif "pre" in self._open:
            text = "```\n" + raw.strip("\n").rstrip() + "\n```\n\n"
        else:
            text = self._marker + " ".join(raw.split()) + ending
        end = len(text.rstrip()) - 1
        references = [(min(offset, end), link) for offset, link in self._references]
        block = Block(text, self._first, self._last, references=references)
        level = self._level()
        return block.as_heading(level, " ".join(raw.split())) if level else block


def html_blocks(file: File, text: str, links: Links, first_line: int = 1) -> _Page:
    from lxml import etree

    page = _Page(file, links, first_line)
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    # Fed line by line, the parser reports each tag while its line is known.
    for page.line_fed, line in enumerate(text.split("\n"), first_line):
        parser.feed(f"{line}\n".encode())
    parser.close()
    return page


def read_html(file: File) -> Batch:
    text = read_text(file.path, is_markup=True)
    page = html_blocks(file, text, Links(file))
    batch = Batch(nodes=passages(file, page.blocks, declared_title(page.title)))
    if text.rfind("<!--") > text.rfind("-->"):
        batch.notes.append("A comment is never closed, which may hide the rest of the page.")
    return batch
