"""The paragraphs, lists, tables and footnotes of reStructuredText, written as blocks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from string import ascii_lowercase

from workbench.formats.batch import Tally
from workbench.formats.documents.blocks import END_OF_ENTRY, Block, code, fenced, terms_in
from workbench.formats.documents.grid import Cell, table
from workbench.formats.documents.rst import directives as known
from workbench.formats.documents.rst.inline import Inline, Pages, as_name
from workbench.formats.documents.rst.syntax import (
    Element,
    Line,
    as_written,
    definitions,
    elements,
    joined,
    lines_of,
    trimmed,
)
from workbench.formats.documents.rst.tables import Box, grid_rows, simple_rows
from workbench.formats.file import File
from workbench.graph.records import Name
from workbench.text.markup import plain

_DEEPEST = 40
_LONGEST_TERM = 100
_SHORT_FIELD = 40
_ROMAN = [
    tens + ones for tens in ("", "x", "xx") for ones in ",i,ii,iii,iv,v,vi,vii,viii,ix".split(",")
]
_FIELD_NAMES = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), "Parameter"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variable"),
    **dict.fromkeys(("return", "returns"), "Returns"),
    **dict.fromkeys(("raise", "raises", "except"), "Raises"),
    **{name: name.capitalize() for name in "type default value description synopsis".split()},
    "rtype": "Return type",
}
_SETTINGS_OF_PAGE = frozenset(("orphan", "tocdepth", "nosearch", "no-search", "nocomments"))


def _next_number(mark: str, before: str) -> str:
    """What "#." stands for after the item numbered `before`."""
    last = before.strip("().")
    if "#" not in mark or not last or last.isdecimal():
        return mark.replace("#", str(int(last) + 1) if last.isdecimal() else "1")
    series: Sequence[str] = _ROMAN if last.lower() in _ROMAN else list(ascii_lowercase)
    following = dict(pairwise(series)).get(last.lower(), "1")
    return mark.replace("#", following.upper() if last.isupper() else following)


class Writer(ABC):
    """Reads a page into `blocks`. What directives do is left to a subclass."""

    def __init__(self, file: File, text: str) -> None:
        lines = lines_of(text)
        self.blocks: list[Block] = []
        self.tally = Tally()
        self._file, self._pages = file, Pages(file)
        self._links = self._pages.links
        self._inline = Inline(self._pages, definitions(lines), self.tally)
        self._levels: dict[str, int] = {}
        # What waits for the next block: labels, and the words that open it, such as "Note: ".
        self._labels: list[str | Name] = []
        self._lead = ""
        self._lead_place = 0
        # The kinds of element that are open.
        self._within: list[str] = []
        # For each footnote that an earlier section cites: where that ends among the blocks.
        self._cited_before: dict[str, int] = {}
        self._moved: dict[int, list[Block]] = {}
        top = elements(lines)
        self._name_headings(top)
        self._write(top)
        self._add(Block("", len(lines)))
        self.blocks = [b for i, at in enumerate(self.blocks) for b in (*self._moved.get(i, ()), at)]

    @abstractmethod
    def _directive(self, element: Element, following: Iterator[Element]) -> int:
        """Returns how many of the following elements it took in."""

    def _name_headings(self, top: list[Element]) -> None:
        labels: list[str] = []
        for element in top:
            if element.kind == "heading":
                text = re.sub(r":[\w:]{1,40}:`~?|`|\*\*?", "", joined(element.lines)[:200])
                self._inline.headings |= dict.fromkeys(map(as_name, [text, *labels]), text)
            if element.kind == "target":
                labels.append(element.mark)
            else:
                labels = []

    # Writing blocks.

    def _add(self, block: Block) -> None:
        if self._lead and (block.level or block.text.startswith("```") or not block.text):
            self._write_lead()
        if lead := self._lead:
            moved = [(at + len(lead), to) for at, to in block.references]
            place = min(block.place, self._lead_place)
            block = replace(block, text=lead + block.text, place=place, references=moved)
        self.blocks.append(block.declaring(self._labels) if self._labels else block)
        self._labels, self._lead = [], ""

    def _write_lead(self, end: str = ":") -> None:
        lead, self._lead = self._lead, ""
        if lead:
            self._add(Block(re.sub(":$", end, lead.rstrip()) + "\n\n", self._lead_place))

    def _prose(self, lines: Sequence[Line], text: str | None = None) -> Block:
        shown, references = self._inline.read(joined(lines) if text is None else text)
        indent = "" if self._lead else self._indent
        if indent:
            references = [(at + len(indent), to) for at, to in references]
        text = f"{indent}{shown.rstrip()}\n\n" if shown.strip() else ""
        return Block(text, lines[0].number, lines[-1].number, references=references)

    @property
    def _indent(self) -> str:
        return "  " * self._within.count("item")

    def _listing(self, lines: list[Line], text: str | None = None) -> None:
        if lines := trimmed(lines):
            first, last = lines[0].number, lines[-1].number
            self._add(Block(fenced(text or as_written(lines)), first - 1, last, counts_lines=True))

    def _body(self, lines: list[Line], kind: str = "") -> None:
        if len(self._within) > _DEEPEST and lines:
            self.tally.add("Parts nested so deeply that they keep their markup", lines[0].number)
            self._listing(lines)
            return
        self._within.append(kind)
        self._write(elements(lines))
        self._within.pop()

    def _led(self, lead: str, place: int, lines: list[Line], kind: str = "") -> None:
        if not self._lead:
            self._lead, self._lead_place = self._indent, place
        self._lead += lead
        self._body(lines, kind)
        self._write_lead(end=".")

    @contextmanager
    def _aside_from_page(self) -> Iterator[list[Block]]:
        """Gathers the blocks of a cell or a footnote."""
        before = self.blocks, self._lead, self._labels, self._within
        self.blocks, self._lead, self._labels = [], "", []
        self._within = ["cell"] * len(self._within)
        yield self.blocks
        self.blocks, self._lead, self._labels, self._within = before

    # Elements.

    def _write(self, found: list[Element]) -> None:
        number, at = "", 0
        while at < len(found):
            element, at = found[at], at + 1
            number = _next_number(element.mark, number) if element.kind == "number" else ""
            if element.kind in ("bullet", "number"):
                self._led(f"{number or '-'} ", element.place, element.lines, "item")
            elif element.kind == "directive":
                at += self._directive(element, map(found.__getitem__, range(at, len(found))))
            elif element.kind == "quote":
                self._body(element.lines)
            elif element.kind == "verse":
                is_last = at == len(found) or found[at].kind != "verse"
                line = self._prose(element.lines)
                self._add(line if is_last else replace(line, text=line.text[:-1]))
            else:
                self._element(element)

    def _element(self, element: Element) -> None:
        lines = element.lines
        match element.kind:
            case "paragraph":
                text = joined(lines)
                if text.endswith("::"):
                    text = text[:-2] if text[-3:-2] in ("", " ") else text[:-1]
                self._add(self._prose(lines, text))
            case "heading":
                self._heading(element)
            case "code":
                self._listing(lines)
            case "definition" | "option":
                self._definition(element)
            case "field" if element.mark not in _SETTINGS_OF_PAGE:
                self._field(element.mark, lines)
            case "grid" | "columns":
                self._table(
                    grid_rows(lines) if element.kind == "grid" else simple_rows(lines), lines
                )
            case "footnote":
                self._footnote(element)
            case _:
                self._unseen(element)

    def _unseen(self, element: Element) -> None:
        name = joined(element.lines[:1]).partition(":")[0]
        if element.kind == "target" and not joined(element.lines):
            self._label(element.mark)
        elif element.kind == "comment" and (name in known.ADMONITIONS or name in known.VERSIONS):
            self.tally.add("Directives that lack a colon, and were kept as text", name)
            self._body(element.lines)

    def _label(self, name: str) -> None:
        if name := as_name(name):
            self._labels += [*self._links.label(name), *self._links.anchor(name)]

    def _heading(self, element: Element) -> None:
        block = self._prose(element.lines)
        if not any(self._within):
            # A style's level is the order of its first use.
            level = self._levels.setdefault(element.mark, len(self._levels) + 1)
            block = block.as_heading(level, plain(block.text))
            self._end_section()
        self._add(block)

    def _definition(self, element: Element) -> None:
        is_glossary = self._within[-1:] == ["glossary"]
        if element.kind == "option":
            head = Block(f"{code(element.mark)}\n\n", element.place)
        else:
            separator = "\n" if is_glossary else " "
            head = self._prose(element.terms, separator.join(term.text for term in element.terms))
        names = [name.partition(" : ")[0] for name in plain(head.text).strip().split("\n")]
        if is_glossary:
            self._labels += [to for n in names for to in self._links.label(f"term:{n}")]
        # Otherwise it is a sentence, and what follows was indented for its looks.
        is_term = len(element.terms) < 2 and (len(names[0]) <= _LONGEST_TERM or names[0][-1] == "?")
        is_entry = is_glossary or (is_term and not self._lead and "item" not in self._within)
        head = replace(head, text=head.text[:-1])
        self._add(
            head.as_entry(*(names if is_glossary else terms_in(names[0]))) if is_entry else head
        )
        self._body(element.lines, "entry")
        self.blocks += [END_OF_ENTRY] * is_entry

    def _field(self, mark: str, lines: list[Line]) -> None:
        """One that only gives a property stays with what it describes."""
        name = self._inline.read(mark)[0]
        kind, space, rest = name.partition(" ")
        label = _FIELD_NAMES.get(kind.lower() if not rest else kind, "")
        if label and rest:
            name = label + (" of " if kind == "type" else space) + rest
        first = len(self.blocks)
        self._led(
            f"{name if rest else label or name[:1].upper() + name[1:]}: ",
            lines[0].number,
            lines,
            "field",
        )
        if not (label or any(self._within) or len(joined(lines)) < _SHORT_FIELD):
            self.blocks[first] = self.blocks[first].as_entry(name)
            self.blocks.append(END_OF_ENTRY)

    def _table(self, rows: list[list[Box]], lines: list[Line], caption: str = "") -> None:
        if not rows:
            self.tally.add("Malformed tables that were kept as written", lines[0].number)
            self._add(Block(caption and f"{caption}\n\n", lines[0].number))
            self._listing(lines)
            return
        self._write_lead()
        opening, *others = table([[self._cell(box) for box in row] for row in rows], caption)
        self._add(opening)
        self.blocks += others

    def _cell(self, box: Box) -> Cell:
        with self._aside_from_page() as blocks:
            self._body(box.lines, "cell")
        texts = (code(b.text[3:-5]) if b.text.startswith("```") else b.text for b in blocks)
        references = [(0, to) for block in blocks for _, to in block.references]
        cell = Cell(" ".join(texts), box.place, box.rows, box.columns, box.is_header, references)
        return replace(cell, last=max((line.number for line in box.lines if line.text), default=0))

    # Footnotes follow the section that first cites them, and keep their own lines.

    def _footnote(self, element: Element) -> None:
        shown = self._inline.footnotes.get(element.place, element.mark)
        with self._aside_from_page() as blocks:
            self._labels += self._links.anchor(f"footnote-{shown}")
            if not shown.isdecimal():
                self._labels += self._links.label(f"citation:{shown}")
            self._led(f"[{shown}] ", element.place, element.lines, "cell")
        if (end := self._cited_before.get(shown)) is None:
            self.blocks += blocks
            return
        moved = self._moved.setdefault(end, [])
        runs_on = moved and element.place - moved[-1].last <= 3
        moved += [replace(blocks[0], starts_passage=not runs_on), *blocks[1:]]

    def _end_section(self) -> None:
        for shown in self._inline.cited:
            self._cited_before.setdefault(shown, len(self.blocks))
        self._inline.cited.clear()
