"""Word files. Their XML is read directly, as python-docx leaves out insertions and footnotes."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import Block, declared_title, row_of
from workbench.formats.documents.passages import passages
from workbench.formats.file import MAX_NESTING, File, check_office_file, too_deep

# Word stores its own styles' names in English; other programs translate them.
_HEADING = re.compile(
    r"(?:heading|überschrift|titre|t[ií]tulo|titolo|kop|rubrik|overskrift|otsikko|nagłówek"
    r"|заголовок|标题|見出し) ?([1-9])"
)
_TITLE = -1
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, the second copy of a text box, properties, and what is read apart.
_NOT_TEXT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "rt", "txbxContent"})


def read_docx(file: File) -> Batch:
    check_office_file(file.path)
    with zipfile.ZipFile(file.path) as archive:
        package = _related(file, archive, "")
        if not package.get("officeDocument"):
            raise InvalidInputError(f"{file.path} is no Word document. Save it again as .docx.")
        parts = package | _related(file, archive, package["officeDocument"])
        body, styles, properties, *notes = (
            _xml(file, archive, parts.get(kind, ""))
            for kind in ("officeDocument", "styles", "core-properties", "footnotes", "endnotes")
        )
    blocks = _Body(styles, notes).blocks(body)
    title = declared_title(properties.findtext("{*}title"))
    return Batch(nodes=passages(file, blocks, title, "paragraph"))


def _xml(file: File, archive: zipfile.ZipFile, name: str) -> Any:
    """A part's tree, or an empty one if there is no such part."""
    from lxml import etree

    if name not in archive.namelist():
        return etree.Element("missing")
    depth = 0
    with archive.open(name) as stream:
        events = etree.iterparse(stream, ("start", "end"), huge_tree=True, resolve_entities=False)
        for event, _ in events:
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise too_deep(file.path)
    return events.root


def _related(file: File, archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that this one refers to, by their kind."""
    folder, name = posixpath.split(part)
    return {
        posixpath.basename(r.get("Type", "")): posixpath.join(folder, r.get("Target")).lstrip("/")
        for r in _xml(file, archive, posixpath.join(folder, "_rels", f"{name}.rels"))
    }


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Any, name: str = "val") -> str:
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if key.endswith("}" + name)), "")


def _within(element: Any, *names: str) -> Iterator[Any]:
    """The outermost descendants with one of these names."""
    for child in element:
        if (name := _name(child)) in names:
            yield child
        elif name not in _NOT_TEXT and len(child):
            yield from _within(child, *names)


class _Body:
    def __init__(self, styles: Any, notes: list[Any]) -> None:
        self._styles = {_attribute(style, "styleId"): style for style in styles}
        self._notes = {
            (f"{_name(note)}Reference", _attribute(note, "id")): note
            for part in notes
            for note in part
        }
        self._known: dict[str, tuple[int, bool]] = {}

    def blocks(self, body: Any) -> list[Block]:
        """Places count the paragraphs that hold text; a table's row is one."""
        found: list[tuple[Block, int]] = []
        place = 0
        for element in _within(body, "p", "tr"):
            asides: list[Any] = []
            if _name(element) == "tr":
                text = row_of(self._all_text(cell, asides) for cell in _within(element, "tc"))
                level = 0
            else:
                text, level = self._paragraph(element, asides)
            # An aside may hold asides of its own, which join the list as it is read.
            extras = [words for aside in asides if (words := self._all_text(aside, asides))]
            place += bool(text or extras)
            found += [(Block(text, place), level)] if text else []
            found += [(Block(f"{words}\n\n", place), 0) for words in extras]
        # Under a title, the top headings come second.
        shift = any(level == _TITLE for _, level in found)
        return [
            block.as_heading(max(level + shift, 1), block.text.strip()) if level else block
            for block, level in _parted(found)
        ]

    def _paragraph(self, paragraph: Any, asides: list[Any]) -> tuple[str, int]:
        text = self._text(paragraph, asides)
        properties = paragraph.find("{*}pPr")
        if not text or properties is None:
            return text and f"{text}\n\n", 0
        level, is_item = self._style(_attribute(properties.find("{*}pStyle")))
        level = _outline_level(properties, level)
        if not level and (is_item or properties.find("{*}numPr") is not None):
            indent = _attribute(properties.find("{*}numPr/{*}ilvl"))[:1]
            return f"{'  ' * int(indent if indent.isdecimal() else 0)}- {text}\n", 0
        return f"{text}\n\n", level

    def _style(self, style_id: str) -> tuple[int, bool]:
        """Its heading level, and whether it makes a list."""
        if style_id not in self._known:
            self._known[style_id] = (0, False)  # Ends a circle of styles based on each other.
            if style_id and (style := self._styles.get(style_id)) is not None:
                level, is_item = self._style(_attribute(style.find("{*}basedOn")))
                name = _attribute(style.find("{*}name")).lower()
                named = _HEADING.fullmatch(name)
                level = int(named[1]) if named else _outline_level(style, max(level, 0))
                is_item = is_item or style.find(".//{*}numPr/{*}numId") is not None
                self._known[style_id] = (_TITLE if name == "title" else level, is_item)
        return self._known[style_id]

    def _all_text(self, holder: Any, asides: list[Any]) -> str:
        return " ".join(filter(None, (self._text(p, asides) for p in _within(holder, "p"))))

    def _text(self, paragraph: Any, asides: list[Any]) -> str:
        parts = []
        wanted = ("t", "txbxContent", "footnoteReference", "endnoteReference", *_SIGNS)
        for element in _within(paragraph, *wanted):
            if (name := _name(element)) == "t" or name in _SIGNS:
                parts.append(_SIGNS.get(name) or element.text or "")
            elif name == "txbxContent":
                asides.append(element)
            elif (note := self._notes.pop((name, _attribute(element, "id")), None)) is not None:
                asides.append(note)
        return "".join(parts).strip()


def _outline_level(holder: Any, inherited: int) -> int:
    """Levels count from 0, and 9 is body text."""
    level = _attribute(holder.find(".//{*}outlineLvl"))
    return (int(level) + 1) % 10 if level.isdecimal() else inherited


def _parted(found: list[tuple[Block, int]]) -> Iterator[tuple[Block, int]]:
    """With a blank line after the last line of a list or a table."""
    for i, (block, level) in enumerate(found):
        ends_run = i + 1 < len(found) and found[i + 1][0].text.endswith("\n\n")
        is_line = not block.text.endswith("\n\n")
        yield (replace(block, text=block.text + "\n") if is_line and ends_run else block), level
