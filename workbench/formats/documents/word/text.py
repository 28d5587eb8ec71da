"""The text of a Word paragraph as the page shows it, with its links and what hangs on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from workbench.formats.batch import Tally
from workbench.formats.documents.blocks import Reference, code, subscript, superscript, web_link
from workbench.formats.documents.links import Links
from workbench.formats.documents.word import symbols
from workbench.formats.documents.word.equations import Equations
from workbench.formats.documents.word.styles import Look, Style, Styles
from workbench.formats.office import Element, Relation, attribute, is_on, name_of, value_of, whole
from workbench.graph.records import Name

DELETED = "Left out deleted, struck or hidden text"
UNREAD = "Left out charts, diagrams and embedded objects, such as old equations"

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, the second copy of a text box, and the reading above a ruby's base.
_NOT_TEXT = frozenset({"pPr", "rPr", "sdtPr", "Fallback", "rt", "moveFrom"})
_FORMS = {"superscript": superscript, "subscript": subscript, "code": code}
_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_LISTING_FIELDS = ("TOC", "INDEX", "TOA", "BIBLIOGRAPHY")
_REFERENCE_LIST = re.compile("ZOTERO_BIBL|CSL_BIBLIOGRAPHY|EN.REFLIST")
_MOST_FIELDS = 20
_SAYS_NOTHING = re.compile(
    r"automatically generated|AI-generated|^[!-~]*$|\.\w{3,4}$|[\\/]\w+[\\/]"
)


class _Piece(NamedTuple):
    text: str
    form: str = ""
    address: str = ""
    is_bold: bool = False
    references: tuple[str | Name, ...] = ()


@dataclass
class _Field:
    """Its instruction comes first, and then the result that the page shows."""

    instruction: list[str] = field(default_factory=list)
    has_result: bool = False
    name: str = ""
    address: str = ""


@dataclass
class Text:
    """`bold` is its opening as far as that is bold. `attached` are its notes and text boxes."""

    text: str = ""
    bold: str = ""
    references: list[Reference] = field(default_factory=list)
    attached: list[Element] = field(default_factory=list)
    is_listing: bool = False


class TextReader:
    """Reads the paragraphs of one part in order, as a field may run over many."""

    def __init__(
        self, styles: Styles, relations: dict[str, Relation], links: Links, tally: Tally
    ) -> None:
        self._styles, self._relations, self._links, self._tally = styles, relations, links, tally
        self._fields: list[_Field] = []
        self._style, self._found = Style(), Text()
        self._is_omitting = False

    def read(self, paragraphs: list[Element], style: Style) -> Text:
        """Of paragraphs that the page shows as one."""
        self._style, self._found, self._is_omitting = style, Text(), False
        if style.level:
            self._fields = []
        pieces = [piece for paragraph in paragraphs for piece in self._pieces(paragraph, "")]
        # A field that was left open must not hide or link the rest of the document.
        self._fields = [each for each in self._fields if each.name in _LISTING_FIELDS]
        found, parts, length = self._found, [], 0
        for text, references in self._joined(pieces):
            if style.kind != "code" and not length:
                text = text.lstrip()
            found.references += [(length, reference) for reference in references]
            parts.append(text)
            length += len(text)
        found.text = "".join(parts).rstrip()
        if style.kind != "code":
            found.text = found.text.replace("\t", " ")
        opening = takewhile(lambda p: p.is_bold or not p.text.strip(' \t"“„'), pieces)
        found.bold = " ".join("".join(text for text, _ in self._joined(list(opening))).split())
        return found

    def _joined(self, pieces: list[_Piece]) -> Iterator[tuple[str, list[str | Name]]]:
        """Word cuts runs anywhere, so neighbours of one form and address are written together."""
        last = ""
        for address, group in groupby(pieces, lambda piece: piece.address):
            linked = list(group)
            parts: list[str] = []
            for form, alike in groupby((p for p in linked if p.text), lambda piece: piece.form):
                text = "".join(piece.text for piece in alike)
                if form in _FORMS and (core := text.strip()):
                    text = text.replace(core, _FORMS[form](core), 1)
                if "equation" in (form, last) and parts and (parts[-1][-1] + text[0]).isalnum():
                    text = f" {text}"
                parts.append(text)
                last = form
            text = "".join(parts)
            references = [reference for piece in linked for reference in piece.references]
            if address and (label := text.strip()):
                text = text.replace(label, web_link(label, address), 1)
                references += [] if self._found.is_listing else self._links.to_address(address)
            yield text, references

    def _pieces(self, holder: Element, address: str) -> Iterator[_Piece]:
        for child in holder:
            name = name_of(child)
            if name == "r":
                yield from self._run(child, address)
            elif name in ("oMath", "oMathPara"):
                yield _Piece(self._equation(child), "equation")
            elif name == "hyperlink":
                yield from self._pieces(child, self._address_of(child))
            elif name == "fldSimple":
                simple = _Field([attribute(child, "instr")])
                yield from self._instructed(simple, has_result=len(child) > 0)
                yield from self._pieces(child, simple.address or address)
            elif name == "bookmarkStart":
                yield _Piece("", address=address, references=tuple(self.anchors(child)))
            elif name == "del":
                self._omit("".join(child.itertext("{*}delText", "{*}t")))
            elif name not in _NOT_TEXT:
                yield from self._pieces(child, address)

    def anchors(self, bookmark: Element) -> list[Name]:
        name = attribute(bookmark, "name")
        return [] if name == "_GoBack" else self._links.anchor(name)

    def _equation(self, element: Element) -> str:
        equations = Equations(lambda run: "".join(piece.text for piece in self._run(run, "")))
        lines = element.iterchildren("{*}oMath") if name_of(element) == "oMathPara" else [element]
        return "; ".join(filter(None, (equations.text(line).strip() for line in lines)))

    def _address_of(self, link: Element) -> str:
        relation, anchor = self._relations.get(attribute(link, "id")), attribute(link, "anchor")
        return (relation.target if relation else "") + (anchor and f"#{anchor}")

    def _omit(self, text: str) -> None:
        if text.strip() and not self._is_omitting:
            self._tally.add(DELETED)
            self._is_omitting = True

    def _run(self, run: Element, address: str) -> Iterator[_Piece]:
        look = self._styles.of_run(run, self._style)
        is_out = look.get("strike") or look.get("dstrike") or look.get("vanish")
        for child in run:
            name = name_of(child)
            if name == "fldChar":
                yield from (piece for piece in self._field_mark(child) if not is_out)
            elif self._fields and not all(each.has_result for each in self._fields):
                if name in ("instrText", "t"):
                    self._fields[-1].instruction.append(child.text or "")
            elif is_out:
                self._omit((child.text or "") if name == "t" else "")
            elif name != "rPr" and (text := self._shown(child, look)):
                self._is_omitting = self._is_omitting and text.isspace()
                self._found.is_listing |= any(f.name in _LISTING_FIELDS for f in self._fields)
                to = next((f.address for f in reversed(self._fields) if f.address), address)
                yield _Piece(text, self._form(look, text), to, bool(look.get("b")))

    def _form(self, look: Look, text: str) -> str:
        if (shift := look.get("vertAlign")) in _FORMS:
            return str(shift)
        # Some raise an exponent by hand. The unit is half a point.
        height = whole(str(look.get("position", "")))
        if abs(height) > 3 and len(text) < 4 and text.lstrip("-−").isdecimal():
            return "superscript" if height > 0 else "subscript"
        return "code" if look.get("code") and self._style.kind != "code" else ""

    def _shown(self, element: Element, look: Look) -> str:
        name = name_of(element)
        if name == "t":
            return self._known(symbols.shown_in(str(look.get("font", "")), element.text or ""))
        if name in ("sym", "symEx"):
            digits = re.fullmatch("[0-9A-Fa-f]{1,8}", attribute(element, "char"))
            code = int(digits[0], 16) if digits else 0
            return self._known(symbols.inserted(attribute(element, "font"), code))
        if name in ("txbxContent", "footnoteReference", "endnoteReference"):
            self._found.attached.append(element)
        elif name == "docPr":
            said = " ".join(attribute(element, "descr").split())
            return "" if _SAYS_NOTHING.search(said) else f" {said} "
        elif name in ("OLEObject", "chart", "relIds"):
            self._tally.add(UNREAD)
            return " "
        elif name == "commentReference":
            self._tally.add("Left out comments")
        elif name not in _NOT_TEXT:
            return _SIGNS.get(name) or "".join(self._shown(child, look) for child in element)
        return ""

    def _known(self, text: str) -> str:
        unknown = text.count(symbols.UNKNOWN)
        self._tally.add(f"Wrote {symbols.UNKNOWN} for unknown symbols", count=unknown)
        return text

    def _field_mark(self, mark: Element) -> Iterator[_Piece]:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields = [*self._fields[-_MOST_FIELDS:], _Field()]
            yield _Piece(_form_value(mark))
        elif self._fields:
            current = self._fields[-1] if kind == "separate" else self._fields.pop()
            if not current.has_result:
                yield from self._instructed(current, has_result=kind == "separate")

    def _instructed(self, given: _Field, *, has_result: bool) -> Iterator[_Piece]:
        """Take in a field's instruction. A few fields store no result, and are drawn from it."""
        words = [quoted or bare for quoted, bare in _ARGUMENT.findall("".join(given.instruction))]
        name, first, *_ = (*words, "", "")
        switches = dict(pairwise(words))
        given.name, given.has_result = name.upper(), True
        if given.name == "ADDIN" and _REFERENCE_LIST.search(" ".join(words[:3])):
            given.name = "BIBLIOGRAPHY"
        elif given.name == "HYPERLINK":
            anchor = switches.get("\\l", "")
            given.address = ("" if first.startswith("\\") else first) + (anchor and f"#{anchor}")
        elif given.name in ("REF", "PAGEREF", "NOTEREF"):
            given.address = f"#{first}"
        elif given.name == "SYMBOL" and not has_result:
            yield _Piece(self._known(symbols.inserted(switches.get("\\f", ""), whole(first))))
        elif given.name.startswith(("EQ", "AUTONUM", "LISTNUM")) and not has_result:
            self._tally.add("Left out fields that store no result", given.name)
            yield _Piece(" ")


def _form_value(mark: Element) -> str:
    """What a check box or a drop-down list of a form is set to."""
    if (box := mark.find("{*}ffData/{*}checkBox")) is not None:
        checked = box.find("{*}checked")
        return "☒" if is_on(box.find("{*}default") if checked is None else checked) else "☐"
    if (choices := mark.find("{*}ffData/{*}ddList")) is not None:
        entries = dict(enumerate(choices.iterchildren("{*}listEntry")))
        return attribute(entries.get(whole(value_of(choices, "result"))))
    return ""
