"""The elements of an HTML page that a reader sees, each with its line."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.formats.batch import Tally
from workbench.formats.file import MAX_NESTING, File, too_deep

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset(
    """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr html legend li main menu ol p pre section summary
    table tbody td tfoot th thead tr ul
    """.split()
).union(HEADINGS)

_UNSEEN = frozenset(
    """
    annotation annotation-xml button datalist iframe mphantom nav noscript rp script select style
    template title
    """.split()
)
_AROUND_CONTENT = frozenset(
    """
    navigation banner contentinfo search navbar navheader navfooter nav-panel breadcrumb
    breadcrumbs sphinxsidebar headerlink skip-link skip-to-content toc mw-editsection mw-jump-link
    mw-cite-backlink linenos lineno source-line-no viewcode-link copiable-anchor copiable-link
    """.split()
)
_CONTENT = frozenset({"main", "article", "blockquote", "section"})
_TAG_OF_ROLE = {"table": "table", "row": "tr", "cell": "td", "columnheader": "th"}
_PERMALINK = re.compile(r"\s*[#¶§🔗↩\ufe0e\ufe0f]+\s*")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")
# The parser would end these at a paragraph within them, where a browser does not.
_STRUCK = re.compile(r"(</?)(?:s|strike)(?=[\s>])", re.IGNORECASE)

_LOOKS = re.compile(
    r"(?<![\w-])(?:(?P<hidden>display\s*:\s*none|visibility\s*:\s*hidden)"
    r"|(?P<del>text-decoration(?:-line)?\s*:[\w\s]{0,30}line-through)"
    r"|vertical-align\s*:\s*(?:(?P<sup>super)|(?P<sub>sub)))",
    re.IGNORECASE,
)
_CLASS = re.compile(r"\.([\w-]+)")
_PLAIN_SELECTOR = re.compile(r"\s*(?:span|p|div)?\.([\w-]+)\s*")
_STYLE_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)


class Text(NamedTuple):
    text: str
    line: int


@dataclass(slots=True, eq=False)
class Element:
    """`size` counts the characters within it, and `linked` those of its `links` within the site.

    Of these links, `to_parts` lead to a part of a page.
    """

    tag: str
    attributes: Mapping[str, str]
    line: int
    last: int = 0
    classes: frozenset[str] = frozenset()
    children: list["Element | Text"] = field(default_factory=list)
    size: int = 0
    linked: int = 0
    links: int = 0
    to_parts: int = 0
    headings: int = 0
    has_blocks: bool = False
    has_table: bool = False

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def shown(self) -> list["Element | Text"]:
        """The children that hold any text."""
        return [c for c in self.children if (c.text.strip() if isinstance(c, Text) else c.size)]

    def walk(self) -> Iterator["Element | Text"]:
        waiting: list[Element | Text] = [self]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Element):
                waiting += reversed(node.children)

    def text(self) -> str:
        return "".join(node.text for node in self.walk() if isinstance(node, Text))

    def leads_within_site(self) -> bool:
        return self.tag == "a" and bool(self.get("href")) and not _ELSEWHERE.match(self.get("href"))


class Tree:
    """Takes the parser's events. Its own tree would lose what follows </html>, and late lines."""

    def __init__(self, file: File, text: str, tally: Tally, first_line: int = 1) -> None:
        from lxml import etree

        self.root, self.title = Element("body", {}, first_line), ""
        self._file, self._tally = file, tally
        self._open, self._tags = [self.root], Counter[str]()
        self._left_out: dict[Element, str] = {}
        self._looks_of_class: dict[str, str] = {}
        self._has_scripts = "<script" in text
        self._line = self._line_fed = first_line
        parser = etree.HTMLParser(target=self, huge_tree=True, encoding="utf-8")
        # Fed line by line, the parser reports each tag while its line is known.
        for self._line_fed, line in enumerate(_STRUCK.sub(r"\1del", text).split("\n"), first_line):
            parser.feed(f"{line}\n".encode())
        parser.close()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._line = self._line_fed
        if len(self._open) > MAX_NESTING + 2:
            raise too_deep(self._file.path)
        element = Element(tag, attributes or {}, self._line)
        if attributes:
            element.classes = frozenset(element.get("class").lower().split())
            self._restyle(element)
        if tag == "main":
            self._end_menus()
        elif self._is_around_content(element):
            self._left_out[element] = ""
        elif tag in ("del", "svg"):
            self._left_out.setdefault(element, "Deleted" if tag == "del" else "Drawn")
        self._open.append(element)
        self._tags[element.tag] += 1

    def end(self, _tag: str) -> None:
        self._line = self._line_fed
        if len(self._open) == 1:
            return
        element = self._open.pop()
        element.last = self._line
        self._tags[element.tag] -= 1
        if element in self._left_out:
            self._leave_out(element, self._left_out.pop(element))
        elif element.tag == "a" and 0 < element.size < 3 and _PERMALINK.fullmatch(element.text()):
            self._leave_out(element, "")
        else:
            self._adopt(element)

    def data(self, text: str) -> None:
        parent = self._open[-1]
        parent.children.append(Text(text, self._line))
        parent.size += len(text.strip())
        self._line = min(self._line + text.count("\n"), self._line_fed)

    def comment(self, _text: str) -> None:
        self._line = self._line_fed

    def close(self) -> None:
        while len(self._open) > 1:
            self.end("")

    def _adopt(self, element: Element) -> None:
        parent = self._open[-1]
        if element.size and element.leads_within_site():
            element.linked, element.links = element.size, 1
            element.to_parts = int("#" in element.get("href"))
        before = parent.children[-1] if parent.children else None
        # Word processors cut an exponent into runs. Links in a row are footnotes' marks.
        is_run = element.tag in ("sup", "sub") and not (element.links or element.get("id"))
        if is_run and isinstance(before, Element) and before.tag == element.tag:
            before.children += element.children
            before.size += element.size
        else:
            parent.children.append(element)
        parent.size += element.size
        parent.linked += element.linked
        parent.links += element.links
        parent.to_parts += element.to_parts
        parent.headings += element.headings + (element.tag in HEADINGS)
        parent.has_blocks |= element.has_blocks or element.tag in BLOCKS
        parent.has_table |= element.has_table or element.tag == "table"

    def _leave_out(self, element: Element, why: str) -> None:
        if element.tag == "title" and not self._tags["svg"]:
            self.title = self.title or element.text()
        elif element.tag == "style" and "print" not in element.get("media"):
            self._read_style(element.text())
        elif element.tag == "script" and element.get("type").startswith("math/tex"):
            self.data(f"${element.text().strip()}$")
        elif element.tag == "a" and (name := element.get("id") or element.get("name")):
            self._adopt(Element("a", {"id": name}, element.line))
        elif why and element.size and not self._left_out:
            self._tally.add(f"{why} text left out", f"line {element.line}")
        # A struck cell or item still takes its place.
        if why == "Deleted" and element.tag in ("td", "th", "li"):
            self._adopt(Element(element.tag, element.attributes, element.line))

    def _end_menus(self) -> None:
        """A menu that was never closed ends at <main>."""
        for element in self._left_out:
            element.children, element.size, element.linked, element.links = [], 0, 0, 0
        self._left_out.clear()

    def _restyle(self, element: Element) -> None:
        """Treat it as what its role or its style makes of it."""
        looks = _looks(element.get("style")) if "style" in element.attributes else ""
        if not looks and self._looks_of_class:
            looks = max(
                (self._looks_of_class.get(name, "") for name in element.classes), default=""
            )
        if element.attributes.get("hidden", "until-found") != "until-found":
            looks = "hidden"
        # A tab is a click away, and Wikipedia hides a formula behind a picture of it.
        is_shown = element.get("role") == "tabpanel" or "mwe-math-mathml-a11y" in element.classes
        if element.tag in ("html", "body", "main") or is_shown:
            return
        if looks in ("hidden", "del"):
            self._left_out[element] = "Deleted" if looks == "del" else "Hidden"
        elif looks and element.tag not in BLOCKS:
            element.tag = looks
        elif element.tag == "div":
            element.tag = _TAG_OF_ROLE.get(element.get("role"), "div")

    def _read_style(self, sheet: str) -> None:
        """Only the rules for one class that always hold, as word processors export them."""
        depth, selectors, named = 0, "", Counter[str]()
        found: dict[str, str] = {}
        for piece in re.split(r"(?<=[{}])", _STYLE_COMMENT.sub("", sheet)):
            if piece.endswith("{"):
                depth, selectors = depth + 1, piece[:-1].rpartition(";")[2]
                named.update(_CLASS.findall(selectors))
                continue
            if depth == 1 and (looks := _looks(piece)):
                plain = filter(None, map(_PLAIN_SELECTOR.fullmatch, selectors.split(",")))
                found |= {match[1]: looks for match in plain}
            depth, selectors = max(depth - 1, 0), ""
        for name, looks in found.items():
            # Another rule or a script may show it again.
            if looks != "hidden" or (named[name] == 1 and not self._has_scripts):
                self._looks_of_class[name.lower()] = looks

    def _is_around_content(self, element: Element) -> bool:
        tag = element.tag
        is_furniture = tag == "footer" or (tag in ("ul", "ol") and self._tags["header"])
        if is_furniture and not any(self._tags[name] for name in _CONTENT):
            return True
        if tag in _UNSEEN:
            # The button of an accordion holds its heading, and one in a sentence is a word of it.
            parent = self._open[-1]
            return tag != "button" or not (
                parent.tag in (*HEADINGS, "dt", "p")
                or any(isinstance(c, Text) and c.text.strip() for c in parent.children[-1:])
                or "aria-expanded" in element.attributes
            )
        if not element.attributes or tag in ("html", "body", "article") or tag in HEADINGS:
            return False
        if element.get("aria-hidden") == "true" and tag not in BLOCKS:
            return True
        roles = f"{element.get('role')} {element.get('summary')}".lower().split()
        # A section's id often comes from its heading, which may well be "Search".
        # As a class, "banner" may as well hold an announcement.
        classes = element.classes - {"banner"}
        is_menu = not _AROUND_CONTENT.isdisjoint((*roles, *classes))
        return is_menu or element.get("id") == "toc"


def _looks(style: str) -> str:
    return min((match.lastgroup or "" for match in _LOOKS.finditer(style)), default="")
