"""Word files: their paragraphs, lists, tables and definitions as blocks.

The XML is read directly, since no library gives numbers, symbols and equations as Word shows them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import (
    END_OF_ENTRY,
    Block,
    Reference,
    declared_title,
    fenced,
    terms_in,
)
from workbench.formats.documents.grid import Cell, table
from workbench.formats.documents.links import Links
from workbench.formats.documents.passages import passages
from workbench.formats.documents.word.styles import TITLE, Numbering, Style, Styles
from workbench.formats.documents.word.text import DELETED, UNREAD, Text, TextReader
from workbench.formats.file import File
from workbench.formats.office import (
    Element,
    Package,
    attribute,
    is_on,
    name_of,
    opened,
    value_of,
    whole,
)
from workbench.graph.records import Name

_NOT_CONTENT = frozenset({"del", "moveFrom", "Fallback", "sdtPr", "tblPr", "trPr", "tcPr"})
_LONGEST_TABLE_IN_A_CELL = 500
_OF_A_TABLE = re.compile(r"(tab[el]\w*|tab\.|таблица|表) ?[A-Z]?[.-]?\d", re.IGNORECASE)
_OF_A_FIGURE = re.compile(r"fig|abb|illustr|image|chart|listing|equation|рис|图|図", re.IGNORECASE)

_QUOTES = "\"“”„‘’' "
_DEFINES = re.compile(
    r"[\"”“’']? ?(shall )?(means?|ha(s|ve) the meaning|refers to|is defined as)\b"
)
_PARTS_TERM = re.compile(r"[\"”“’']? ?([:.–—]|- )")
_LABELS = frozenset(
    "a q answer question note notes nb tip hint warning caution important example step to from cc "
    "date subject re figure table".split()
)


def read_docx(file: File) -> Batch:
    tally = Tally()
    with opened(file.path, "body", "Word") as (package, document):
        items = _Document(package, Links(file), tally).items(document)
        properties = package.tree(package.parts_of("").get("core-properties", ""))
    title = declared_title(properties.findtext("{*}title"))
    return Batch(nodes=passages(file, _blocks(items), title, "paragraph"), notes=tally.notes())


# From XML to paragraphs and tables.


@dataclass
class _Item:
    """A paragraph, or a table if it has `rows`. `label` is its number or bullet."""

    place: int
    content: Text = field(default_factory=Text)
    style: Style = field(default_factory=Style)
    label: str = ""
    depth: int = 0
    rows: list[list[Cell]] = field(default_factory=list)
    is_attached: bool = False
    last: int = 0

    @property
    def text(self) -> str:
        return f"{self.label} {self.content.text}".strip() if self.label else self.content.text


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with one of these names, through content controls and the like."""
    for child in element:
        if (name := name_of(child)) in names:
            yield child
        elif name not in _NOT_CONTENT:
            yield from _within(child, *names)


