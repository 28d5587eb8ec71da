"""HTML files. Markdown is read through this too."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from workbench.files import read_text
from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import (
    END_OF_ENTRY,
    LONGEST_HEADING,
    Block,
    code,
    declared_title,
    fenced,
    terms_in,
)
from workbench.formats.documents.grid import Cell, table
from workbench.formats.documents.html import structure
from workbench.formats.documents.html.paragraph import Paragraph, Targets, listing_in
from workbench.formats.documents.html.tree import BLOCKS, HEADINGS, Element, Text, Tree
from workbench.formats.documents.links import Links
from workbench.formats.documents.passages import passages
from workbench.formats.file import File
from workbench.text.markup import plain
from workbench.text.words import key_of

_CAPTION = re.compile(r"Tab(?:le|elle|leau|la|\.) [A-Z]?[\d.-]*\d[.:]? [^a-z]")
_PAGER = re.compile(r"(Next|Previous|Up): [^\n]{1,400}(, Up: |\[Contents\])")
_ADMONITION = re.compile(r"(Note|Tip|Important|Warning|Caution):?", re.IGNORECASE)
_TITLE_PARTS = re.compile(r" [-|–—·•:»]+ |: ")
_LONGEST_LABEL = 80


def read_html(file: File) -> Batch:
    text, tally = read_text(file.path, is_markup=True), Tally()
    tree = Tree(file, text, tally)
    title = declared_title(tree.title)
    blocks = _with_top_heading(html_blocks(tree, Links(file).to_address), title)
    if text.rfind("<!--") > text.rfind("-->"):
        tally.remark("A comment is never closed, which may hide the rest of the page.")
    return Batch(nodes=passages(file, blocks, title), notes=tally.notes())


def html_blocks(tree: Tree, targets_of: Targets) -> list[Block]:
    writer = _Writer(targets_of)
    writer.write(tree.root)
    writer.write_opening()
    return writer.blocks


def _with_top_heading(blocks: list[Block], title: str | None) -> list[Block]:
    """The heading that names the page stands above the others, whatever its tag."""
    first, *others = [block for block in blocks if block.level] or [END_OF_ENTRY]
    if title:
        names_page = key_of(first.heading) in map(key_of, (title, *_TITLE_PARTS.split(title)))
    else:
        opens_page = first is next((block for block in blocks if block.text), None)
        names_page = opens_page and all(other.level > first.level for other in others)
    if not first.level or not names_page:
        return blocks
    again = others[0] if others and others[0].heading == first.heading else None
    blocks = [Block("", b.place, references=b.references) if b is again else b for b in blocks]
    return [replace(b, level=1 if b is first else b.level + 1) if b.level else b for b in blocks]


class _Writer:
    """Walks the elements in order, and adds a block whenever a paragraph ends."""

    def __init__(self, targets_of: Targets) -> None:
        self.blocks: list[Block] = []
        self._targets_of, self._paragraph = targets_of, Paragraph(targets_of)
        # What the next block opens with: an item's number, and the title of a box or a field.
        self._marker = self._label = ""
        self._depth = 0
        self._is_in_box = self._is_in_cell = self._is_in_aside = False
        self._by_tag: dict[str, Callable[[Element], None]] = {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("ul", "ol"), self._list),
            "dl": self._definitions,
            "details": self._details,
            "pre": self._listing,
            "table": self._table,
        }

    def write(self, node: Element | Text) -> None:
        if isinstance(node, Text) or not (node.has_blocks or node.tag in BLOCKS):
            is_break = isinstance(node, Element) and node.tag == "br"
            if is_break and self._paragraph.ends_a_line():
                self._flush()
            else:
                self._paragraph.add(node)
            return
        self._flush()
        self._paragraph.note(node)
        start, was_in_box, was_in_aside = len(self.blocks), self._is_in_box, self._is_in_aside
        self._is_in_box |= structure.is_box(node)
        self._is_in_aside |= structure.is_aside(node)
        if was_in_box and structure.is_title(node) and node.size <= _LONGEST_LABEL:
            self._set_label(node)
        elif "summary-table" in node.classes and node.tag == "div":
            self._table(structure.as_table(node))
        else:
            self._by_tag.get(node.tag, self._contents)(node)
        self._flush()
        if self._is_in_box and not was_in_box:
            self.write_opening()
        if self._is_in_aside and not was_in_aside:
            kept = (b for b in self.blocks[start:] if b.role != "end")
            self.blocks[start:] = [b if b.level else replace(b, role="aside") for b in kept]
        self._is_in_box, self._is_in_aside = was_in_box, was_in_aside

    def _contents(self, element: Element) -> None:
        terms, is_in_entry = structure.definitions_among(element), False
        for child in element.children:
            # A listing or a list belongs to the definition above it.
            is_more = (
                child.text.isspace() if isinstance(child, Text) else child.tag in ("pre", "ul")
            )
            if is_in_entry and not is_more:
                self.blocks.append(END_OF_ENTRY)
                is_in_entry = False
            if isinstance(child, Element) and child in terms:
                self._flush()
                start = len(self.blocks)
                self.write(child)
                is_in_entry = self._open_entry(start, terms_in(terms[child]))
            else:
                self.write(child)
        self.blocks += [END_OF_ENTRY] * is_in_entry

    def _flush(self) -> None:
        if block := self._paragraph.take():
            if _ADMONITION.fullmatch(block.text) and not (self._depth or self._is_in_cell):
                self._label += f"{block.text.rstrip(':')}: "
                self._paragraph.refer(to for _, to in block.references)
            elif not (block.references and _PAGER.match(block.text)):
                text = f"{self._marker}{self._label}{block.text}"
                self.blocks.append(replace(block, text=text + ("\n" if self._depth else "\n\n")))
                self._marker = self._label = ""
        elif self.blocks and (ids := self._paragraph.take_block_ids()):
            last = next((i for i in range(len(self.blocks))[::-1] if self.blocks[i].text), 0)
            self.blocks[last] = self.blocks[last].declaring(ids)

    def write_opening(self) -> None:
        """A number or a label that no paragraph follows stands alone."""
        if (opening := (self._marker + self._label).rstrip()).strip("- "):
            self.blocks.append(Block(f"{opening}\n", self._paragraph.line))
        self._marker = self._label = ""

    def _end_with(self, ending: str) -> None:
        if self.blocks and (last := self.blocks[-1]).text:
            self.blocks[-1] = replace(last, text=last.text.rstrip("\n") + ending)

    def _open_entry(self, start: int, terms: list[str]) -> bool:
        """Make the block at `start` the head of an entry, if it can be."""
        head = self.blocks[start] if start < len(self.blocks) else END_OF_ENTRY
        if can_be_head := not head.level and not head.role:
            self.blocks[start] = head.as_entry(*terms)
        return can_be_head

    def _as_one(self, element: Element) -> Block:
        """All of it on one line, as a cell or a heading needs it."""
        outside = self.blocks, self._marker, self._label, self._is_in_cell
        self.blocks, self._marker, self._label, self._is_in_cell = [], "", "", True
        for child in element.children:
            self.write(child)
        self._flush()
        self.write_opening()
        found = [to for block in self.blocks for _, to in block.references]
        text = " ".join(word for block in self.blocks for word in block.text.split())
        lines = [at for block in self.blocks for at in (block.place, block.last) if at]
        self.blocks, self._marker, self._label, self._is_in_cell = outside
        lines = lines or [element.line]
        return Block(text, min(lines), max(lines)).declaring(found)

    def _set_label(self, element: Element) -> None:
        said = self._as_one(element)
        self._paragraph.refer(to for _, to in said.references)
        if said.text:
            self._label += said.text + (" " if said.text.endswith((*":.?!",)) else ": ")

    def _heading(self, element: Element) -> None:
        if self._is_in_box and element.tag != "h1":
            self._set_label(element)
        elif self._is_in_cell or element.size > 2 * LONGEST_HEADING:
            self._contents(element)
        elif (said := self._as_one(element)).text:
            text, self._marker = self._marker.lstrip("- ") + said.text, ""
            self.write_opening()
            heading = plain(text)
            block = replace(said, text=f"{text}\n\n")
            self.blocks.append(block.as_heading(HEADINGS[element.tag], heading))

    def _listing(self, element: Element) -> None:
        if not (text := listing_in(element)).strip():
            return
        if self._is_in_cell:
            self._paragraph.add(Text(code(text), element.line))
            return
        self.write_opening()
        text = fenced(text)
        counts_lines = text.count("\n") - 2 == element.last - element.line
        block = Block(text, element.line, element.last, counts_lines)
        links = (node for node in element.walk() if isinstance(node, Element) and node.tag == "a")
        self._paragraph.refer(to for a in links for to in self._targets_of(a.get("href")))
        self.blocks.append(block.declaring(self._paragraph.take_references()))

    def _list(self, element: Element) -> None:
        self.write_opening()
        markers, terms = structure.markers(element), structure.definitions_among(element)
        self._depth += 1
        for child in element.children:
            if isinstance(child, Text) or child.tag != "li":
                self.write(child)
                continue
            self._flush()
            start, self._marker = len(self.blocks), "  " * (self._depth - 1) + next(markers)
            self.write(child)
            self._marker = ""
            if child in terms and self._open_entry(start, terms_in(terms[child])):
                self.blocks.append(END_OF_ENTRY)
        self._flush()
        self._depth -= 1
        self._end_with("\n" if self._depth else "\n\n")

    def _definitions(self, element: Element) -> None:
        is_in_entry = False
        has_fields = not element.classes.isdisjoint(("field-list", "notes"))
        for are_heads, run in groupby(_parts_of_definitions(element), _is_head):
            if not are_heads:
                for node in run:
                    self.write(node)
                self._flush()
                self.blocks += [END_OF_ENTRY] * is_in_entry
                is_in_entry = False
                continue
            heads = [node for node in run if isinstance(node, Element)]
            text = heads[0].text().strip() if heads[0].size <= _LONGEST_LABEL else ""
            if has_fields or (text.endswith(":") and structure.is_label(text)):
                self.write_opening()
                for head in heads:
                    self._set_label(head)
            else:
                is_in_entry = self._heads(heads)
        self.blocks += [END_OF_ENTRY] * is_in_entry

    def _heads(self, heads: Iterable[Element]) -> bool:
        start, terms = len(self.blocks), []
        for head in heads:
            before = len(self.blocks)
            self.write(head)
            if len(self.blocks) > before:
                self._end_with("\n")
                text = self.blocks[before].text.strip().removeprefix("- ")
                terms += structure.terms_of(head, text)
        return self._open_entry(start, list(dict.fromkeys(terms)))

    def _details(self, element: Element) -> None:
        summary = [child for child in element.elements() if child.tag == "summary"][:1]
        is_entry = self._heads(summary)
        for child in element.children:
            if child not in summary:
                self.write(child)
        self._flush()
        self.blocks += [END_OF_ENTRY] * is_entry

    def _table(self, element: Element) -> None:
        strays: list[Element | Text] = []
        groups = list(structure.row_groups(element, strays))
        rows = [row for group in groups for row in group]
        captions = [node for node in strays if isinstance(node, Element) and node.tag == "caption"]
        is_box = self._is_in_box and structure.is_label(element.get("summary"))
        is_layout = is_box or self._is_in_aside or structure.lays_out_page(element, rows)
        for node in strays:
            if is_layout or node not in captions[:1]:
                self.write(node)
        self._flush()
        if is_layout:
            self._layout(rows)
            return
        structure.mark_bold_header(rows)
        caption = self._as_one(captions[0]) if captions else self._caption_above()
        self.write_opening()
        opening = Block("", element.line, references=caption.references)
        opening = opening.declaring(self._paragraph.take_references())
        cells = [
            [self._cell(cell, len(group) - number) for cell in row]
            for group in groups
            for number, row in enumerate(group)
        ]
        self.blocks += [opening, *table(cells, caption.text.strip())]

    def _caption_above(self) -> Block:
        last = self.blocks[-1] if self.blocks else END_OF_ENTRY
        is_plain = not last.level and not last.role and len(last.text) <= LONGEST_HEADING
        return self.blocks.pop() if is_plain and _CAPTION.match(last.text) else Block("", 0)

    def _cell(self, element: Element, rows_left: int) -> Cell:
        self._paragraph.note(element)
        said = self._as_one(element)
        rows = min(structure.number_in(element, "rowspan", 1) or rows_left, rows_left)
        columns = structure.number_in(element, "colspan", 1)
        said = said.declaring(self._paragraph.take_references())
        is_header = element.tag == "th"
        return Cell(
            said.text, said.place, max(rows, 1), max(columns, 1), is_header, said.references
        )

    def _layout(self, rows: list[list[Element]]) -> None:
        # Under a header, a column of cells with several paragraphs is a list of entries.
        has_entries = len(rows) > 1 and [cell.tag for cell in rows[0]] == ["th"]
        for row in rows:
            is_line = len(row) > 1 and not any(cell.has_blocks for cell in row)
            for number, cell in enumerate(cell for cell in row if cell.size or cell.has_blocks):
                start = len(self.blocks)
                if is_line:
                    self._paragraph.add(Text(" | " if number else "", cell.line))
                    self._paragraph.add(cell)
                elif cell.tag == "th" and self._is_in_box:
                    self._set_label(cell)
                elif cell.tag == "th" and cell.has_blocks and not cell.headings:
                    said = self._as_one(cell)
                    self.blocks.append(replace(said, text=f"{said.text}\n\n"))
                else:
                    self.write(cell)
                if has_entries and len(self.blocks) > start + 1 and not cell.headings:
                    terms = terms_in(self.blocks[start].text)
                    self.blocks += [END_OF_ENTRY] * self._open_entry(start, terms)
            self._flush()


def _parts_of_definitions(listing: Element) -> Iterator[Element | Text]:
    """A <div> may wrap a term with its definition, and a <dt> left open holds the next."""
    for child in listing.children:
        if isinstance(child, Text):
            yield from [child] if child.text.strip() else []
        elif child.tag == "div" and any(map(_is_head, child.children)):
            yield from _parts_of_definitions(child)
        elif child.tag == "dt" and child.children and _is_head(child.children[-1]):
            yield replace(child, children=child.children[:-1])
            yield from _parts_of_definitions(replace(child, children=child.children[-1:]))
        else:
            yield child


def _is_head(node: Element | Text) -> bool:
    return isinstance(node, Element) and node.tag == "dt"
