"""The text of a paragraph of HTML, as a reader sees it."""

import re
from collections.abc import Callable, Iterable

from workbench.formats.documents.blocks import (
    Block,
    Reference,
    code,
    subscript,
    superscript,
    web_link,
)
from workbench.formats.documents.html.mathml import formula
from workbench.formats.documents.html.tree import BLOCKS, Element, Text
from workbench.formats.documents.links import Links
from workbench.graph.records import Name

# The links and names that an address stands for.
Targets = Callable[[str], Iterable[str | Name]]

_CODE = frozenset({"code", "kbd", "samp", "tt"})
_REWRITTEN = _CODE | {"a", "q", "rt", "sub", "sup"}
# These stand in boxes of their own, so their words do not run into the next.
_CONTROLS = frozenset({"button", "input", "label", "textarea"})
_OWN_BOX = re.compile(r"display\s*:\s*(?:block|flex|grid|table|list-item)", re.IGNORECASE)
_SPACE = re.compile(r"\s+")
_BADGE = re.compile(r"shields\.io|badge|travis-ci")
_SAYS_NOTHING = re.compile(
    r"\[?(alt( text)?|icon|image|img|logo|photo|picture|screenshot|figure|spacer|pasted image)?"
    r"[\s\d_x-]*\]?|\S+\.\w{3,4}",
    re.IGNORECASE,
)
_WORDS_OF_A_BUTTON = 3


class Paragraph:
    """Gathers text until it is taken. A link or an anchor without text waits for the next."""

    def __init__(self, targets_of: Targets) -> None:
        self.line = 0
        self._targets_of = targets_of
        self._parts: list[str] = []
        self._references: list[Reference] = []
        self._length = self._first = self._last = 0
        self._within: list[Element] = []

    def add(self, node: Element | Text) -> None:
        if isinstance(node, Text):
            self._say(*node)
            return
        self.note(node)
        if node.tag == "br":
            self._parts.append("\n")
        elif node.tag == "img":
            self._say(self._description(node), node.line)
        elif node.tag == "input" and node.get("type") == "checkbox" and self._is_task(node):
            self._say("[x] " if "checked" in node.attributes else "[ ] ", node.line)
        elif node.tag.rpartition(":")[2] == "math":
            self._say(f" {formula(node)} " if node.get("display") else formula(node), node.line)
        elif node.tag in _REWRITTEN:
            self._add_rewritten(node)
        else:
            is_apart = node.tag in _CONTROLS or _OWN_BOX.search(node.get("style"))
            gap = [Text(" ", node.line)] if is_apart else []
            for child in (*gap, *node.children, *gap):
                self.add(child)

    def note(self, element: Element) -> None:
        """Take in where it leads, and the names by which others lead to it."""
        self.line = element.line
        if not element.attributes:
            return
        if "indexterm" not in element.classes or "." not in element.get("id"):
            self.refer(Links.anchor(element.get("id")))
        if element.tag == "a":
            self.refer(Links.anchor(element.get("name")))
            self.refer(self._targets_of(element.get("href")))

    def refer(self, found: Iterable[str | Name]) -> None:
        self._references += [(self._length, each) for each in found]

    def ends_a_line(self) -> bool:
        return next((part for part in reversed(self._parts[-3:]) if part != " "), "") == "\n"

    def take(self) -> Block | None:
        parts, self._parts, self._length = self._parts, [], 0
        if not self._first:
            return None
        text = "\n".join(filter(None, map(" ".join, map(str.split, "".join(parts).split("\n")))))
        first, references, self._first, self._references = self._first, self._references, 0, []
        counts_lines = 0 < text.count("\n") == self._last - first
        return Block(text, first, self._last, counts_lines, references=references)

    def take_references(self) -> list[str | Name]:
        references, self._references = self._references, []
        return [found for _, found in references]

    def take_block_ids(self) -> list[str | Name]:
        """Obsidian's "^id" on a line of its own names what stands above it."""
        last = self._references[-1][1] if self._references else ""
        is_id = isinstance(last, Name) and last.role == "anchor" and last.text.startswith("^")
        return [self._references.pop()[1]] if is_id else []

    def _say(self, text: str, line: int) -> None:
        if core := text.strip():
            line += text.count("\n", 0, text.index(core[0]))
            self._first, self._last = self._first or line, line + core.count("\n")
        if text:
            self._parts.append(_SPACE.sub(" ", text))
            self._length += len(self._parts[-1]) if self._first else 0

    def _add_rewritten(self, element: Element) -> None:
        start = len(self._parts)
        self._within.append(element)
        for child in element.children:
            self.add(child)
        self._within.pop()
        text = "".join(self._parts[start:])
        if core := text.strip():
            written = text.replace(core, self._rewritten(element, core), 1)
            # Two pieces of code that touch are one.
            if start and written.startswith("`") and self._parts[start - 1].endswith("`"):
                self._parts[start - 1], written = self._parts[start - 1][:-1], written[1:]
            self._parts[start:] = [written]
            self._length += len(written) - len(text)

    def _rewritten(self, element: Element, text: str) -> str:
        is_in_code = any(outer.tag in _CODE for outer in self._within)
        if element.tag in _CODE:
            return text if is_in_code else code(text)
        if element.tag == "a":
            return text if is_in_code else web_link(text, element.get("href"))
        if element.tag in ("q", "rt"):
            return f"“{text}”" if element.tag == "q" else f"({text})"
        if element.tag == "sub":
            return subscript(text.replace("`", ""))
        # The mark of a footnote is no exponent.
        is_link = element.links or (self._is_all_of_a_link() and self._within[-1].links)
        return f"[{text.strip('[]')}]" if is_link else superscript(text.replace("`", ""))

    def _is_all_of_a_link(self) -> bool:
        link = self._within[-1] if self._within else None
        return bool(link and link.tag == "a" and len(link.children) == 1)

    def _is_task(self, box: Element) -> bool:
        """Themes open their menus and tabs with boxes that a label works."""
        return not any("toggle" in name for name in box.classes)

    def _description(self, picture: Element) -> str:
        alt = picture.get("alt")
        is_button = self._is_all_of_a_link() and len(alt.split()) <= _WORDS_OF_A_BUTTON
        is_mute = is_button or _BADGE.search(picture.get("src")[:500])
        return " " if is_mute or _SAYS_NOTHING.fullmatch(alt[:200]) else f" {alt} "


def listing_in(element: Element) -> str:
    """The text of a <pre>, with its spaces."""
    parts: list[str] = []
    for child in element.children:
        if isinstance(child, Text):
            parts.append(child.text)
        elif child.tag == "br":
            parts.append("\n")
        else:
            text = listing_in(child)
            shift = {"sup": superscript, "sub": subscript}.get(child.tag, str)
            is_line = child.tag in BLOCKS and not text.endswith("\n")
            parts.append(shift(text) + "\n" * is_line)
    return "".join(parts)