class _Document:
    """Places count the paragraphs that hold text; a table's row is one."""

    def __init__(self, package: Package, links: Links, tally: Tally) -> None:
        parts = package.parts_of(package.main)
        self._styles = Styles(package.tree(parts.get("styles", "")))
        self._numbering = Numbering(package.tree(parts.get("numbering", "")), self._styles)
        self._tally, self._place = tally, 1
        self._main = TextReader(self._styles, package.relations(package.main), links, tally)
        self._notes: dict[tuple[str, str], tuple[Element, TextReader]] = {}
        for kind in ("footnote", "endnote"):
            part = parts.get(f"{kind}s", "")
            reader = TextReader(self._styles, package.relations(part), links, tally)
            for note in package.tree(part):
                self._notes[f"{kind}Reference", attribute(note, "id")] = note, reader

    def items(self, document: Element) -> list[_Item]:
        return list(self._items(document, self._main, counts=True))

    def _items(
        self, holder: Element, reader: TextReader, *, counts: bool = False
    ) -> Iterator[_Item]:
        anchors: list[Name] = []
        joined: list[Element] = []
        for element in _within(holder, "p", "tbl", "bookmarkStart", "altChunk"):
            name = name_of(element)
            if name == "bookmarkStart":
                anchors += reader.anchors(element)
            elif name == "altChunk":
                self._tally.add(UNREAD)
            elif name == "p" and _runs_on(element):
                joined.append(element)
            else:
                if name == "p":
                    found = self._paragraph([*joined, element], reader)
                    self._place += counts and any(item.text or item.rows for item in found)
                else:
                    found = self._table(element, reader, counts=counts)
                joined = []
                if found:
                    found[0].content.references[:0] = [(0, anchor) for anchor in anchors]
                    anchors = []
                yield from found

    def _paragraph(self, elements: list[Element], reader: TextReader) -> list[_Item]:
        """With its notes and text boxes after it."""
        properties = elements[-1].find("{*}pPr")
        style = self._styles.of_paragraph(properties)
        content = reader.read(elements, style)
        # A struck or empty paragraph keeps its number. One that is not on the page has none.
        is_gone = not content.text and _has_no_mark(properties, style)
        label, depth = ("", 0) if is_gone else self._numbering.next_label(style)
        if not content.text and not (style.level and label != "-"):
            label = ""
        is_kept = content.text or label or content.references or style.kind == "code"
        found = [_Item(self._place, content, style, label, depth)] if is_kept else []
        for element in content.attached:
            key = name_of(element), attribute(element, "id")
            is_note = reader is self._main and key in self._notes
            attached = self._items(*(self._notes.pop(key) if is_note else (element, reader)))
            found += [replace(item, is_attached=True) for item in attached]
        return found

    def _table(self, element: Element, reader: TextReader, *, counts: bool) -> list[_Item]:
        rows: list[list[_Box]] = []
        above: dict[int, _Box] = {}
        for row in _within(element, "tr"):
            properties = row.find("{*}trPr")
            if properties is not None and properties.find("{*}del") is not None:
                self._tally.add(DELETED)
                continue
            boxes, above = self._row(row, above, reader)
            rows.append(boxes)
            self._place += counts and any(item.text or item.rows for b in boxes for item in b.items)
        boxes = [box for row in rows for box in row]
        if _is_layout(rows):
            return [item for box in boxes for item in box.items]
        _mark_header(rows)
        after: list[_Item] = []
        cells = [[_cell(box, after) for box in row] for row in rows]
        caption = Text(value_of(element.find("{*}tblPr"), "tblCaption"))
        return [_Item(boxes[0].place, caption, rows=cells), *after]

    def _row(
        self, row: Element, above: dict[int, "_Box"], reader: TextReader
    ) -> tuple[list["_Box"], dict[int, "_Box"]]:
        """The cells that start in this row, and all of its cells by their column."""
        properties = row.find("{*}trPr")
        is_header = properties is not None and is_on(properties.find("{*}tblHeader"))
        column = max(whole(value_of(properties, "gridBefore")), 0)
        boxes = [_Box(self._place, [], column)] if column else []
        starts: dict[int, _Box] = {}
        for cell in _within(row, "tc"):
            settings = cell.find("{*}tcPr")
            columns = max(whole(value_of(settings, "gridSpan")), 1)
            if _continues(settings, "vMerge") and column in above:
                starts[column] = above[column]
                above[column].rows += 1
            elif _continues(settings, "hMerge") and boxes:
                boxes[-1].columns += columns
            else:
                items = list(self._items(cell, reader))
                starts[column] = _Box(self._place, items, columns, is_header=is_header)
                boxes.append(starts[column])
            column += columns
        return boxes, starts


def _runs_on(paragraph: Element) -> bool:
    """Whether it is a drop cap or its end was deleted, so that it opens the next paragraph."""
    properties = paragraph.find("{*}pPr")
    if properties is None:
        return False
    is_initial = attribute(properties.find("{*}framePr"), "dropCap") in ("drop", "margin")
    if not is_initial and properties.find("{*}rPr/{*}del") is None:
        return False
    following = paragraph.getnext()
    return following is not None and name_of(following) == "p"


def _has_no_mark(properties: Element | None, style: Style) -> bool:
    marks = () if properties is None else properties.iterfind("{*}rPr/*")
    is_gone = any(name_of(m) in ("del", "moveFrom", "vanish") and is_on(m) for m in marks)
    return is_gone or bool(style.look.get("vanish"))


# Tables.


@dataclass
class _Box:
    """A table's cell while it is read."""

    place: int
    items: list[_Item]
    columns: int
    rows: int = 1
    is_header: bool = False


def _continues(settings: Element | None, merge: str) -> bool:
    mark = None if settings is None else settings.find(f"{{*}}{merge}")
    return mark is not None and attribute(mark) != "restart"


def _is_layout(rows: list[list[_Box]]) -> bool:
    """Whether it only frames text or sets it side by side."""
    if all(len(row) < 2 for row in rows):
        return True
    cells = [[i for i in box.items if not i.is_attached] for row in rows for box in row]
    if len(rows) == 1:
        return any(len(items) > 1 or any(i.rows or i.style.level for i in items) for items in cells)
    has_sections = any(
        i.style.level and not items[-1].style.level for items in cells for i in items
    )
    return has_sections and not any(box.is_header for box in rows[0])


def _mark_header(rows: list[list[_Box]]) -> None:
    """Few authors mark a header row; most make it bold. Merged cells may give it further rows."""
    is_marked = any(box.is_header for box in rows[0])
    reach = 1
    for number, row in enumerate(rows[:-1]):
        texts = [item.content for box in row for item in box.items if item.text]
        is_bold = all(t.bold == " ".join(t.text.split()) and t.text[-1:] != ":" for t in texts)
        is_covered = number < reach and (number or is_marked)
        is_under_group = not number or any(box.columns > 1 for box in rows[number - 1])
        if not (
            is_covered or (texts and is_bold and is_under_group) or any(b.is_header for b in row)
        ):
            return
        for box in row:
            box.is_header, reach = True, max(reach, number + box.rows)


def _cell(box: _Box, after: list[_Item]) -> Cell:
    """Its notes, and a long table within it, are put `after` the table."""
    texts: list[str] = []
    references: list[Reference] = []
    for item in box.items:
        blocks = _table_blocks(item) if item.rows else []
        text = " ".join(block.text for block in blocks) if item.rows else item.text
        if item.is_attached or (item.rows and len(text) > _LONGEST_TABLE_IN_A_CELL):
            after.append(replace(item, is_attached=True))
            continue
        if texts and (texts[-1][-1] + text[:1]).isdecimal():
            texts[-1] += ";"  # Figures on two lines are not one figure.
        texts += [text] if text else []
        references += item.content.references + [r for b in blocks for r in b.references]
    return Cell(" ".join(texts), box.place, box.rows, box.columns, box.is_header, references)


def _table_blocks(item: _Item) -> list[Block]:
    first, *others = table(item.rows, item.text)
    return [first.declaring(reference for _, reference in item.content.references), *others]


def _with_captions(items: list[_Item]) -> list[_Item]:
    """A table takes the caption above it, or else the one below."""
    taken: set[int] = set()
    for i, item in enumerate(items):
        near = (at for at in (i - 1, i + 1) if item.rows and 0 <= at < len(items))
        at = next((at for at in near if at not in taken and _is_caption(items[at])), None)
        is_of_next = at == i + 1 and any(following.rows for following in items[i + 2 : i + 3])
        if at is not None and not (is_of_next and not any(map(_is_caption, items[i + 3 : i + 4]))):
            taken.add(at)
            references = item.content.references + items[at].content.references
            item.content = Text(items[at].text, references=references)
    return [item for i, item in enumerate(items) if i not in taken]


def _is_caption(item: _Item) -> bool:
    if item.rows or item.style.level or len(item.text) > 300:
        return False
    if item.style.kind == "caption":
        return not _OF_A_FIGURE.match(item.text)
    return bool(_OF_A_TABLE.match(item.text)) and not item.text.endswith(".")


# From paragraphs and tables to blocks.


def _blocks(items: list[_Item]) -> list[Block]:
    items = _with_captions(list(_with_listings(items)))
    # Under a title, the top headings come second.
    shift = any(item.style.level == TITLE and item.text for item in items)
    entries = dict(_entries(items))
    ends = {end for _, end in entries.values()}
    blocks: list[Block] = []
    for i, item in enumerate(items):
        if item.rows:
            blocks += _table_blocks(item)
        else:
            block = _block(item, items[i + 1] if i + 1 < len(items) else None, shift)
            blocks.append(block.as_entry(*entries[i][0]) if i in entries else block)
        blocks += [END_OF_ENTRY] if i + 1 in ends else []
    return blocks


def _block(item: _Item, following: _Item | None, shift: int) -> Block:
    text, content, level = item.text, item.content, item.style.level
    if item.style.kind == "code" and text and not level:
        return Block(fenced(text), item.place, item.last, references=content.references)
    is_listed = bool(item.label) and not level
    indent = "  " * item.depth if is_listed else ""
    end = "\n" if is_listed and following and following.label else "\n\n"
    opening = len(indent) + len(text) - len(content.text)
    references = [(at and at + opening, reference) for at, reference in content.references]
    block = Block(text and indent + text + end, item.place, references=references)
    if content.is_listing or item.style.kind == "aside":
        return block.as_aside()
    heading = content.text if item.label == "-" else text
    return block.as_heading(max(level + shift, 1), heading) if level and text else block


def _with_listings(items: list[_Item]) -> Iterator[_Item]:
    """Each line of code is a paragraph. Those that follow each other are one listing."""
    for is_code, group in groupby(items, lambda i: i.style.kind == "code" and not i.style.level):
        lines = list(group)
        if not is_code:
            yield from lines
            continue
        references = [(0, to) for line in lines for _, to in line.content.references]
        text = Text("\n".join(line.content.text for line in lines).rstrip(), "", references)
        last = max((line.place for line in lines if line.text), default=0)
        yield _Item(lines[0].place, text, lines[0].style, last=last)


def _entries(items: list[_Item]) -> Iterator[tuple[int, tuple[list[str], int]]]:
    """For each item that opens a definition, its terms and the item before which it ends."""
    run_in = [_run_in_term(item) for item in items]
    end = 0
    for i, (item, (term, is_sure)) in enumerate(zip(items, run_in, strict=True)):
        if i < end:
            continue
        if item.style.kind == "term" and item.text and not item.style.level:
            end = i + 1
            while end < len(items) and items[end].style.kind == "term":
                end += 1
            terms = [term for head in items[i:end] for term in terms_in(head.content.text)]
            end += end < len(items) and not items[end].style.level
        # One bold opening is emphasis. Several near each other are a list of terms.
        elif is_sure or (term and sum(bool(t) for t, _ in run_in[max(i - 2, 0) : i + 3]) > 1):
            terms, end = [term], i + 1
        else:
            continue
        first = end
        while end < len(items) and not run_in[end][1]:
            if not _belongs(items[end], items[first - 1], items[first]):
                break
            end += 1
        yield i, (terms, end)


def _belongs(item: _Item, opening: _Item, first: _Item) -> bool:
    """Whether it goes on with the definition in `opening`. `first` is the item after that."""
    if item.style.level or not item.label:
        is_body = item.is_attached or item.style.kind in ("definition", "code")
        return is_body and not item.style.level
    if opening.label:
        return item.depth > opening.depth
    # A list that it announces is part of it, but the contract's next clause is not.
    is_same_list = item.style.list_id == first.style.list_id and item.depth >= first.depth
    return is_same_list and not opening.text.endswith((".", ";"))


def _run_in_term(item: _Item) -> tuple[str, bool]:
    """The bold term that opens a paragraph, and whether the words after it say so outright."""
    bold = item.content.bold
    term = bold.strip(_QUOTES + ":.–—-")
    if item.style.level or item.style.kind == "aside" or not term[:1].isalpha():
        return "", False
    if len(term.split()) > 6 or term.lower().rstrip("0123456789 ") in _LABELS:
        return "", False
    rest = " ".join(item.content.text[:1000].split()).partition(term)[2]
    if _DEFINES.match(rest):
        return term, True
    return term if _PARTS_TERM.match(rest) and len(rest.split()) > 4 else "", False
